#include "io/points/csv_layout.hpp"

#include <algorithm>

#include "io/base/words.hpp"
#include "io/points/units.hpp"

namespace texwarp::io {

CsvRow as_header(CsvRow row, char separator) {
  std::vector<std::string> names;
  for (const std::string& cell : row.cells) {
    // With spaces as the separator, "x (mm)" was split into two cells, so join them again.
    if (separator == ' ' && !names.empty() && (cell.starts_with('(') || cell.starts_with('['))) {
      names.back() += ' ' + cell;
    } else {
      names.push_back(cell);
    }
  }
  // Strip the comment mark, unless "#" is the whole cell and so the name of a column.
  if (row.is_comment() && (names[0] != "#" || separator == ' ')) {
    const std::size_t equals = names[0].find('=');
    names[0] = std::string(trimmed(names[0].substr(equals == std::string::npos ? 1 : equals + 1)));
    if (names[0].empty()) {
      names.erase(names.begin());
    }
  }
  row.cells = std::move(names);
  return row;
}

NamedColumns named_columns(const CsvRow& header, int rank, const std::vector<std::string>& wanted) {
  std::vector<std::string> keys;
  for (const std::string& cell : header.cells) {
    const ColumnName name(cell);
    const bool is_index = name.unit && !name.unit->millimetres;
    keys.push_back(wanted.empty() ? (is_index ? "#" : "") + name.stem : lower_case(cell));
  }
  // Names of voxel indices (marked with "#") are tried last. They are recognised so that an error
  // can say that they are not millimetres.
  for (const std::string_view stems :
       {"x y z", "l p s", "r a s", "#x #y #z", "#i #j #k", "#col #row #slice"}) {
    NamedColumns named;
    for (int axis = 0; axis < rank; ++axis) {
      const std::string key = lower_case(wanted.empty() ? words(stems)[axis] : wanted[axis]);
      if (const auto found = std::ranges::find(keys, key); found != keys.end()) {
        named.columns.push_back(found - keys.begin());
        named.repeated =
            std::ranges::count(keys, key) > 1 ? header.cells[named.columns.back()] : named.repeated;
      }
    }
    if (std::ssize(named.columns) == rank) {
      return named;
    }
  }
  return {};
}

bool is_placeholder(std::string_view name) {
  const std::size_t digits = name.find_last_not_of("0123456789") + 1;
  const std::string stem = lower_case(trimmed(name.substr(0, digits)));
  return digits < name.size() && (stem.empty() || is_one_of(stem, "v x var column column_"));
}

bool join_units(const CsvRow& row, const std::vector<std::size_t>& columns, CsvRow& header) {
  if (!std::ranges::all_of(columns, [&](std::size_t column) {
        return unit_named(row.cell(column)) && !ColumnName(header.cell(column)).unit;
      })) {
    return false;
  }
  for (std::size_t column = 0; column < header.cells.size(); ++column) {
    if (const std::string_view unit = row.cell(column); !plain_words(unit).empty()) {
      const bool bracketed = unit.starts_with('(') || unit.starts_with('[');
      header.cells[column] += bracketed ? text(' ', unit) : text(" (", unit, ')');
    }
  }
  return true;
}

CsvRow aligned_with(CsvRow header, const CsvRow& first) {
  // R does not quote numbers, as a program that quotes every cell would.
  if (first.width == header.width + 1 && header.typed.starts_with('"') &&
      first.typed.starts_with("\"1\"") &&
      std::ranges::count(first.typed, '"') < 2 * std::ssize(first.cells)) {
    header.cells.emplace(header.cells.begin());
  }
  return header;
}

}  // namespace texwarp::io
