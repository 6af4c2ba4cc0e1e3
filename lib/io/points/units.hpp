// Units of length, in the name of a column or after a number.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace texwarp::io {

struct Unit {
  /// As the file spelt it, in lower case.
  std::string name;
  /// Empty for voxel indices.
  std::optional<double> millimetres;

  bool operator==(const Unit& other) const { return millimetres == other.millimetres; }
};

/// Parses a unit on its own, such as "cm", "[cm]" or "Centimeters".
std::optional<Unit> unit_named(std::string_view name);

/// Splits a name into lower-case words, at any space or punctuation.
std::vector<std::string> plain_words(std::string_view name);

/// "Pos X (mm, RAS)" has the stem "x", the unit mm and the system "ras".
struct ColumnName {
  std::string stem;
  std::optional<Unit> unit;
  std::string system;

  explicit ColumnName(std::string_view name);
};

/// Splits a cell such as "12,5 mm" into "12,5" and a unit. Without a unit, `number` is the whole
/// cell.
struct Quantity {
  std::string_view number;
  std::optional<Unit> unit;

  explicit Quantity(std::string_view cell);
};

}  // namespace texwarp::io
