#include <algorithm>

#include "io/base/grid.hpp"
#include "io/base/words.hpp"
#include "io/nrrd/nrrd_space.hpp"
#include "io/nrrd/teem.hpp"
#include "io/raw/placement.hpp"

namespace texwarp::io {
namespace {

bool has_components(const ImageHeader& header) {
  return header.content == Content::vector || header.content == Content::tensor ||
         header.content == Content::components;
}

bool is_axis_aligned(const Geometry& grid) {
  const Square& m = grid.direction;
  return m == Square{{{m[0][0], 0, 0}, {0, m[1][1], 0}, {0, 0, m[2][2]}}};
}

/// The axis of frames, with a `direction` if time is to be a coordinate of the space.
std::optional<NrrdAxis> frame_axis(const ImageHeader& header, const NrrdNotes* source) {
  const NrrdAxis* old = source != nullptr ? source->fields.axis(AxisRole::frame) : nullptr;
  if (old != nullptr && header.time && old->size == header.frames()) {
    return *old;
  }
  if (header.frames() == 1) {
    return std::nullopt;
  }
  NrrdAxis axis{.size = header.frames(), .kind = nrrdKindList, .role = AxisRole::frame};
  if (header.time->kind == FrameKind::time && header.gradients.empty()) {
    // ITK reads a series as 4-D only if time is a coordinate. It takes the times as seconds.
    axis.kind = nrrdKindTime;
    axis.direction.emplace();
  }
  return axis;
}

/// Chooses the output's coordinate system and units: those of the file that gave the grid, changed
/// only as far as this image needs.
NrrdSpace wording_for(const ImageHeader& header, const NrrdNotes* source, bool time_in_space) {
  const Geometry& grid = header.geometry();
  const auto* given = std::any_cast<NrrdSpace>(&header.space.metadata);
  const int own_name = source != nullptr ? source->space.name : nrrdSpaceUnknown;
  NrrdSpace wording{header.space.placed ? nrrdSpaceLeftPosteriorSuperior : nrrdSpaceUnknown};
  if (given != nullptr) {
    wording = *given;
  }
  // ITK does not convert vector components, or a space with time, to LPS. So such an image keeps
  // its own axis signs, and does not take the reference's.
  if ((has_components(header) || time_in_space) && lps_signs(wording.name) != lps_signs(own_name)) {
    wording.name = own_name != nrrdSpaceUnknown ? own_name : nrrdSpaceLeftPosteriorSuperior;
  }
  // Displacements are in their grid's unit, so keep the input's unit even on a new grid.
  if (has_components(header)) {
    const std::string& unit = header.length_unit;
    wording.units = source != nullptr ? source->space.units : std::array{unit, unit, unit};
  }

  const bool has_frame =
      !header.gradients.empty() || (has_components(header) && header.basis != Basis{});
  if (given != nullptr && given->coordinates == 0 && is_axis_aligned(grid) && !has_frame &&
      !time_in_space && (header.rank() == max_rank || !needs_3d(grid))) {
    return {.axes = header.rank(), .units = wording.units};
  }
  bool is_slice = wording.axes < wording.coordinates;
  for (int axis = wording.axes; axis < max_rank; ++axis) {
    is_slice = is_slice && grid.size[axis] == 1;
  }
  const bool time_is_fourth =
      time_in_space && (source == nullptr || source->space.axes == max_rank);
  if (!is_slice || time_is_fourth) {
    wording.axes = wording.coordinates = header.rank();
  }
  if (needs_3d(grid) || time_is_fourth || !header.gradients.empty()) {
    wording.coordinates = max_rank;
    wording.axes = is_slice && !time_is_fourth ? wording.axes : max_rank;
  }
  if (wording.name != nrrdSpaceUnknown &&
      static_cast<int>(nrrdSpaceDimension(wording.name)) != wording.coordinates) {
    wording.name = nrrdSpaceUnknown;
  }
  return wording;
}

/// Builds a spatial axis, keeping what is still true of the source's axis with the same number.
NrrdAxis space_axis(const Geometry& grid, int number, const NrrdNotes* source) {
  NrrdAxis axis{.size = grid.size[number], .kind = nrrdKindDomain};
  if (source == nullptr) {
    return axis;
  }
  std::vector<NrrdAxis> old = source->fields.axes;
  std::erase_if(old, [](const NrrdAxis& each) { return each.role != AxisRole::space; });
  if (number < std::ssize(old)) {
    axis.kind = old[number].kind == nrrdKindSpace ? nrrdKindSpace : nrrdKindDomain;
    axis.center = old[number].center;
    if (headings(grid)[number].world_axis == headings(source->geometry)[number].world_axis) {
      axis.label = old[number].label;
    }
    if (is_same_grid(grid, source->geometry)) {
      axis.thickness = old[number].thickness;
    }
  }
  return axis;
}

void place_time(const ImageHeader& header, const NrrdNotes* source, NrrdAxis& axis,
                NrrdFields& fields) {
  const int coordinate = fields.space_dimension++;
  // The space becomes unknown if NRRD has no variant of it with time.
  fields.space = airEnumVal(nrrdSpace, text(airEnumStr(nrrdSpace, fields.space), "-time").c_str());
  const TimeAxis& time = *header.time;
  const NrrdAxis* old = source != nullptr ? source->fields.axis(AxisRole::frame) : nullptr;
  SpaceVector step{};
  if (old != nullptr && old->direction && old->size == axis.size) {
    const int old_coordinate = source->space.coordinates;
    step[coordinate] = (*old->direction)[old_coordinate];
    (*fields.origin)[coordinate] = source->fields.origin.value_or(SpaceVector{})[old_coordinate];
    fields.space_units[coordinate] = source->fields.space_units[old_coordinate];
  } else {
    step[coordinate] = time.step > 0 ? time.step * time.seconds_per_unit() : 1;
    (*fields.origin)[coordinate] = time.start * time.seconds_per_unit();
    const std::string unit = time.unit_name();
    fields.space_units[coordinate] = is_one_of(unit, "s ms us") ? "" : unit;
  }
  axis.direction = step;
}

void add_measurement_frame(const ImageHeader& header, const NrrdNotes* source, int coordinates,
                           NrrdFields& fields) {
  const bool had_one = source != nullptr && !source->fields.measurement_frame.empty();
  Basis basis = had_one ? source->basis : basis_of(fields);
  if (has_components(header)) {
    basis = {.to_lps = header.basis.on(header.geometry())};
  }
  // 3D Slicer expects a measurement frame with gradients and tensors, even if it is the identity.
  if (!had_one && basis == basis_of(fields) && header.gradients.empty() &&
      header.content != Content::tensor) {
    return;
  }
  const Vector signs = lps_signs(fields.space);
  fields.measurement_frame.resize(fields.space_dimension);
  for (int column = 0; column < fields.space_dimension; ++column) {
    for (int row = 0; row < fields.space_dimension; ++row) {
      fields.measurement_frame[column][row] = std::max(row, column) < coordinates
                                                  ? signs[row] * basis.to_lps[row][column]
                                                  : static_cast<double>(row == column);
    }
  }
}

}  // namespace

void encode_placement(const ImageHeader& header, const NrrdNotes* source, NrrdFields& fields) {
  const Geometry& grid = header.geometry();
  std::optional<NrrdAxis> frames = frame_axis(header, source);
  const bool time_in_space = frames && frames->direction;
  const NrrdSpace wording = wording_for(header, source, time_in_space);
  fields.space = wording.name;
  fields.space_dimension = wording.coordinates;
  const Vector factors = to_lps_millimetres(wording);

  for (int number = 0; number < wording.axes; ++number) {
    NrrdAxis& axis = fields.axes.emplace_back(space_axis(grid, number, source));
    SpaceVector step{};
    for (int row = 0; row < std::max(wording.coordinates, wording.axes); ++row) {
      step[row] = step_along(grid, number)[row] / factors[row];
    }
    if (wording.coordinates > 0) {
      axis.direction = step;
      continue;
    }
    axis.spacing = step[number];
    axis.unit = wording.units[number];
    if (header.space.placed || grid.origin != Vector{}) {
      axis.center = axis.center == nrrdCenterNode ? nrrdCenterNode : nrrdCenterCell;
      axis.min = grid.origin[number] / factors[number] -
                 (axis.center == nrrdCenterCell ? axis.spacing / 2 : 0);
    }
  }
  if (wording.coordinates > 0) {
    fields.origin.emplace();
    for (int row = 0; row < wording.coordinates; ++row) {
      (*fields.origin)[row] = grid.origin[row] / factors[row];
      fields.space_units[row] = wording.units[row];
    }
    if (time_in_space) {
      place_time(header, source, *frames, fields);
    }
    add_measurement_frame(header, source, wording.coordinates, fields);
  }
  if (frames) {
    fields.axes.push_back(*frames);
  }
}

}  // namespace texwarp::io
