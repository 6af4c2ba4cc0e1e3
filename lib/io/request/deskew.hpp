// Deskews light-sheet scans, in which a stage carried the sample through the sheet at an angle.
#pragma once

#include <optional>

#include "io/image/image_header.hpp"
#include "io/request/flags.hpp"

namespace texwarp::io {

struct Deskew {
  /// The angle between the planes and the stage's travel; 0 for no deskewing.
  double degrees = 0;
  /// The axis along which the planes slide; by default y.
  std::optional<int> axis;
};

Flag deskew_flag(Deskew& deskew);
Flag deskew_axis_flag(Deskew& deskew);

/// Shears the stack's grid, so that its third axis follows the stage, whose step is that axis's
/// spacing. As for a CT with a tilted gantry, the result has a `regular_grid` in the same planes.
ImageHeader sheared(const Deskew& deskew, ImageHeader stack);

}  // namespace texwarp::io
