// When and how each frame was acquired, which orders the frames that share a position.
#pragma once

#include <string>
#include <vector>

#include "io/image/image_header.hpp"

namespace texwarp::io::dicom {

class Tags;
struct Frame;

/// The MR contrast. It is the same for all slices of a volume, and all volumes of a time series.
struct Contrast {
  /// Magnitude, phase, water, fat and so on, as an index into the list in `read_component`.
  int component = 0;
  double echo_time = 0;
  double echo_number = 0;
  Gradient diffusion;

  [[nodiscard]] bool matches(const Contrast& other) const;
};

/// Times are in seconds. A value that the file omits is 0.
struct Acquisition {
  Contrast contrast;
  double temporal_position = 0;
  /// The frame's indices along the dimensions that its file declares, the slowest first.
  std::vector<double> indices;
  /// The phase of the cardiac or respiratory cycle.
  double percent_of_cycle = 0;
  /// The time since the start of the series.
  double offset = 0;
  /// The time since 1970, or since midnight if there is no date.
  double clock = 0;
  double acquisition_number = 0;
  /// The time since the heart's R wave.
  double trigger = 0;
  double instance_number = 0;
  /// The time from one volume to the next that was set on the scanner.
  double interval = 0;
  /// In milliseconds. It is no part of `Contrast`, since it may follow the heart from slice to
  /// slice.
  double inversion_time = 0;
  /// Siemens gives the first volume of a run the time at which the preceding calibration started.
  bool may_be_stamped_early = false;
};

/// The words of Image Type, and then any other tag's word for phase, real or imaginary.
std::string read_image_type(const Tags& tags);
Acquisition read_acquisition(const Tags& tags);
/// The `clock` of a run's first volume, corrected if it was stamped early.
double true_start(const Acquisition& first, const Acquisition& second);
/// Sets each frame's time and indices, for a file with one set of tags for all its frames: a cine
/// loop, or nuclear medicine.
void time_frames(const Tags& tags, std::vector<Frame>& frames);

/// For a file without per-frame positions: whether its frames are time points, views or the like,
/// rather than slices.
bool has_frames_in_one_place(const Tags& tags);

}  // namespace texwarp::io::dicom
