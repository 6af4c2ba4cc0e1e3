#include "io/mgh/mgh_header.hpp"

#include <nifti1.h>

#include <algorithm>
#include <cmath>

#include "io/base/errors.hpp"
#include "io/base/grid.hpp"
#include "io/base/vectors.hpp"
#include "io/files/byte_order.hpp"

namespace texwarp::io {
namespace {

struct MghType {
  std::int32_t code;
  ElementType type;
};
constexpr std::array mgh_types{MghType{0, ElementType::uint8}, MghType{1, ElementType::int32},
                               MghType{3, ElementType::float32}, MghType{4, ElementType::int16},
                               MghType{10, ElementType::uint16}};

// The version is the low byte of the file's first word. FreeSurfer 8 puts an intent in the next two
// bytes. None is written, because nibabel and older FreeSurfer versions reject it.
constexpr std::uint32_t mgh_version = 1;
constexpr std::uint32_t label_intent = 1;

/// Between RAS and LPS, either way. Adding 0 turns -0 into 0.
Vector other_convention(const Vector& v) { return {-v[0] + 0.0, -v[1] + 0.0, v[2]}; }

Vector take_vector(std::string_view& bytes) {
  return {take_number<float>(bytes), take_number<float>(bytes), take_number<float>(bytes)};
}

void append_vector(std::string& bytes, const Vector& vector) {
  for (const double component : vector) {
    append_number(bytes, static_cast<float>(component));
  }
}

/// MGH stores the position of this index, size / 2, which is half a voxel past the true centre.
Vector central_index(const Size& size) { return 0.5 * as_vector(size); }

Geometry take_geometry(std::string_view& bytes, const Size& size) {
  Geometry grid{size, take_vector(bytes)};
  for (int axis = 0; axis < max_rank; ++axis) {
    const Vector along = other_convention(take_vector(bytes));
    grid.spacing[axis] *= length(along);
    set_axis(grid, axis, along);
  }
  grid.origin = other_convention(take_vector(bytes)) - grid.point_at(central_index(size));
  return grid;
}

/// FreeSurfer's default: 1 mm, with axes that point left, down and forward, about the origin.
Geometry coronal_geometry(const Size& size) {
  Geometry grid{.size = size, .direction = {{{1, 0, 0}, {0, 0, -1}, {0, -1, 0}}}};
  grid.origin = -grid.point_at(central_index(size));
  return grid;
}

double repetition_ms(const ImageHeader& header, const MghSource& source) {
  if (header.frames() == 1 && source.repetition_time != 0) {
    return source.repetition_time;
  }
  // NIfTI's unit codes above microseconds are not times. An unknown unit is taken as seconds.
  const bool is_timed = header.time && header.time->kind == FrameKind::time &&
                        header.time->nifti_unit <= NIFTI_UNITS_USEC;
  return is_timed ? header.time->step * header.time->seconds_per_unit() * 1e3 : 0;
}

}  // namespace

ImageHeader decode_mgh_header(std::string_view bytes) {
  const auto version = take_number<std::uint32_t>(bytes);
  if ((version & 0xff0000ffU) != mgh_version) {
    throw Flaw("does not start as an MGH file does");
  }
  std::array<Index, 4> lengths{};
  for (Index& samples : lengths) {
    samples = take_number<std::int32_t>(bytes);
    if (samples < 1) {
      throw Flaw("cannot read an image with an axis of length ", samples);
    }
  }
  const auto code = take_number<std::int32_t>(bytes);
  const auto* type = std::ranges::find(mgh_types, code, &MghType::code);
  if (type == mgh_types.end()) {
    throw Flaw("cannot read MGH's type ", code);
  }
  MghSource source{.frames = lengths[3], .degrees_of_freedom = take_number<std::int32_t>(bytes)};
  const Size size{lengths[0], lengths[1], lengths[2]};
  const bool has_geometry = take_number<std::int16_t>(bytes) > 0;
  source.geometry = has_geometry ? take_geometry(bytes, size) : coronal_geometry(size);

  ImageHeader header{.space = {.geometry = source.geometry, .placed = true}, .type = type->type};
  if (!has_geometry) {
    header.warnings.emplace_back(
        "the header has no geometry; taking 1 mm coronal slices, as FreeSurfer does");
  }
  if (source.frames > 1) {
    header.time = {.frames = source.frames, .kind = FrameKind::list};
  }
  if (version >> 8U == label_intent) {
    header.content = Content::labels;
  }
  header.metadata = std::move(source);
  return header;
}

void decode_mgh_footer(std::string_view bytes, ImageHeader& header) {
  auto& source = std::any_cast<MghSource&>(header.metadata);
  // Any of the five numbers may be missing. The last is the field of view, which the grid gives.
  const auto next = [&] { return bytes.size() < sizeof(float) ? 0 : take_number<float>(bytes); };
  source.repetition_time = next();
  std::ranges::generate(source.contrast, next);
  next();
  if (header.time && std::isfinite(source.repetition_time) && source.repetition_time > 0) {
    header.time = {source.frames, source.repetition_time, 0, NIFTI_UNITS_MSEC};
  }
  source.tags = split_tags(bytes, TagLengths::where_new);
  if (source.tags.is_damaged) {
    header.warnings.emplace_back("a tag after the voxels is damaged or cut off, and is left out");
  }
  if (source.tags.has_colour_table()) {
    header.content = Content::labels;
  }
  if (!source.tags.list.empty()) {
    header.extras.push_back(
        {source.tags.has_colour_table() ? "colour table and other tags" : "tags", "MGH"});
  }
}

std::string encode_mgh_header(const ImageHeader& header, ElementType type,
                              const MghSource& source) {
  const Geometry grid = with_rank(header.geometry(), max_rank);
  std::string bytes;
  append_number(bytes, mgh_version);
  for (const Index samples :
       {grid.size[0], grid.size[1], grid.size[2], header.frames() * header.channels}) {
    append_number(bytes, static_cast<std::int32_t>(samples));
  }
  append_number(bytes, std::ranges::find(mgh_types, type, &MghType::type)->code);
  append_number(bytes, source.degrees_of_freedom);
  // The flag that says that a valid geometry follows.
  append_number(bytes, std::int16_t{1});
  append_vector(bytes, grid.spacing);
  for (int axis = 0; axis < max_rank; ++axis) {
    append_vector(bytes, other_convention(axis_of(grid, axis)));
  }
  append_vector(bytes, other_convention(grid.point_at(central_index(grid.size))));
  bytes.resize(mgh_header_bytes);
  return bytes;
}

std::string encode_mgh_footer(const ImageHeader& header, const MghSource& source) {
  std::string bytes;
  append_number(bytes, static_cast<float>(repetition_ms(header, source)));
  for (const float number : source.contrast) {
    append_number(bytes, number);
  }
  const Geometry& grid = header.geometry();
  double field_of_view = 0;
  for (int axis = 0; axis < header.rank(); ++axis) {
    field_of_view =
        std::max(field_of_view, static_cast<double>(grid.size[axis]) * grid.spacing[axis]);
  }
  append_number(bytes, static_cast<float>(field_of_view));
  return bytes + carried_tags(source.tags, {.movement = Movement(source.geometry, header.space),
                                            .keeps_frames = header.frames() == source.frames,
                                            .keeps_labels = header.content == Content::labels});
}

}  // namespace texwarp::io
