#include "io/nrrd/nrrd_space.hpp"

#include <nifti1.h>

#include <algorithm>

#include "io/base/grid.hpp"
#include "io/base/units.hpp"
#include "io/base/vectors.hpp"
#include "io/base/words.hpp"
#include "io/nrrd/nrrd_axes.hpp"
#include "io/nrrd/teem.hpp"
#include "io/raw/placement.hpp"

namespace texwarp::io {
namespace {

int without_time(int space) {
  return airEnumVal(nrrdSpace, replaced(airEnumStr(nrrdSpace, space), "-time", "").c_str());
}

struct Ticks {
  double step = 1;
  double first = 0;
};

/// The step and first position of an axis that has no direction. `min` and `max` are the outer
/// edges of its cells, unless the samples are node-centred.
Ticks ticks_of(const NrrdAxis& axis, Reading reading) {
  const double margin = axis.center == nrrdCenterNode ? 0 : 0.5;
  const double steps = static_cast<double>(axis.size - 1) + 2 * margin;
  const double step = std::isnan(axis.spacing) ? (axis.max - axis.min) / steps : axis.spacing;
  if (reading == Reading::itk) {
    const double first = axis.min + margin * step;
    return {std::isnan(axis.spacing) ? 1 : step, std::isfinite(first) ? first : 0};
  }
  Ticks ticks{std::isfinite(step) ? step : 1};
  if (const double min = std::isnan(axis.min) ? axis.max - steps * ticks.step : axis.min;
      !std::isnan(min)) {
    ticks.first = min + margin * ticks.step;
  }
  return ticks;
}

TimeAxis time_of(const NrrdFields& fields, const NrrdAxis& axis, Reading reading) {
  const bool is_time =
      nrrdKindIsDomain(axis.kind) != 0 ||
      (axis.kind == nrrdKindUnknown && (axis.direction || fields.space_dimension == 0));
  if (!is_time) {
    return {.frames = axis.size, .kind = FrameKind::list};
  }
  const int coordinate = spatial_coordinates(fields);
  const Ticks ticks = axis.direction ? Ticks{(*axis.direction)[coordinate],
                                             fields.origin.value_or(SpaceVector{})[coordinate]}
                                     : ticks_of(axis, reading);
  std::string unit = lower_case(axis.direction ? fields.space_units[coordinate] : axis.unit);
  // ITK writes no unit of time, and means seconds.
  if (unit.empty() || reading == Reading::itk) {
    unit = "s";
  }
  const std::optional<double> seconds = seconds_in(unit);
  for (const int code : {NIFTI_UNITS_SEC, NIFTI_UNITS_MSEC, NIFTI_UNITS_USEC, NIFTI_UNITS_HZ,
                         NIFTI_UNITS_PPM, NIFTI_UNITS_RADS}) {
    const TimeAxis time{axis.size, ticks.step, ticks.first, code};
    if (seconds ? seconds == time.seconds_per_unit() : unit == lower_case(time.unit_name())) {
      return time;
    }
  }
  // NIfTI has no code for minutes and hours.
  if (seconds) {
    return {axis.size, ticks.step * *seconds, ticks.first * *seconds, NIFTI_UNITS_SEC};
  }
  return {axis.size, ticks.step, ticks.first};
}

NrrdSpace wording_of(const NrrdFields& fields) {
  NrrdSpace wording{without_time(fields.space), spatial_coordinates(fields)};
  std::copy_n(fields.space_units.begin(), wording.coordinates, wording.units.begin());
  for (const NrrdAxis& axis : fields.axes) {
    if (axis.role == AxisRole::space) {
      if (std::string& unit = wording.units[wording.axes++]; unit.empty()) {
        unit = axis.unit;
      }
    }
  }
  return wording;
}

/// `factors` turn the file's coordinates into LPS millimetres.
Geometry grid_of(const NrrdFields& fields, const Vector& factors, Reading reading) {
  Geometry grid;
  std::array<Index, max_rank> lengths{1, 1, 1};
  int rank = 0;
  for (const NrrdAxis& axis : fields.axes) {
    if (axis.role != AxisRole::space) {
      continue;
    }
    Vector step{};
    if (axis.direction) {
      std::copy_n(axis.direction->begin(), spatial_coordinates(fields), step.begin());
    } else {
      const Ticks ticks = ticks_of(axis, reading);
      step[rank] = ticks.step;
      grid.origin[rank] = ticks.first;
    }
    if (axis.direction || reading == Reading::own) {
      std::ranges::transform(step, factors, step.begin(), std::multiplies());
    }
    lengths[rank] = axis.size;
    grid.spacing[rank] = length(step);
    set_axis(grid, rank++, step);
  }
  if (fields.origin) {
    std::copy_n(fields.origin->begin(), spatial_coordinates(fields), grid.origin.begin());
  }
  std::ranges::transform(grid.origin, factors, grid.origin.begin(),
                         [](double x, double factor) { return x * factor + 0.0; });
  grid.size = Size::of_rank(rank, lengths);
  return completed_in_3d(grid);
}

}  // namespace

// Scanner-xyz equals LPS for a patient lying head first and face up. Other 3-D spaces that name no
// anatomical sides are taken as LPS, as in ITK, so that transforms made with ITK still apply.
Vector lps_signs(int space) {
  switch (without_time(space)) {
    case nrrdSpaceRightAnteriorSuperior:
      return {-1, -1, 1};
    case nrrdSpaceLeftAnteriorSuperior:
    case nrrdSpaceRightUp:
      return {1, -1, 1};
    default:
      return {1, 1, 1};
  }
}

Vector to_lps_millimetres(const NrrdSpace& wording) {
  Vector factors = lps_signs(wording.name);
  for (int i = 0; i < max_rank; ++i) {
    factors[i] *= millimetres_in(wording.units[i]).value_or(1);
  }
  return factors;
}

Basis basis_of(const NrrdFields& fields) {
  const Vector signs = lps_signs(fields.space);
  const int stated = fields.measurement_frame.empty() ? 0 : spatial_coordinates(fields);
  Basis basis;
  for (int row = 0; row < max_rank; ++row) {
    for (int column = 0; column < max_rank; ++column) {
      double& entry = basis.to_lps[row][column];
      entry = signs[row] *
              (std::max(row, column) < stated ? fields.measurement_frame[column][row] : entry);
    }
  }
  return basis;
}

void decode_placement(const NrrdFields& fields, Reading reading, ImageHeader& header) {
  const NrrdSpace wording = wording_of(fields);
  Space& space = header.space;
  if (const NrrdAxis* frames = fields.axis(AxisRole::frame)) {
    header.time = time_of(fields, *frames, reading);
  }
  if (reading == Reading::itk) {
    // ITK ignores units, and converts to LPS only the spaces that have three coordinates.
    space.geometry =
        grid_of(fields, lps_signs(fields.space_dimension == max_rank ? fields.space : 0), reading);
    space.placed = true;
    return;
  }

  const NrrdAxis& first = *fields.axis(AxisRole::space);
  const bool has_ends = !std::isnan(first.min) || !std::isnan(first.max);
  space.placed = wording.coordinates > 0 || has_ends;
  if (!space.placed && std::isnan(first.spacing)) {
    space.scale = Scale::none;
  }
  const Vector factors = to_lps_millimetres(wording);
  for (const std::string& unit : wording.units) {
    if (!unit.empty() && !millimetres_in(unit) && header.warnings.empty() &&
        !unit.starts_with("pixel") && !unit.starts_with("voxel") && !unit.starts_with('?')) {
      header.warnings.push_back(text("its unit '", unit, "' is unknown, and is taken for mm"));
    }
  }
  if (wording.name == nrrdSpace3DLeftHanded) {
    header.warnings.emplace_back(
        "its space is left-handed and names no sides; taken for LPS, it is a mirror image");
  }
  space.geometry = grid_of(fields, factors, reading);
  if (const NrrdAxis* channels = fields.axis(AxisRole::channel);
      channels != nullptr && wording.coordinates == max_rank &&
      rank_of_components(*channels) == max_rank) {
    space.geometry = with_rank(space.geometry, max_rank);
  }
  header.length_unit = std::abs(factors[0]) == 1 ? "" : trimmed(wording.units[0]);
  space.metadata = wording;
  header.basis = basis_of(fields);
}

}  // namespace texwarp::io
