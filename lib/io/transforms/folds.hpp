// Where a warp folds space over itself, so that it has no single inverse.
#pragma once

#include "io/transforms/transform_chain.hpp"

namespace texwarp::io {

/// Says how many of the Jacobian's determinants have the sign that the fewest have, and where the
/// worst of those is. They are dense float32.
void warn_of_folds(const ImageView& determinants, const Tell& warn);

/// The same for each field of the steps, on its own grid.
void warn_of_folds(const TransformSteps& steps, const Options& hardware, const Tell& warn);

}  // namespace texwarp::io
