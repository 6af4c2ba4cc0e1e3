// Which frames make up each volume of a series.
#pragma once

#include <vector>

#include "io/dicom/series/slices.hpp"

namespace texwarp::io::dicom {

struct Part {
  const Frame* frame = nullptr;
  Index slice = 0;
};

/// By slice. Only tiles and segments leave gaps.
using Volume = std::vector<Part>;

/// For a scan: in the order of their acquisition. Throws if one lacks a slice.
std::vector<Volume> volumes_in_time(std::vector<Slice> slices);
/// For tiles and segmentations: one for each optical path and each segment.
std::vector<Volume> volumes_by_layer(const std::vector<Slice>& slices);

/// Where a series ran past midnight and its dates do not say so, moves the later times on a day.
void pass_midnight(std::vector<Frame>& frames);

/// For several volumes: gives `header` their time step, or makes them a list, and their gradients.
void describe_volumes(const std::vector<Volume>& volumes, ImageHeader& header);

}  // namespace texwarp::io::dicom
