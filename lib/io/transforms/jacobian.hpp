// The change of volume through the steps of transform files.
#pragma once

#include "io/transforms/transform_chain.hpp"

namespace texwarp::io {

/// As the library's `jacobian_determinant`, for steps of every kind. `determinants` is dense and
/// of float32. It gets NaN where the steps take a point nowhere.
void jacobian_of(const TransformSteps& steps, const ImageView& determinants,
                 const Options& hardware);

}  // namespace texwarp::io
