// The positions at which the frames of a series lie.
#pragma once

#include <vector>

#include "io/dicom/frames/frame.hpp"

namespace texwarp::io::dicom {

/// For fine scans, the share of a gap or a pixel that the rounding of positions may explain.
constexpr double rounding_share = 0.02;
/// Of a pixel: how far a frame may lie beside where its series puts it.
constexpr double sideways_tolerance = 0.1;

/// One position along the normal, with all the frames that lie there.
struct Slice {
  Vector origin{};
  std::vector<const Frame*> frames;
};

/// In their order along the normal of the frames, which are parallel. Slices that a segmentation
/// leaves out are among them, with no frames. Throws if the frames cannot be stacked.
std::vector<Slice> find_slices(const std::vector<Frame>& frames);

/// Gives `header` the geometry of the slices, with a warning of uneven gaps. Throws if they do not
/// lie along one line.
void stack_slices(const std::vector<Slice>& slices, ImageHeader& header);

}  // namespace texwarp::io::dicom
