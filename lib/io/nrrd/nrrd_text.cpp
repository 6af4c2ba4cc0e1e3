#include <algorithm>

#include "io/base/words.hpp"
#include "io/nrrd/teem.hpp"

namespace texwarp::io {
namespace {

std::string in_quotes(const std::string& label) {
  return '"' + replaced(label, "\"", "\\\"") + '"';
}

/// An empty value leaves the field out.
std::string field_line(int id, const std::string& value) {
  return value.empty() ? "" : text(airEnumStr(nrrdField, id), ": ", value, "\n");
}

/// Omits the field if `word_of` gives `absent` for every item.
template <class Items, class Word>
std::string list_line(int id, const Items& items, std::string_view absent, const Word& word_of) {
  const bool says_nothing = std::ranges::count(items, absent, word_of) == std::ssize(items);
  return says_nothing ? "" : field_line(id, joined(items, " ", word_of));
}

std::string vector_text(int coordinates, const std::optional<SpaceVector>& vector) {
  if (!vector) {
    return "none";
  }
  return '(' + joined(std::span(*vector).first(coordinates), ",", shortest_text<double>) + ')';
}

std::string axis_lines(const NrrdFields& fields) {
  using Axis = const NrrdAxis&;
  std::string lines;
  const auto add = [&](int id, std::string_view absent, const auto& word_of) {
    lines += list_line(id, fields.axes, absent, word_of);
  };
  add(nrrdField_sizes, "", [](Axis axis) { return shortest_text(axis.size); });
  add(nrrdField_spacings, "nan", [](Axis axis) { return shortest_text(axis.spacing); });
  add(nrrdField_thicknesses, "nan", [](Axis axis) { return shortest_text(axis.thickness); });
  add(nrrdField_axis_mins, "nan", [](Axis axis) { return shortest_text(axis.min); });
  add(nrrdField_axis_maxs, "nan", [](Axis axis) { return shortest_text(axis.max); });
  add(nrrdField_space_directions, "none",
      [&](Axis axis) { return vector_text(fields.space_dimension, axis.direction); });
  add(nrrdField_centers, NRRD_UNKNOWN, [](Axis axis) {
    return axis.center == 0 ? NRRD_UNKNOWN : airEnumStr(nrrdCenter, axis.center);
  });
  add(nrrdField_kinds, NRRD_UNKNOWN,
      [](Axis axis) { return axis.kind == 0 ? NRRD_UNKNOWN : airEnumStr(nrrdKind, axis.kind); });
  add(nrrdField_labels, "\"\"", [](Axis axis) { return in_quotes(axis.label); });
  add(nrrdField_units, "\"\"", [](Axis axis) { return in_quotes(axis.unit); });
  return lines;
}

std::string space_lines(const NrrdFields& fields) {
  const auto units = std::span(fields.space_units).first(fields.space_dimension);
  const auto vector = std::bind_front(vector_text, fields.space_dimension);
  return list_line(nrrdField_space_units, units, "\"\"", in_quotes) +
         list_line(nrrdField_space_origin, std::array{fields.origin}, "none", vector) +
         list_line(nrrdField_measurement_frame, fields.measurement_frame, "none", vector);
}

}  // namespace

// Teem's writer is not used: it strips non-ASCII text from comments, and prints 17 digits.
std::string to_text(const NrrdFields& fields, const fs::path& data_file) {
  const bool flat_space = fields.space == nrrdSpaceRightUp || fields.space == nrrdSpaceRightDown;
  const int least_version = fields.measurement_frame.empty() ? 4 : 5;
  std::string lines = text("NRRD000", flat_space ? 6 : least_version, "\n");
  for (const std::string& comment : fields.comments) {
    lines += comment + '\n';
  }
  const auto* type = std::ranges::find(nrrd_types, fields.type, &NrrdType::second);
  lines += field_line(nrrdField_content, fields.content);
  lines += field_line(nrrdField_type, airEnumStr(nrrdType, type->first));
  lines += field_line(nrrdField_dimension, text(fields.axes.size()));
  if (fields.space != nrrdSpaceUnknown) {
    lines += field_line(nrrdField_space, airEnumStr(nrrdSpace, fields.space));
  } else if (fields.space_dimension > 0) {
    lines += field_line(nrrdField_space_dimension, text(fields.space_dimension));
  }
  lines += axis_lines(fields);
  lines += list_line(nrrdField_old_min, std::array{fields.old_min}, "nan", shortest_text<double>);
  lines += list_line(nrrdField_old_max, std::array{fields.old_max}, "nan", shortest_text<double>);
  lines += field_line(nrrdField_endian, airEnumStr(airEndian, airMyEndian()));
  lines += field_line(nrrdField_encoding, lower_case(teem_encoding(fields.encoding).name));
  lines += field_line(nrrdField_sample_units, fields.sample_units);
  lines += space_lines(fields);
  for (const auto& [key, value] : fields.keys) {
    lines += text(key, ":=", value, "\n");
  }
  return lines + (data_file.empty() ? "\n" : field_line(nrrdField_data_file, data_file.filename()));
}

}  // namespace texwarp::io
