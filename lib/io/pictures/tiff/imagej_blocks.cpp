// ImageJ's private metadata field holds a table of kinds and counts, followed by the blocks
// themselves. A second field holds the lengths of the table and the blocks.

#include "io/files/byte_order.hpp"
#include "io/pictures/tiff/descriptions.hpp"
#include "io/pictures/tiff/fields.hpp"

namespace texwarp::io {
namespace {

constexpr std::uint16_t imagej_lengths_tag = 50838;
constexpr std::uint16_t imagej_blocks_tag = 50839;

// Four letters each, as a big-endian number.
constexpr std::uint32_t imagej_magic = 0x494a494a;  // IJIJ
constexpr std::uint32_t imagej_label = 0x6c61626c;  // labl

/// The kinds that are kept, with the width of their values: UTF-16, float64 or bytes.
constexpr std::array<std::pair<std::uint32_t, int>, 5> imagej_kinds{{
    {0x696e666f, 2},  // info
    {imagej_label, 2},
    {0x72616e67, 8},  // rang
    {0x6c757473, 1},  // luts
    {0x70726f70, 2},  // prop
}};

/// Gives each new page the label of the old page that it shows. If the slices have been resampled,
/// labels are kept only if all slices of each channel and time share one.
std::vector<std::string> imagej_labels(const std::vector<std::string>& old,
                                       const TiffOutput& output) {
  const Stack& before = output.source.stack;
  if (std::ssize(old) != before.count() || before.size.c != output.stack.size.c ||
      before.size.t != output.stack.size.t) {
    return {};
  }
  const bool same_slices = output.keeps_slices();
  const auto label = [&](Plane plane) {
    plane.z = same_slices ? plane.z : 0;
    return old[before.number_of(plane)];
  };
  for (Index page = 0; page < before.count(); ++page) {
    if (label(before.plane_at(page)) != old[page]) {
      return {};
    }
  }
  std::vector<std::string> labels(output.stack.count());
  for (Index page = 0; page < output.stack.count(); ++page) {
    Plane plane = output.stack.plane_at(page);
    plane.z = same_slices ? output.source_slice(plane.z) : 0;
    labels[page] = plane.z >= 0 && plane.z < before.size.z ? label(plane) : "";
  }
  return labels;
}

}  // namespace

ImagejBlocks read_imagej_blocks(const TiffFile& file) {
  const std::vector<double> lengths = read_field(file, imagej_lengths_tag).numbers;
  const std::string field = read_field(file, imagej_blocks_tag).bytes;
  const std::endian order = field.starts_with("IJIJ") ? std::endian::big : std::endian::little;
  std::string_view rest = field;
  auto length = lengths.begin();
  const auto take = [&] {
    const double bytes = *length++;
    const bool is_there = bytes >= 0 && bytes <= static_cast<double>(rest.size());
    return take_bytes(rest, is_there ? static_cast<Index>(bytes) : 0);
  };
  std::string_view table = lengths.empty() ? "" : take();
  const auto word = [&] { return take_number<std::uint32_t>(table, order); };
  ImagejBlocks blocks;
  for (const bool known = table.size() >= 4 && word() == imagej_magic;
       known && table.size() >= 8;) {
    std::vector<std::string>& of_kind = blocks[word()];
    for (std::uint32_t left = word(); left > 0 && length != lengths.end(); --left) {
      of_kind.emplace_back(take());
    }
  }
  for (const auto& [kind, width] : imagej_kinds) {
    for (std::string& block : blocks[kind]) {
      reorder_bytes(std::as_writable_bytes(std::span(block)), width, order);
    }
  }
  return blocks;
}

void write_imagej_blocks(TiffFile& file, const TiffOutput& output) {
  std::string table;
  const auto append = [&](std::uint32_t word) { append_number(table, word, std::endian::little); };
  append(imagej_magic);
  std::string content;
  std::vector<double> lengths{0};
  ImagejBlocks all = output.source.imagej_blocks;
  all[imagej_label] = imagej_labels(all[imagej_label], output);
  for (const auto& [kind, width] : imagej_kinds) {
    std::vector<std::string>& blocks = all[kind];
    if (!blocks.empty()) {
      append(kind);
      append(blocks.size());
    }
    for (std::string& block : blocks) {
      reorder_bytes(std::as_writable_bytes(std::span(block)), width, std::endian::little);
      content += block;
      lengths.push_back(static_cast<double>(block.size()));
    }
  }
  if (!content.empty()) {
    lengths[0] = static_cast<double>(table.size());
    write_field(file, {imagej_lengths_tag, FieldType::uint32, {}, lengths});
    write_field(file, {imagej_blocks_tag, FieldType::byte, table + content});
  }
}

}  // namespace texwarp::io
