// From stored values to real ones, and from those to greys.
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

/// It is empty until it is given a value.
struct Range {
  double low = HUGE_VAL;
  double high = -HUGE_VAL;

  [[nodiscard]] bool is_empty() const { return low > high; }
  [[nodiscard]] bool holds(double value) const { return low <= value && value <= high; }
  /// Passes over a NaN.
  void include(double value) {
    low = value < low ? value : low;
    high = value > high ? value : high;
  }
};

/// The real values of some stored ones: a line, or a table whose ends continue.
struct Mapping {
  Range stored{-HUGE_VAL, HUGE_VAL};
  Scaling line;
  std::vector<double> table;
  /// The stored value of the table's first entry.
  double first = 0;

  [[nodiscard]] double operator()(double value) const;
};

struct ValueMap {
  /// The first that holds a stored value counts. If none does, the value is padding.
  std::vector<Mapping> mappings{1};
  /// Stored values that mark a pixel as lying outside the scanned field.
  Range padding;
  /// The real values of the darkest and the lightest grey, before any inversion.
  std::optional<GreyRange> window;
  bool is_inverted = false;

  /// In place.
  void make_real(std::span<double> stored, double fill) const;
  /// Whether whole numbers stay whole.
  [[nodiscard]] bool is_whole() const;
  /// The real values of all that the stored bits of an integer can hold, added to `real`.
  [[nodiscard]] Range bounds(const Layout& layout, Range real = {}) const;
};

ValueMap read_value_map(const Tags& tags, const Instance& instance, Reading reading);
/// Whether a frame's own functional groups change its map.
bool has_own_value_map(const Tags& frame);

// DICOM's tables of 8 or 16 bits: of values, and of colours.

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
