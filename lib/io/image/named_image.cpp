#include "io/image/named_image.hpp"

#include <algorithm>

#include "io/base/grid.hpp"

namespace texwarp::io {
namespace {

class HeldReader final : public ImageReader {
 public:
  explicit HeldReader(const HeldImage& image) : ImageReader(image.header), next_(image.frames) {}

  Buffer read(Index count) override {
    Buffer frames(header().bytes(count));
    std::copy_n(std::exchange(next_, next_ + frames.size()), frames.size(), frames.data());
    return frames;
  }

 private:
  const std::byte* next_;
};

}  // namespace

std::unique_ptr<ImageReader> NamedImage::open(const ReadOptions& options) const {
  if (!held) {
    return open_image(path, options);
  }
  if (const auto cause = defect(held->header.geometry())) {
    throw FileError(path, *cause);
  }
  return std::make_unique<HeldReader>(*held);
}

}  // namespace texwarp::io
