// From values to the 256 greys of a picture.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace texwarp::cli {

/// level - width / 2 is black and level + width / 2 is white: DICOM's LINEAR_EXACT.
struct GreyWindow {
  double width = 1;
  double level = 0;

  /// NaN is black.
  [[nodiscard]] std::uint8_t grey(double value) const;
};

GreyWindow window_preset(std::string_view name);

/// The window that spans from the least finite value to the greatest.
GreyWindow window_around(std::span<const double> values);

}  // namespace texwarp::cli
