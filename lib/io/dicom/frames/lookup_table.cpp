#include "io/dicom/frames/value_map.hpp"

#include <algorithm>

#include "io/base/errors.hpp"
#include "io/dicom/file/tags.hpp"

namespace texwarp::io::dicom {
namespace {

using Table = std::vector<std::uint16_t>;

Table bytes_of(const Table& words) {
  Table bytes;
  for (const std::uint16_t word : words) {
    bytes.push_back(word % 256);
    bytes.push_back(word / 256);
  }
  return bytes;
}

/// Expands a segmented palette (PS3.3 C.7.9.2). Each segment lists its entries, ramps to a value,
/// or repeats earlier segments. The table comes out too short if the segments are damaged.
Table expand_segments(const Table& units, const TableDescriptor& descriptor) {
  enum Kind : std::uint16_t { listed, ramp, repeat };
  Table table;
  // Appends the listed or ramp segment at `at`, and returns where the next segment starts.
  const auto add = [&](std::size_t at) {
    const std::size_t count = at + 2 < units.size() ? units[at + 1] : 0;
    if (count > 0 && units[at] == listed && at + 2 + count <= units.size()) {
      table.insert(table.end(), &units[at + 2], &units[at + 2] + count);
      return at + 2 + count;
    }
    if (count > 0 && units[at] == ramp && !table.empty()) {
      const double from = table.back();
      for (std::size_t i = 1; i <= count; ++i) {
        const double share = static_cast<double>(i) / static_cast<double>(count);
        table.push_back(std::lround(std::lerp(from, units[at + 2], share)));
      }
      return at + 3;
    }
    return units.size();
  };
  const std::size_t unit_bytes = descriptor.bits / 8;
  const std::size_t offset_units = 4 / unit_bytes;
  for (std::size_t at = 0; at < units.size() && table.size() < descriptor.entries;) {
    if (units[at] != repeat || at + 2 + offset_units > units.size()) {
      at = add(at);
      continue;
    }
    std::size_t from = 0;
    for (std::size_t i = 0; i < offset_units; ++i) {
      from |= std::size_t{units[at + 2 + i]} << (descriptor.bits * i);
    }
    from /= unit_bytes;
    for (int left = units[at + 1]; left > 0 && from < at && table.size() < descriptor.entries;
         --left) {
      from = add(from);
    }
    at += 2 + offset_units;
  }
  return table;
}

/// Reads one channel of the palette, scaled to the range 0 to 65535.
Table read_colour(const Tags& tags, std::uint16_t channel, const TableDescriptor& descriptor) {
  const DcmTagKey plain(0x0028, 0x1201 + channel);
  const DcmTagKey segmented(0x0028, 0x1221 + channel);
  Table table;
  if (tags.has(plain) || !tags.has(segmented)) {
    table = read_table(tags, plain, descriptor);
  } else if (descriptor.bits == 8 || descriptor.bits == 16) {
    const Table words = tags.shorts(segmented);
    table = expand_segments(descriptor.bits == 8 ? bytes_of(words) : words, descriptor);
  }
  if (table.size() < descriptor.entries) {
    throw FileError(tags.path(), "the segments of its palette are damaged");
  }
  // Scale 8-bit entries up, unless the file declares 8 bits but uses 16, as some do.
  if (descriptor.bits <= 8 && std::ranges::max(table) <= UINT8_MAX) {
    std::ranges::for_each(table, [](std::uint16_t& value) { value *= 257; });
  }
  return table;
}

}  // namespace

TableDescriptor read_descriptor(const Tags& tags, const DcmTagKey& tag, Number input) {
  const Table three = tags.shorts(tag);
  if (three.size() != 3) {
    throw FileError(tags.path(), "a look-up table lacks its descriptor ", tag);
  }
  return {three[0] == 0 ? std::size_t{1} << 16U : three[0],
          input == Number::signed_integer ? static_cast<std::int16_t>(three[1]) : three[1],
          three[2]};
}

Table read_table(const Tags& tags, const DcmTagKey& data, const TableDescriptor& descriptor) {
  Table table = tags.shorts(data);
  if (descriptor.bits <= 8 && table.size() < descriptor.entries) {
    table = bytes_of(table);
  }
  if (table.size() < descriptor.entries) {
    throw FileError(tags.path(), "the look-up table ", data, " has ", table.size(), " of its ",
                    descriptor.entries, " entries");
  }
  table.resize(descriptor.entries);
  return table;
}

std::vector<PaletteEntry> read_palette(const Tags& tags, const Layout& layout) {
  if (layout.number != Number::unsigned_integer) {
    throw FileError(tags.path(), "a palette with signed indices is not supported");
  }
  std::vector<PaletteEntry> palette(std::size_t{1} << layout.bits_stored, {0, 0, 0, UINT16_MAX});
  for (std::uint16_t channel = 0; channel < 3; ++channel) {
    const TableDescriptor descriptor =
        read_descriptor(tags, DcmTagKey(0x0028, 0x1101 + channel), layout.number);
    const Table table = read_colour(tags, channel, descriptor);
    const auto last = static_cast<Index>(descriptor.entries) - 1;
    for (Index index = 0; index < std::ssize(palette); ++index) {
      palette[index][channel] = table[std::clamp<Index>(index - descriptor.first, 0, last)];
    }
  }
  return palette;
}

}  // namespace texwarp::io::dicom
