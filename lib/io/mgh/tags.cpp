#include "io/mgh/tags.hpp"

#include <algorithm>

#include "io/files/byte_order.hpp"

namespace texwarp::io {
namespace {

namespace tag {
constexpr int none = 0;
constexpr int colour_table = 1;
constexpr int old_real_ras = 2;
// The ids from `placement` to `last_of_warp` describe the grid of the image or of a warp.
constexpr int placement = 8;
constexpr int warp_geometry = 10;
constexpr int warp_type = 11;
constexpr int warp_labels = 12;
constexpr int last_of_warp = 15;
constexpr int old_surface_geometry = 20;
constexpr int old_talairach_file = 30;
constexpr int talairach_file = 31;
constexpr int auto_align = 33;
constexpr int phase_direction = 41;
constexpr int frames = 42;
constexpr int original_placement = 44;
}  // namespace tag

void skip_colour_table(std::string_view& bytes) {
  const auto number = [&] { return take_number<std::int32_t>(bytes); };
  // Version 1 starts with the number of entries. Later ones start with minus the version, list
  // only the entries in use, and give each its id.
  std::int32_t entries = number();
  const bool has_ids = entries < 0;
  if (has_ids) {
    number();
  }
  // The name of the file that it came from.
  take_bytes(bytes, number());
  if (has_ids) {
    entries = number();
  }
  for (; entries > 0; --entries) {
    if (has_ids) {
      number();
    }
    // A name; then red, green, blue and transparency.
    take_bytes(bytes, number());
    take_bytes(bytes, 4 * sizeof(std::int32_t));
  }
}

void skip_content(std::string_view& bytes, int id, TagLengths lengths) {
  switch (lengths == TagLengths::always ? tag::none : id) {
    case tag::colour_table:
      skip_colour_table(bytes);
      break;
    case tag::old_talairach_file:
      // The length counts a final zero that is not stored.
      take_bytes(bytes, std::int64_t{take_number<std::int32_t>(bytes)} - 1);
      break;
    case tag::old_real_ras:
    case tag::warp_geometry:
    case tag::warp_type:
    case tag::warp_labels:
    case tag::old_surface_geometry:
      // Only warps and surfaces have these tags. They have no length, so take all remaining bytes.
      bytes = {};
      break;
    default:
      take_bytes(bytes, take_number<std::int64_t>(bytes));
  }
}

bool tag_holds(int id, const TagChanges& changes) {
  switch (id) {
    case tag::colour_table:
      return changes.keeps_labels;
    case tag::frames:
      return changes.keeps_frames;
    case tag::phase_direction:
      return changes.movement.keeps_axis(0) && changes.movement.keeps_axis(1);
    case tag::old_talairach_file:
    case tag::talairach_file:
    case tag::auto_align:
    case tag::original_placement:
      return changes.movement.keeps_coordinates();
    default:
      return ((id < tag::placement || id > tag::last_of_warp) && id != tag::old_surface_geometry) ||
             changes.movement.keeps_grid();
  }
}

}  // namespace

bool FreeSurferTags::has_colour_table() const {
  return std::ranges::count(list, tag::colour_table, &Tag::id) > 0;
}

FreeSurferTags split_tags(std::string_view bytes, TagLengths lengths) {
  FreeSurferTags tags;
  try {
    // Zeros are padding.
    while (bytes.substr(0, sizeof(std::int32_t)).find_first_not_of('\0') != std::string::npos) {
      const std::string_view start = bytes;
      const int id = take_number<std::int32_t>(bytes);
      skip_content(bytes, id, lengths);
      tags.list.push_back({id, std::string(start.substr(0, start.size() - bytes.size()))});
    }
  } catch (const std::out_of_range&) {
    tags.is_damaged = true;
  }
  return tags;
}

std::string carried_tags(const FreeSurferTags& tags, const TagChanges& changes) {
  std::string bytes;
  for (const FreeSurferTags::Tag& each : tags.list) {
    if (tag_holds(each.id, changes)) {
      bytes += each.bytes;
    }
  }
  return bytes;
}

}  // namespace texwarp::io
