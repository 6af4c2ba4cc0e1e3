// Readers that wrap another reader.
#pragma once

#include <functional>

#include "io/image/image_file.hpp"

namespace texwarp::io {

/// Reads the first frame ahead so that it can be inspected. The first `read` still returns it.
class PeekingReader final : public ImageReader {
 public:
  explicit PeekingReader(std::unique_ptr<ImageReader> reader);

  [[nodiscard]] const Buffer& first_frame() const { return first_; }
  Buffer read(Index count) override;

 private:
  std::unique_ptr<ImageReader> reader_;
  Buffer first_;
};

/// Gives the next frames of a new image from a reader of the old one.
using FrameChange = std::function<Buffer(ImageReader& reader, Index count)>;

/// Wraps `reader` in one that reports `header`, and gets its frames from `change`.
std::unique_ptr<ImageReader> changed(std::unique_ptr<ImageReader> reader, ImageHeader header,
                                     FrameChange change = &ImageReader::read);

}  // namespace texwarp::io
