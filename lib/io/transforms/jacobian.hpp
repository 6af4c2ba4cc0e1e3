// The change of volume through the steps of transform files.
#pragma once

#include "io/transforms/transform_chain.hpp"

namespace texwarp::io {

/// Like the library's `jacobian_determinant`, but also for inverted steps and functions.
/// `determinants` is dense float32. It gets NaN where the steps give no position for a point.
void jacobian_of(const TransformSteps& steps, const ImageView& determinants,
                 const Options& hardware);

}  // namespace texwarp::io
