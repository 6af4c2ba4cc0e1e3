// A grid that holds all of a moved image.
#pragma once

#include "io/transforms/transform_chain.hpp"

namespace texwarp::io {

/// `grid`, grown or cut by whole samples to those that lie within the outer faces of `input`. The
/// steps lead from its points to those of the input.
Geometry fitted(const Geometry& grid, const Geometry& input, const TransformSteps& steps,
                const Options& hardware, const Tell& warn);

/// The same, but it reaches just past the first and the last samples of `input`.
Geometry around_samples(const Geometry& grid, const Geometry& input);

/// Throws if a part of `input` lies past the horizon of a homography, where no grid can hold it.
void expect_no_horizon(const Transform& homography, const Geometry& input);

}  // namespace texwarp::io
