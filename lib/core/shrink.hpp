// How much a chain shrinks an image, as far as that can be told without reading a field.
#pragma once

#include <optional>
#include <span>
#include <texwarp/math/mapping.hpp>

namespace texwarp::detail {

/// The chain as one affine map, ignoring its displacements and spacing any slices by their widest
/// gap. Returns nothing if the chain has any other kind of step.
std::optional<AffineMap> affine_part(const AffineMap& first, std::span<const MapStep> steps);

/// The largest shrink factor where that varies over the output: under a homography, or across
/// slices whose gaps clearly differ. Returns 1 for any other chain. Under a homography, only
/// outputs that fall inside `image` count.
double uneven_shrink(const AffineMap& first, std::span<const MapStep> steps,
                     const Triple<Index>& outputs, const Domain& image);

}  // namespace texwarp::detail
