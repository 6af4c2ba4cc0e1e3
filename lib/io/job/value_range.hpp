#pragma once

#include <limits>

#include "io/image/image_file.hpp"

namespace texwarp::io {

/// The range of an image's real values, without missing ones. `low` exceeds `high` if none is
/// finite.
struct ValueRange {
  double low = std::numeric_limits<double>::infinity();
  double high = -std::numeric_limits<double>::infinity();
  Index non_finite = 0;

  void add(const Buffer& frames, const ImageHeader& header);
};

/// Reads every frame.
ValueRange read_range(ImageReader& reader);

/// Throws if storing these frames as `type` would cut off their range.
void expect_type_holds(ElementType type, const Buffer& frames, const ImageHeader& header);

}  // namespace texwarp::io
