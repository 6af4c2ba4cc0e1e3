// Light-sheet scans, whose planes a stage carried past the sheet at an angle.
#pragma once

#include <optional>

#include "io/image/image_header.hpp"
#include "io/request/flags.hpp"

namespace texwarp::io {

struct Deskew {
  /// Between the planes and the stage's travel; 0 for no deskewing.
  double degrees = 0;
  /// Along which the planes slide; by default y.
  std::optional<int> axis;
};

Flag deskew_flag(Deskew& deskew);
Flag deskew_axis_flag(Deskew& deskew);

/// The third axis follows the stage, whose step is its spacing. Like a CT with a tilted gantry,
/// the result has a regular grid, which shares its planes.
ImageHeader sheared(const Deskew& deskew, ImageHeader stack);

}  // namespace texwarp::io
