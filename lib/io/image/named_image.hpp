// An image that is to be read: a file, or frames that the caller holds.
#pragma once

#include "io/image/format.hpp"

namespace texwarp::io {

struct HeldImage {
  ImageHeader header;
  /// What it was read from, or is most like.
  const Format* format = &nifti_format;
  /// One after another, as a reader gives them. They are borrowed.
  const std::byte* frames = nullptr;
  /// How near its values came to the default fill when they were read, before any edit.
  double gap_to_fill = 0;
};

struct NamedImage {
  /// Of a held image, only what messages call it.
  fs::path path;
  std::shared_ptr<const HeldImage> held;

  [[nodiscard]] std::unique_ptr<ImageReader> open(const ReadOptions& options = {}) const;
  [[nodiscard]] const Format& format() const { return held ? *held->format : format_to_read(path); }
  /// Empty for a held image.
  [[nodiscard]] fs::path file() const { return held ? fs::path{} : path; }
};

}  // namespace texwarp::io
