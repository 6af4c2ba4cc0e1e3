// Where a warp folds space over itself, so that it has no single inverse.
#pragma once

#include "io/transforms/transform_chain.hpp"

namespace texwarp::io {

/// Warns if the Jacobian determinants (dense float32) have both signs. The warning says how many
/// have the rarer sign, and where the worst of those is.
void warn_of_folds(const ImageView& determinants, const Tell& warn);

/// Does that check for each field, coordinate map or B-spline among the steps, on its own grid.
void warn_of_folds(const TransformSteps& steps, const Options& hardware, const Tell& warn);

}  // namespace texwarp::io
