// When and how each frame was acquired, which orders the frames that share a position.
#pragma once

#include <vector>

#include "io/image/image_header.hpp"

namespace texwarp::io::dicom {

class Tags;
struct Frame;

/// What the slices of one volume share, and the volumes of a time series too.
struct Contrast {
  /// Magnitude, phase, water, fat, ...: a place in a list of such words.
  int component = 0;
  double echo_time = 0;
  double echo_number = 0;
  Gradient diffusion;

  [[nodiscard]] bool matches(const Contrast& other) const;
};

/// Times are in seconds. What a file leaves out is 0.
struct Acquisition {
  Contrast contrast;
  double temporal_position = 0;
  /// The frame's indices along the dimensions that its file declares, the slowest first.
  std::vector<double> indices;
  /// Of a heartbeat or a breath.
  double percent_of_cycle = 0;
  /// Since the start of the series.
  double offset = 0;
  /// Since 1970, or since midnight if there is no date.
  double clock = 0;
  double acquisition_number = 0;
  /// Since the heart's R wave.
  double trigger = 0;
  double instance_number = 0;
  /// The time from one volume to the next that was set on the scanner.
  double interval = 0;
  /// Siemens stamps the first volume of a run with the start of the calibration before it.
  bool may_be_stamped_early = false;
};

Acquisition read_acquisition(const Tags& tags);
/// Tells apart the frames of a file that has one set of tags for all: a film, or nuclear medicine.
void time_frames(const Tags& tags, std::vector<Frame>& frames);

/// Whether the frames of a file without positions are times, views or the like, and not slices.
bool has_frames_in_one_place(const Tags& tags);

}  // namespace texwarp::io::dicom
