// Maps stored pixel values to real values, and real values to displayed greys.
#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "io/dicom/pixels/layout.hpp"
#include "io/image/image_file.hpp"

class DcmTagKey;

namespace texwarp::io::dicom {

struct Instance;

/// A closed interval, which is empty until a value is included.
struct Range {
  double low = HUGE_VAL;
  double high = -HUGE_VAL;

  [[nodiscard]] bool is_empty() const { return low > high; }
  [[nodiscard]] bool holds(double value) const { return low <= value && value <= high; }
  /// Ignores NaN.
  void include(double value) {
    low = value < low ? value : low;
    high = value > high ? value : high;
  }
};

/// Maps a range of stored values to real ones, by a line or a table. Values beyond the table take
/// its first or last entry.
struct Mapping {
  Range stored{-HUGE_VAL, HUGE_VAL};
  Scaling line;
  std::vector<double> table;
  /// The stored value of the table's first entry.
  double first = 0;

  [[nodiscard]] double operator()(double value) const;
};

struct ValueMap {
  /// The first mapping whose range holds a stored value applies. If none does, it is padding.
  std::vector<Mapping> mappings{1};
  /// Stored values that mark a pixel as lying outside the scanned field.
  Range padding;
  /// The real values of the darkest and the lightest grey, before any inversion.
  std::optional<GreyRange> window;
  bool is_inverted = false;
  /// Whether it is a quantity that CT derives, such as iodine in mg/ml, and not Hounsfield units.
  bool is_derived_quantity = false;

  /// Converts stored values to real ones in place. Padding becomes `fill`.
  void make_real(std::span<double> stored, double fill) const;
  /// Whether integers always map to integers.
  [[nodiscard]] bool is_whole() const;
  /// Returns `real` widened to the real value of every integer that the stored bits can hold.
  [[nodiscard]] Range bounds(const Layout& layout, Range real = {}) const;
};

ValueMap read_value_map(const Tags& tags, const Instance& instance, Reading reading);
/// Whether a frame's own functional groups have tags that affect its `ValueMap`.
bool has_own_value_map(const Tags& frame);

// DICOM's look-up tables of 8 or 16 bits, for both values and palettes.

struct TableDescriptor {
  std::size_t entries = 0;
  /// The input that the first entry is for.
  int first = 0;
  int bits = 0;
};

TableDescriptor read_descriptor(const Tags& tags, const DcmTagKey& tag, Number input);
std::vector<std::uint16_t> read_table(const Tags& tags, const DcmTagKey& data,
                                      const TableDescriptor& descriptor);

/// An entry for each value that the stored bits can hold.
std::vector<PaletteEntry> read_palette(const Tags& tags, const Layout& layout);

}  // namespace texwarp::io::dicom
