// The field has a table of kinds and counts, and then the blocks. A second field has their lengths.

#include "io/files/byte_order.hpp"
#include "io/pictures/tiff/descriptions.hpp"
#include "io/pictures/tiff/fields.hpp"

namespace texwarp::io {
namespace {

constexpr std::uint16_t imagej_lengths_tag = 50838;
constexpr std::uint16_t imagej_blocks_tag = 50839;

// Four letters each, as a big-endian number.
constexpr std::uint32_t imagej_magic = 0x494a494a;       // IJIJ
constexpr std::uint32_t imagej_info = 0x696e666f;        // info
constexpr std::uint32_t imagej_label = 0x6c61626c;       // labl
constexpr std::uint32_t imagej_ranges = 0x72616e67;      // rang
constexpr std::uint32_t imagej_table = 0x6c757473;       // luts
constexpr std::uint32_t imagej_properties = 0x70726f70;  // prop

/// The width of the values in a block: UTF-16, float64 or bytes. It is 0 if we leave it out.
int imagej_width(std::uint32_t kind) {
  if (kind == imagej_info || kind == imagej_label || kind == imagej_properties) {
    return 2;
  }
  return kind == imagej_ranges ? 8 : kind == imagej_table ? 1 : 0;
}

/// A label for each new page: that of the old page of its channel and time, if all slices share it
/// or none has moved.
std::vector<ImagejBlock> imagej_labels(const std::vector<ImagejBlock>& old,
                                       const TiffOutput& output) {
  const Stack& before = output.source.stack;
  if (std::ssize(old) != before.count() || before.size.c != output.stack.size.c ||
      before.size.t != output.stack.size.t) {
    return {};
  }
  const bool same_slices = before.size.z == output.stack.size.z;
  const auto label = [&](Plane plane) {
    plane.z = same_slices ? plane.z : 0;
    return old[before.number_of(plane)];
  };
  for (Index page = 0; page < before.count(); ++page) {
    if (label(before.plane_at(page)).bytes != old[page].bytes) {
      return {};
    }
  }
  std::vector<ImagejBlock> labels(output.stack.count());
  for (Index page = 0; page < output.stack.count(); ++page) {
    labels[page] = label(output.stack.plane_at(page));
  }
  return labels;
}

}  // namespace

std::vector<ImagejBlock> read_imagej_blocks(const TiffFile& file) {
  const std::vector<double> lengths = read_field(file, imagej_lengths_tag).numbers;
  const std::string field = read_field(file, imagej_blocks_tag).bytes;
  std::size_t used = 0;
  std::size_t next = 0;
  const auto take = [&](int width) {
    const double left = static_cast<double>(field.size() - used);
    const double length = lengths[next++];
    std::string bytes =
        field.substr(used, length >= 0 && length <= left ? static_cast<std::size_t>(length) : 0);
    used += bytes.size();
    const std::endian order = field.starts_with("IJIJ") ? std::endian::big : std::endian::little;
    reorder_bytes(std::as_writable_bytes(std::span(bytes)), width, order);
    return bytes;
  };
  const std::string table = lengths.empty() ? "" : take(4);
  const auto word = [&](std::size_t at) {
    std::string_view rest = std::string_view(table).substr(at);
    return take_number<std::uint32_t>(rest, std::endian::native);
  };
  std::vector<ImagejBlock> blocks;
  for (std::size_t at = 4; at + 8 <= table.size() && word(0) == imagej_magic; at += 8) {
    for (std::uint32_t left = word(at + 4); left > 0 && next < lengths.size(); --left) {
      if (std::string bytes = take(imagej_width(word(at))); imagej_width(word(at)) > 0) {
        blocks.push_back({word(at), std::move(bytes)});
      }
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
  for (const std::uint32_t kind :
       {imagej_info, imagej_label, imagej_ranges, imagej_table, imagej_properties}) {
    std::vector<ImagejBlock> blocks = output.source.imagej_blocks;
    std::erase_if(blocks, [&](const ImagejBlock& block) { return block.kind != kind; });
    if (kind == imagej_label) {
      blocks = imagej_labels(blocks, output);
    }
    if (!blocks.empty()) {
      append(kind);
      append(blocks.size());
    }
    for (ImagejBlock& block : blocks) {
      reorder_bytes(std::as_writable_bytes(std::span(block.bytes)), imagej_width(kind),
                    std::endian::little);
      content += block.bytes;
      lengths.push_back(static_cast<double>(block.bytes.size()));
    }
  }
  if (!content.empty()) {
    lengths[0] = static_cast<double>(table.size());
    write_field(file, {imagej_lengths_tag, FieldType::uint32, {}, lengths});
    write_field(file, {imagej_blocks_tag, FieldType::byte, table + content});
  }
}

}  // namespace texwarp::io
