// An image that is to be read: a file, or frames that the caller holds.
#pragma once

#include "io/image/format.hpp"

namespace texwarp::io {

/// An image that the caller holds in memory.
struct HeldImage {
  ImageHeader header;
  /// The format that it was read from, or is most like.
  const Format* format = &nifti_format;
  /// All frames, one after another, as a reader returns them. The memory is borrowed.
  const std::byte* frames = nullptr;
  /// The least distance from any value to `header.default_fill` when the image was read. It serves
  /// to detect that the caller has since replaced the values, as with a mask.
  double gap_to_fill = 0;
};

struct NamedImage {
  /// For a held image, this is only the name that messages use.
  fs::path path;
  std::shared_ptr<const HeldImage> held;

  [[nodiscard]] std::unique_ptr<ImageReader> open(const ReadOptions& options = {}) const;
  [[nodiscard]] const Format& format() const { return held ? *held->format : format_to_read(path); }
  /// Empty for a held image.
  [[nodiscard]] fs::path file() const { return held ? fs::path{} : path; }
};

}  // namespace texwarp::io
