#include "io/image/readers.hpp"

#include <algorithm>
#include <utility>

namespace texwarp::io {
namespace {

class ChangedReader final : public ImageReader {
 public:
  ChangedReader(std::unique_ptr<ImageReader> reader, ImageHeader header, FrameChange change)
      : ImageReader(std::move(header)), reader_(std::move(reader)), change_(std::move(change)) {}

  Buffer read(Index count) override { return change_(*reader_, count); }

 private:
  std::unique_ptr<ImageReader> reader_;
  FrameChange change_;
};

}  // namespace

PeekingReader::PeekingReader(std::unique_ptr<ImageReader> reader)
    : ImageReader(reader->header()), reader_(std::move(reader)), first_(reader_->read(1)) {}

Buffer PeekingReader::read(Index count) {
  Buffer first = std::exchange(first_, {});
  if (first.size() == 0) {
    return reader_->read(count);
  }
  if (count == 1) {
    return first;
  }
  const Buffer rest = reader_->read(count - 1);
  Buffer frames(first.size() + rest.size());
  std::copy_n(rest.data(), rest.size(), std::copy_n(first.data(), first.size(), frames.data()));
  return frames;
}

std::unique_ptr<ImageReader> changed(std::unique_ptr<ImageReader> reader, ImageHeader header,
                                     FrameChange change) {
  return std::make_unique<ChangedReader>(std::move(reader), std::move(header), std::move(change));
}

}  // namespace texwarp::io
