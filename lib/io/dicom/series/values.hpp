// From the frames of a series to the values of its volumes.
#pragma once

#include <map>

#include "io/dicom/series/volumes.hpp"

namespace texwarp::io::dicom {

/// Reads the samples of frames when they are needed.
class FrameStore {
 public:
  /// They stay in memory until they are taken.
  const Samples& keep(const Frame& frame) {
    return kept_.emplace(&frame, take(frame)).first->second;
  }
  Samples take(const Frame& frame) {
    auto kept = kept_.extract(&frame);
    return kept ? std::move(kept.mapped()) : frame.instance->read_samples(frame.number);
  }

 private:
  std::map<const Frame*, Samples> kept_;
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
