// From the frames of a series to the values of its volumes.
#pragma once

#include <map>

#include "io/dicom/series/volumes.hpp"

namespace texwarp::io::dicom {

/// Reads the samples of frames when they are needed. Those that it gives last until the next call.
class FrameStore {
 public:
  /// They stay in memory until they are taken, unless as many are kept as there is room for.
  const Samples& keep(const Frame& frame) {
    if (kept_.size() < room && !kept_.contains(key_of(frame))) {
      kept_.emplace(key_of(frame), frame.instance->read_samples(frame.number));
    }
    const auto found = kept_.find(key_of(frame));
    return found != kept_.end() ? found->second : take(frame);
  }
  /// The slices of a mosaic come one after another, and share their samples.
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

/// Of a binary segmentation with a volume for each segment: one volume that holds them all, unless
/// two of them claim a pixel.
std::optional<Volume> merge_segments(const std::vector<Volume>& segments, FrameStore& store);

/// Writes one frame of `header` to `to`. Padding becomes `fill`, as does what no frame covers;
/// that is white on a slide in colour.
void paint(const Volume& volume, const ImageHeader& header, double fill, FrameStore& store,
           std::byte* to);

}  // namespace texwarp::io::dicom
