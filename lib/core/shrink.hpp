// How much a chain shrinks an image, as far as that can be told without reading a field.
#pragma once

#include <optional>
#include <span>
#include <texwarp/math/mapping.hpp>

namespace texwarp::detail {

/// The chain without its displacements, and with slices as far apart as their widest gap. Nothing
/// if it has any other kind of step.
std::optional<AffineMap> affine_part(const AffineMap& first, std::span<const MapStep> steps);

/// The largest factor of a shrink that varies over the output: that of a homography, or that across
/// slices whose gaps clearly differ. 1 for any other chain. Of `image`, what is inside counts.
double uneven_shrink(const AffineMap& first, std::span<const MapStep> steps,
                     const Triple<Index>& outputs, const Domain& image);

}  // namespace texwarp::detail
