// Lowers a Transform to the steps that samplers evaluate.
#pragma once

#include <string_view>
#include <texwarp/transform.hpp>

#include "plan/backend.hpp"

namespace texwarp::detail {

/// Sets the job's affine and steps to `first`, then `transform`, then `last`, with neighbouring
/// affines multiplied out.
void lower_chain(const AffineMap& first, const Transform& transform, const AffineMap& last,
                 int rank, Job& job);

/// The job's chain without its deformations, for judging how far it shrinks. Uneven slices count by
/// their widest gap, so that thick ones are not blurred. Nothing if a step has no one scale.
std::optional<AffineMap> affine_part(const Job& job);

std::string_view name_of(MapStep::Kind kind);

}  // namespace texwarp::detail
