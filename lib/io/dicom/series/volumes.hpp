// Which frames make up each volume of a series.
#pragma once

#include <vector>

#include "io/dicom/series/slices.hpp"

namespace texwarp::io::dicom {

struct Part {
  const Frame* frame = nullptr;
  Index slice = 0;
};

/// Sorted by slice. The parts cover the whole volume, except for tiles and segmentations.
using Volume = std::vector<Part>;

/// Splits a scan into volumes, in order of acquisition. Throws if a volume lacks a slice.
std::vector<Volume> volumes_in_time(std::vector<Slice> slices);
/// Splits tiles or a segmentation into volumes, one for each segment and optical path.
std::vector<Volume> volumes_by_layer(const std::vector<Slice>& slices);

/// If a series ran past midnight and its dates do not show it, adds a day to the later times.
void pass_midnight(std::vector<Frame>& frames);

/// Sets the gradient table and time axis of `header`, for two or more volumes. The axis is a list
/// if the volumes differ in contrast or have no even time step.
void describe_volumes(const std::vector<Volume>& volumes, ImageHeader& header);

}  // namespace texwarp::io::dicom
