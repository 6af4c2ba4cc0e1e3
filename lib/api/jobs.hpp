// Checks the arguments of a call, and turns them into a job for a back end.
#pragma once

#include <texwarp/points.hpp>
#include <texwarp/transform.hpp>
#include <vector>

#include "plan/backend.hpp"

namespace texwarp::detail {

/// `to_index` takes points to the image's indices.
Job grid_job(const Spec& spec, const AffineMap& to_index, const Transform& transform,
             const ImageView& output);

/// The same for a grid with no array: the job's output has only its size.
Job grid_plan(const Spec& spec, const AffineMap& to_index, const Transform& transform,
              const Geometry& output);

/// The rounding error of a sum in float reaches 3e-6 of the range at this many terms, and 1e-5 at
/// four times as many.
constexpr int most_taps_in_float = 8192;

/// Whether the spec is in float, and a pass of the job has more taps than that.
bool needs_double(const Spec& spec, const Job& job);

struct BatchOutputs {
  const ImageView& values;
  const ImageView* gradients = nullptr;
  const ImageView* hessians = nullptr;
};

Job batch_job(const Spec& spec, const AffineMap& to_index, const Points& points,
              const BatchOutputs& outputs);

Job transform_job(const Transform& transform, const Points& points, const ImageView& moved);

/// Every array that a job reads or writes.
std::vector<Array> arrays_of(const Job& job);

}  // namespace texwarp::detail
