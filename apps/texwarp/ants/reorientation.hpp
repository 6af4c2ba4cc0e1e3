// Turns vectors along with the image that holds them, as ANTs 2.6.5 does.
#pragma once

#include <texwarp/transform.hpp>

#include "ants/transform_stack.hpp"

namespace texwarp::cli::ants {

// A view of vectors is dense float64, with one interleaved component for each axis.

/// Takes components along the axes of their own grid to components along those of `target`.
void rebase(const ImageView& vectors, const Geometry& target);

/// Throws unless every step is affine or a displacement field.
void expect_jacobians(const TransformStack& stack);

enum class Basis { grid_axes, physical };

/// Turns each vector by the rotation that is nearest to the transform's inverse Jacobian at its
/// voxel. Lengths are kept.
void reorient(const ImageView& vectors, Basis basis, const Transform& transform, int threads);

}  // namespace texwarp::cli::ants
