#include "io/dicom/series/volumes.hpp"

#include <nifti1.h>

#include <algorithm>
#include <cmath>

namespace texwarp::io::dicom {
namespace {

// How far a timestamp may deviate from even spacing, as a fraction of the time step.
constexpr double pace_tolerance = 0.1;

/// Each volume's time since the first, by the first kind of timestamp that strictly increases.
/// Empty if none does.
std::vector<double> times_of(const std::vector<Acquisition>& volumes) {
  for (const auto clock : {&Acquisition::offset, &Acquisition::trigger, &Acquisition::clock}) {
    std::vector<double> times;
    times.reserve(volumes.size());
    for (const Acquisition& volume : volumes) {
      times.push_back(volume.*clock - volumes[0].*clock);
    }
    if (std::ranges::adjacent_find(times, std::greater_equal{}) == times.end()) {
      return times;
    }
  }
  return {};
}

bool keeps_pace(const std::vector<double>& times, double step) {
  // Timestamps that were truncated to whole seconds may be off by almost a second.
  const bool is_coarse = std::ranges::all_of(times, [](double t) { return t == std::floor(t); });
  const double slack = std::max(pace_tolerance * step, is_coarse ? std::min(step / 2, 0.999) : 0);
  double expected = 0;
  return std::ranges::all_of(times, [&](double time) {
    return std::abs(time - std::exchange(expected, expected + step)) <= slack;
  });
}

/// The time between volumes in seconds, or 0 if it is unknown or uneven.
double time_step(std::vector<Acquisition> volumes, std::vector<std::string>& warnings) {
  volumes[0].clock = true_start(volumes[0], volumes[1]);
  const double interval = volumes[0].interval;
  std::vector<double> times = times_of(volumes);
  if (times.empty()) {
    for (const Acquisition& volume : volumes) {
      times.push_back((volume.temporal_position - volumes[0].temporal_position) * interval);
    }
    if (times.back() == 0) {
      return std::max(interval, 0.0);
    }
  }
  if (interval > 0 && keeps_pace(times, interval)) {
    return interval;
  }
  // Round to microseconds, the precision of DICOM's times and of a double that counts from 1970.
  const double mean = std::round(1e6 * times.back()) / 1e6 / static_cast<double>(times.size() - 1);
  if (mean > 0 && keeps_pace(times, mean)) {
    return mean;
  }
  warnings.push_back(text("the ", times.size(), " volumes are unevenly timed over ", times.back(),
                          " s, so they get no time step"));
  return 0;
}

}  // namespace

void pass_midnight(std::vector<Frame>& frames) {
  constexpr double day = 86400;
  Range clock;
  for (const Frame& frame : frames) {
    clock.include(frame.acquisition.clock);
  }
  if (std::floor(clock.low / day) == std::floor(clock.high / day)) {
    for (Frame& frame : frames) {
      frame.acquisition.clock += clock.high - frame.acquisition.clock > 0.75 * day ? day : 0;
    }
  }
}

void describe_volumes(const std::vector<Volume>& volumes, ImageHeader& header) {
  std::vector<Acquisition> acquisitions;
  std::vector<Gradient> gradients;
  for (const Volume& volume : volumes) {
    acquisitions.push_back(volume[0].frame->acquisition);
    gradients.push_back(acquisitions.back().contrast.diffusion);
  }
  if (std::ranges::any_of(gradients, [](const Gradient& gradient) {
        return gradient.b_value > 0 && gradient.direction != Vector{};
      })) {
    header.gradients = std::move(gradients);
  } else if (std::ranges::any_of(gradients,
                                 [](const Gradient& each) { return each.b_value > 0; })) {
    header.warnings.emplace_back(
        "no known tag gives diffusion directions, so there is no gradient table");
  }
  const bool is_one_contrast = std::ranges::all_of(acquisitions, [&](const Acquisition& each) {
    return each.contrast.matches(acquisitions[0].contrast);
  });
  const double step = is_one_contrast ? time_step(acquisitions, header.warnings) : 0;
  header.time =
      step > 0
          ? TimeAxis{.frames = std::ssize(volumes), .step = step, .nifti_unit = NIFTI_UNITS_SEC}
          : TimeAxis{.frames = std::ssize(volumes), .kind = FrameKind::list};
}

}  // namespace texwarp::io::dicom
