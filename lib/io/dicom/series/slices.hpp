// The positions at which the frames of a series lie.
#pragma once

#include <vector>

#include "io/dicom/frames/frame.hpp"

namespace texwarp::io::dicom {

/// The error that rounded positions may cause in a fine scan, as a fraction of a gap or a pixel.
constexpr double rounding_share = 0.02;
/// How far, in pixels, a frame may be shifted in its plane from where its series puts it.
constexpr double sideways_tolerance = 0.1;

/// One position along the normal, with all the frames that lie there.
struct Slice {
  Vector origin{};
  std::vector<const Frame*> frames;
};

/// Groups parallel frames into slices, sorted along their normal. Slices that a segmentation omits
/// are included, with no frames. Throws if the frames cannot be stacked.
std::vector<Slice> find_slices(const std::vector<Frame>& frames);

/// Gives `header` the geometry of the slices, with a warning of uneven gaps. Throws if they do not
/// lie along one line.
void stack_slices(const std::vector<Slice>& slices, ImageHeader& header);

}  // namespace texwarp::io::dicom
