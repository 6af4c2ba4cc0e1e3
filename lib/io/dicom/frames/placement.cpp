#include "io/dicom/frames/placement.hpp"

#include <algorithm>
#include <cmath>

#include "io/base/grid.hpp"
#include "io/base/vectors.hpp"
#include "io/dicom/file/tags.hpp"
#include "io/dicom/frames/frame.hpp"

namespace texwarp::io::dicom {
namespace {

// In nuclear medicine, a reconstruction has its position in the detector's item. For other kinds of
// image that item says where the camera started, not where the frames lie.
Tags holder_of_position(const Tags& tags) {
  if (!tags.has(DCM_ImagePositionPatient) &&
      (tags.has(DCM_SliceVector) || tags.word(DCM_ImageType).find("RECON") != std::string::npos)) {
    if (std::vector<Tags> detectors = tags.items(DCM_DetectorInformationSequence);
        !detectors.empty()) {
      return detectors[0];
    }
  }
  return tags;
}

/// The distance of each plane of an RT Dose from the first, along the normal. The tag holds either
/// those distances, starting at 0, or the planes' z coordinates.
std::vector<double> dose_heights(const Tags& tags, const Placement& first, std::size_t count) {
  std::vector<double> heights = tags.exactly(DCM_GridFrameOffsetVector, count);
  if (heights.empty() || heights[0] == 0) {
    return heights;
  }
  constexpr double rounding = 0.01;
  const double start = heights[0];
  const double upwards = axis_of(first.plane, 2)[2];
  if (first.anchor == Anchor::patient &&
      (std::abs(start - first.plane.origin[2]) > rounding || std::abs(upwards) < 1 - rounding)) {
    throw FileError(tags.path(), "GridFrameOffsetVector starts at ", start,
                    ", which is neither 0 nor the z of an axial first plane");
  }
  for (double& height : heights) {
    height = (height - start) / upwards;
  }
  return heights;
}

/// Each frame's distance along the normal from the file's position. Empty if they are not stacked.
std::vector<double> frame_heights(const Tags& tags, const Placement& first, std::size_t count) {
  if (std::vector<double> heights = dose_heights(tags, first, count); !heights.empty()) {
    return heights;
  }
  if (std::vector<double> heights = tags.exactly(DCM_SliceLocationVector, count);
      !heights.empty()) {
    std::ranges::for_each(heights, [start = heights[0]](double& height) { height -= start; });
    return heights;
  }
  std::vector<double> slices = tags.exactly(DCM_SliceVector, count);
  if (slices.empty()) {
    if (!first.has_depth || has_frames_in_one_place(tags)) {
      return {};
    }
    for (std::size_t i = 1; i <= count; ++i) {
      slices.push_back(static_cast<double>(i));
    }
  } else if (!first.has_depth && std::ranges::max(slices) > 1) {
    throw FileError(tags.path(), "does not give the distance between its slices");
  }
  // A negative spacing stacks the slices against the normal.
  const double step =
      std::copysign(first.plane.spacing[2], tags.number(DCM_SpacingBetweenSlices).value_or(1));
  for (double& slice : slices) {
    slice = (slice - 1) * step;
  }
  return slices;
}

void stack_frames(const Tags& tags, std::vector<Frame>& frames) {
  const Placement& first = frames[0].place;
  const std::vector<double> heights = frame_heights(tags, first, frames.size());
  if (heights.empty() && first.anchor == Anchor::patient && !has_frames_in_one_place(tags)) {
    throw FileError(tags.path(), "gives its ", frames.size(),
                    " frames neither positions, nor a spacing, nor times");
  }
  for (std::size_t i = 0; i < heights.size(); ++i) {
    Placement& place = frames[i].place;
    place.plane.origin = place.plane.origin + heights[i] * axis_of(place.plane, 2);
    place.anchor = std::max(place.anchor, Anchor::file);
  }
}

}  // namespace

Placement read_placement(const Tags& tags, const Instance& instance, Reading reading) {
  Placement place{.plane = {{instance.layout.columns, instance.layout.rows, 1}},
                  .segment = tags.integer_or(DCM_ReferencedSegmentNumber, 0)};
  read_pixel_spacing(tags, reading, place);
  for (const DcmTagKey& tag : {DCM_SliceThickness, DCM_SpacingBetweenSlices}) {
    if (const double depth = std::abs(tags.number(tag).value_or(0)); depth > 0) {
      place.plane.spacing[2] = depth;
      place.has_depth = true;
    }
  }

  // For a single slice, ITK does not fall back on SliceThickness as the spacing.
  if (reading == Reading::itk && instance.frames == 1 && !tags.has(DCM_SpacingBetweenSlices)) {
    place.plane.spacing[2] = 1;
  }

  const Tags holder = holder_of_position(tags);
  const std::vector<double> position = holder.exactly(DCM_ImagePositionPatient, 3);
  const std::vector<double> cosines = holder.exactly(DCM_ImageOrientationPatient, 6);
  if (place.scale == Scale::physical && !position.empty() && !cosines.empty()) {
    place.anchor = Anchor::patient;
    std::ranges::copy(position, place.plane.origin.begin());
    orient(place.plane, cosines);
  } else if (const auto in_volume = tags.exactly(DCM_ImagePositionVolume, 3); !in_volume.empty()) {
    // 3-D ultrasound has its own coordinate system, which is not the patient's.
    place.anchor = Anchor::series;
    std::ranges::copy(in_volume, place.plane.origin.begin());
    if (const auto axes = tags.exactly(DCM_ImageOrientationVolume, 6); !axes.empty()) {
      orient(place.plane, axes);
    }
  } else if (const auto height = tags.number(DCM_SliceLocation);
             height && place.scale == Scale::physical) {
    place.anchor = Anchor::series;
    place.plane.origin[2] = *height;
  }
  return place;
}

void place_frames(const std::vector<Tags>& tags, std::vector<Frame>& frames) {
  if (tags[0].has(DCM_TotalPixelMatrixColumns)) {
    place_tiles(tags, frames);
  } else if (frames.size() > 1 && (tags.size() == 1 || frames[0].place.anchor == Anchor::none)) {
    stack_frames(tags[0], frames);
  }
  for (const Frame& frame : frames) {
    if (const auto cause = defect(frame.place.plane)) {
      throw FileError(tags[0].path(), *cause);
    }
  }
}

void orient(Geometry& plane, const std::vector<double>& cosines) {
  const Vector along_row{cosines[0], cosines[1], cosines[2]};
  const Vector along_column{cosines[3], cosines[4], cosines[5]};
  set_axis(plane, 0, along_row);
  set_axis(plane, 1, along_column);
  set_axis(plane, 2, cross(along_row, along_column));
}

}  // namespace texwarp::io::dicom
