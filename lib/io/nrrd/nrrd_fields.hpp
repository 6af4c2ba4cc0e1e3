// A NRRD header, in the format's own terms. Kinds, centres and spaces are values of Teem's enums.
#pragma once

#include <array>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "io/raw/raw_reader.hpp"

namespace texwarp::io {

/// Up to three coordinates of space, and perhaps one of time after them.
using SpaceVector = std::array<double, max_rank + 1>;

/// A value that the header omits is NaN, 0 or empty.
struct NrrdAxis {
  Index size = 1;
  int kind = 0;
  int center = 0;
  double spacing = NAN;
  double min = NAN;
  double max = NAN;
  double thickness = NAN;
  std::string label;
  std::string unit;
  std::optional<SpaceVector> direction;
  /// Not stored in the file: `assign_roles` infers it.
  AxisRole role = AxisRole::space;
};

/// The key and value are exactly as in the file, escapes included.
struct KeyValue {
  std::string key;
  std::string value;
};
using KeyValues = std::vector<KeyValue>;

struct NrrdFields {
  ElementType type = ElementType::uint8;
  Encoding encoding = Encoding::raw;
  std::vector<NrrdAxis> axes;
  int space = 0;
  int space_dimension = 0;
  std::array<std::string, max_rank + 1> space_units;
  std::optional<SpaceVector> origin;
  /// The matrix's columns, or empty if there is none.
  std::vector<SpaceVector> measurement_frame;
  double old_min = NAN;
  double old_max = NAN;
  std::string content;
  std::string sample_units;
  /// Whole lines, including the "#".
  std::vector<std::string> comments;
  KeyValues keys;

  /// Null if there is no such key.
  [[nodiscard]] const std::string* value_of(std::string_view key) const;
  /// The first axis that has the role, or null.
  [[nodiscard]] const NrrdAxis* axis(AxisRole role) const;
  [[nodiscard]] AxisOrder axis_order() const;
};

struct NrrdFile {
  NrrdFields fields;
  /// Its `axes` is left for the caller to set.
  RawData data;
};

NrrdFile read_nrrd_header(const fs::path& path);

/// The whole header. With no `data_file`, the data follows it.
std::string to_text(const NrrdFields& fields, const fs::path& data_file);

}  // namespace texwarp::io
