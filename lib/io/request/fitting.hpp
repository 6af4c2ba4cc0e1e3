// A grid that holds all of a moved image.
#pragma once

#include "io/transforms/transform_chain.hpp"

namespace texwarp::io {

/// Grows or crops `grid` by whole samples to the box that holds the moved `input`, up to its outer
/// faces. The steps lead from points of `grid` to those of the input.
Geometry fitted(const Geometry& grid, const Geometry& input, const TransformSteps& steps,
                const Options& hardware, const Tell& warn);

/// Grows or crops `grid` to reach just past the first and last samples of `input`, with no
/// transform.
Geometry around_samples(const Geometry& grid, const Geometry& input);

/// Throws if a part of `input` lies past the horizon of a homography, where no grid can hold it.
void expect_no_horizon(const Transform& homography, const Geometry& input);

}  // namespace texwarp::io
