// A grid that holds all of a moved image.
#pragma once

#include "io/transforms/transform_chain.hpp"

namespace texwarp::io {

/// `grid`, grown or cut by whole samples until it just holds the samples of `input`. The steps lead
/// from its points to those of the input.
Geometry fitted(Geometry grid, const Geometry& input, const TransformSteps& steps,
                const Options& hardware);

/// Throws if a part of `input` lies past the horizon of a homography, where no grid can hold it.
void expect_no_horizon(const Transform& homography, const Geometry& input);

}  // namespace texwarp::io
