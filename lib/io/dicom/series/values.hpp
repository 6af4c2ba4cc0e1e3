// From the frames of a series to the values of its volumes.
#pragma once

#include <map>

#include "io/dicom/series/volumes.hpp"

namespace texwarp::io::dicom {

/// Reads and caches the samples of frames. A returned reference is valid until the next call.
class FrameStore {
 public:
  /// Returns the frame's samples, and caches them for `take` if the cache has room.
  const Samples& keep(const Frame& frame) {
    if (kept_.size() < room && !kept_.contains(key_of(frame))) {
      kept_.emplace(key_of(frame), frame.instance->read_samples(frame.number));
    }
    const auto found = kept_.find(key_of(frame));
    return found != kept_.end() ? found->second : take(frame);
  }
  /// Returns the frame's samples, and removes them from the cache. The latest frame is remembered,
  /// because the slices of a mosaic are taken in a row and share their samples.
  const Samples& take(const Frame& frame) {
    if (key_of(frame) != latest_key_) {
      auto kept = kept_.extract(key_of(frame));
      latest_ = kept ? std::move(kept.mapped()) : frame.instance->read_samples(frame.number);
      latest_key_ = key_of(frame);
    }
    return latest_;
  }

  std::size_t room = 1;

 private:
  using Key = std::pair<const Instance*, Index>;
  static Key key_of(const Frame& frame) { return {frame.instance.get(), frame.number}; }

  std::map<Key, Samples> kept_;
  Key latest_key_{};
  Samples latest_;
};

/// Gives `header` its type, channels, content, palette, greys and default fill, and returns the
/// value that padding becomes. It reads pixels only where the tags do not settle these.
double describe_values(const std::vector<Frame>& frames, FrameStore& store,
                       std::optional<double> padding, ImageHeader& header);

/// Merges the volumes of a binary segmentation, one per segment, into a single label map. Returns
/// nothing if two segments overlap.
std::optional<Volume> merge_segments(const std::vector<Volume>& segments, FrameStore& store);

/// Assembles the volume's frames at `to`, in the type and grid of `header`. Padding becomes `fill`.
/// An area that no frame covers is 0 in a segmentation, white on a colour slide, and else `fill`.
void paint(const Volume& volume, const ImageHeader& header, double fill, FrameStore& store,
           std::byte* to);

}  // namespace texwarp::io::dicom
