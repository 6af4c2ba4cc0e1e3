// Strided copies of pixels, and the rotations and flips that make a picture upright.
#pragma once

#include "io/base/elements.hpp"

namespace texwarp::io {

/// Copies `count` runs of `bytes` bytes each. The steps from one run to the next are in bytes.
void copy_pixels(const std::byte* from, Index from_step, std::byte* to, Index to_step, Index count,
                 Index bytes);

/// How a viewer turns or mirrors the stored pixels, as the Orientation field of TIFF and EXIF says.
class PictureOrientation {
 public:
  PictureOrientation() = default;
  /// A code other than 1 to 8 means upright, as it does to viewers.
  explicit PictureOrientation(double code)
      : code_(code >= 1 && code <= 8 ? static_cast<int>(code) : 1) {}

  [[nodiscard]] bool is_upright() const { return code_ == 1; }
  [[nodiscard]] Geometry upright(Geometry stored) const;
  [[nodiscard]] Buffer upright(Buffer pixels, const Size& stored) const;

 private:
  [[nodiscard]] bool swaps_axes() const { return code_ >= 5; }

  int code_ = 1;
};

}  // namespace texwarp::io
