#include "io/pictures/tiff/tiff_source.hpp"

#include <nifti1.h>

#include <algorithm>
#include <cmath>
#include <iomanip>

#include "io/base/errors.hpp"
#include "io/base/units.hpp"

namespace texwarp::io {

void calibrate(const Calibration& calibration, const Pages& pages, ImageHeader& header) {
  const std::string& unit = calibration.unit;
  const std::optional<double> length = millimetres_in(unit);
  if (!length && !unit.empty() && !unit.starts_with("pixel")) {
    header.warnings.push_back(text("its unit, '", unit, "', is taken for a millimetre"));
  }
  Space& space = header.space;
  for (int axis = 0; axis < max_rank; ++axis) {
    const double spacing = calibration.spacing[axis].value_or(length.value_or(1));
    if (!(spacing > 0) || !std::isfinite(spacing)) {
      throw FileError(pages.path, "its description gives a spacing of ", spacing, " along ",
                      "xyz"[axis]);
    }
    space.geometry.spacing[axis] = spacing;
  }
  space.geometry.origin = calibration.origin;
  space.placed = calibration.origin != Vector{};
  space.scale = Scale::physical;
  space.lacks_slice_spacing = !calibration.spacing[2];
  space.metadata = TiffSpace{.unit = unit, .is_described = true};
}

void set_frames(Index frames, std::optional<double> interval, ImageHeader& header) {
  if (frames > 1) {
    header.time = {frames};
    if (interval > 0 && std::isfinite(*interval)) {
      header.time->step = *interval;
      header.time->nifti_unit = NIFTI_UNITS_SEC;
    }
  }
}

Index TiffOutput::source_slice(Index z) const {
  const Index count = source.stack.size.z;
  if (!image.space.from_source) {
    return (2 * z + 1) * count / (2 * stack.size.z);
  }
  const Vector middle{static_cast<double>(page.width - 1) / 2,
                      static_cast<double>(page.height - 1) / 2, static_cast<double>(z)};
  return std::llround(
      std::clamp((*image.space.from_source)(middle)[2], -1.0, static_cast<double>(count)));
}

bool TiffOutput::keeps_slices() const {
  const std::optional<Affine>& map = image.space.from_source;
  return map ? std::abs(std::abs(map->matrix()[2][2]) - 1) < 1e-6
             : source.stack.size.z == stack.size.z;
}

std::optional<double> TiffOutput::frame_interval() const {
  const std::optional<TimeAxis>& time = image.time;
  if (!time || time->kind != FrameKind::time || !(time->step > 0) ||
      time->nifti_unit > NIFTI_UNITS_USEC || (time->nifti_unit == 0 && time->step == 1)) {
    return std::nullopt;
  }
  return time->step * time->seconds_per_unit();
}

std::string calibration_text(double value) { return text(std::setprecision(12), value + 0.0); }

}  // namespace texwarp::io
