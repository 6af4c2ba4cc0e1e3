// Reorients the vectors of an image that is being transformed, as ANTs 2.6.5 does.
#pragma once

#include <texwarp/transform.hpp>

#include "ants/transform_stack.hpp"
#include "io/job/turning.hpp"

namespace texwarp::cli::ants {

/// Converts vector components, in place, from the axes of their own grid to the axes of `target`.
/// The vectors must be dense float64, with one interleaved component for each axis.
void rebase(const ImageView& vectors, const Geometry& target);

/// Throws unless every step is affine or a displacement field.
void expect_jacobians(const TransformStack& stack);

/// ANTs' rule as a `LocalMaps`: for each point, the rotation nearest to ANTs' estimate of the
/// inverse Jacobian there.
std::vector<Square> rotations(const Transform& transform, const Geometry& grid,
                              const std::vector<Vector>& points);
/// The same for components along the axes of `grid`.
std::vector<Square> rotations_along_grid(const Transform& transform, const Geometry& grid,
                                         const std::vector<Vector>& points);

}  // namespace texwarp::cli::ants
