#include "io/points/point_table.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "io/base/vectors.hpp"
#include "io/base/words.hpp"
#include "io/points/units.hpp"

namespace texwarp::io {
namespace {

using Json = nlohmann::json;

/// The object's member `key`, or a JSON null if there is none.
const Json& member(const Json& object, const char* key) {
  static const Json absent;
  return object.contains(key) ? object[key] : absent;
}

/// The value as text for a message. Nested values are elided, because `dump` recurses, and deep
/// nesting would overflow the stack.
std::string shown(const Json& value) {
  const bool flat = std::ranges::none_of(value, &Json::is_structured);
  return flat ? value.dump() : "[...]";
}

std::string word(const Json& value, const std::string& otherwise = "") {
  if (value.is_null()) {
    return otherwise;
  }
  return value.is_string() ? std::string(trimmed(value.get_ref<const std::string&>()))
                           : shown(value);
}

std::string as_cell(const Json& value) {
  return value.is_string() ? value.get<std::string>() : word(value);
}

PatientAxes axes_of(const Json& markup) {
  const std::string system = word(member(markup, "coordinateSystem"), "LPS");
  if (lower_case(system) != "lps" && lower_case(system) != "ras") {
    throw Flaw("the coordinateSystem '", system, "' is not LPS or RAS");
  }
  return lower_case(system) == "ras" ? PatientAxes::ras : PatientAxes::lps;
}

double millimetres_per_unit(const Json& markup) {
  // Either a name, or [code, scheme, meaning].
  const Json& units = member(markup, "coordinateUnits");
  const std::string unit = word(units.is_array() && !units.empty() ? units[0] : units, "mm");
  const std::optional<double> millimetres = unit_named(unit).value_or(Unit{}).millimetres;
  if (!millimetres) {
    throw Flaw("the coordinateUnits '", unit, "' are not a known length, such as mm or um");
  }
  return *millimetres;
}

/// Appends a markup's control points to the table. Returns how many it left out as not placed.
std::size_t append_markup(const Json& markup, PointTable& table) {
  const Json& points = member(markup, "controlPoints");
  if (!points.is_array()) {
    throw Flaw("it has no list of controlPoints");
  }
  const PatientAxes axes = axes_of(markup);
  const double scale = millimetres_per_unit(markup);
  if (table.points.empty()) {
    table.axes = axes;
  }
  const std::size_t before = table.points.size();
  for (std::size_t i = 0; i < points.size(); ++i) {
    const std::string status = lower_case(word(member(points[i], "positionStatus"), "defined"));
    if (is_one_of(status, "undefined missing preview")) {
      continue;
    }
    if (status != "defined") {
      throw Flaw("control point ", i + 1, ": the positionStatus '", status,
                 "' is not defined, undefined, missing or preview");
    }
    const Json& position = member(points[i], "position");
    if (!position.is_array() || position.size() != max_rank ||
        !std::ranges::all_of(position, &Json::is_number)) {
      throw Flaw("control point ", i + 1, ": the position ", shown(position), " is not 3 numbers");
    }
    const Vector point = as_lps(scale * position.get<Vector>(), axes);
    const Vector own = as_lps(point, table.axes);
    table.points.push_back(point);
    table.rows.push_back({as_cell(member(points[i], "label")), shortest_text(own[0]),
                          shortest_text(own[1]), shortest_text(own[2]),
                          as_cell(member(points[i], "description"))});
  }
  if (table.points.size() > before) {
    ++table.lists;
    table.closed_curve = word(member(markup, "type")) == "ClosedCurve";
  }
  return points.size() - (table.points.size() - before);
}

}  // namespace

PointTable read_markups(const fs::path& path, const std::string& content) {
  Json document;
  try {
    document = Json::parse(content, nullptr, /*allow_exceptions=*/true, /*ignore_comments=*/true);
  } catch (const Json::exception& error) {
    // The message starts with "[json.exception.parse_error.101] ".
    const std::string_view message = error.what();
    throw FileError(path, message.substr(message.find(' ') + 1));
  }
  const Json& markups = member(document, "markups");
  if (!markups.is_array()) {
    throw FileError(path, "has no list of markups, as a file from 3D Slicer does");
  }
  PointTable table{.names = {"label", "x", "y", "z", "description"},
                   .lists = 0,
                   .columns = {{1, 1}, {2, 1}, {3, 1}}};
  for (std::size_t i = 0; i < markups.size(); ++i) {
    try {
      table.unplaced += append_markup(markups[i], table);
    } catch (const std::exception& error) {
      throw FileError(path, "markup ", i + 1, ": ", error.what());
    }
  }
  if (table.axes == PatientAxes::ras) {
    table.names = {"label", "r", "a", "s", "description"};
  }
  return table;
}

}  // namespace texwarp::io
