#include "io/points/coordinates.hpp"

#include <algorithm>
#include <cmath>

#include "io/base/words.hpp"

namespace texwarp::io {
namespace {

struct Notation {
  DecimalMark mark;
  /// Whether the other mark is known to separate thousands, and so is not a typo.
  bool groups_thousands;
};

/// Takes the decimal mark from `mark`, or else from the first cell that is unambiguous ("1,234" is
/// not). Failing that, it is a comma if semicolons separate the cells, and otherwise a point.
Notation notation_of(const std::vector<CsvRow>& rows, const CsvLayout& layout,
                     std::optional<DecimalMark> mark) {
  bool groups_thousands = mark.has_value();
  for (const CsvRow& row : rows) {
    for (const std::size_t column : layout.columns) {
      const std::string& cell = row.cells[column];
      mark = mark ? mark : mark_shown_by(cell);
      groups_thousands = groups_thousands || std::max(cell.find(','), cell.find('.')) < cell.size();
    }
  }
  return {mark.value_or(layout.separator == ';' ? DecimalMark::comma : DecimalMark::point),
          groups_thousands};
}

double number_in(const CsvRow& row, std::size_t column, const CsvLayout& layout,
                 const Notation& notation) {
  const DecimalMark mark = notation.mark;
  const std::string& cell = row.cells[column];
  const auto fault = [&](const auto&... cause) {
    return line_fault(row.line, layout.name_of(column), " is ", cause...);
  };
  const std::optional<double> value = cell_number(cell, mark);
  const char other = mark == DecimalMark::point ? ',' : '.';
  if (cell.empty()) {
    throw fault("missing");
  }
  if (!value && is_number(cell)) {
    throw fault(cited(cell), ", but the decimal mark is '", static_cast<char>(mark), "'");
  }
  if (!value) {
    throw fault(cited(cell), ", which is not a finite number");
  }
  if (!notation.groups_thousands && cell.find(other) != std::string::npos && !mark_shown_by(cell)) {
    throw fault(cited(cell), ", where '", other,
                "' may mark decimals or thousands; give --decimal point or --decimal comma");
  }
  return *value;
}

/// The millimetres in a unit. Voxel indices are refused unless the options allow them, because no
/// file says whether they count from 0 or 1, or along the axes of which image.
double millimetres_per(const Unit& unit, std::size_t line, std::string_view typed,
                       const PointOptions& options) {
  if (!unit.millimetres && (!options.indices_are_coordinates || options.columns.empty())) {
    throw line_fault(line, cited(typed), " is a voxel index, but points are in millimetres; ",
                     options.indices_are_coordinates
                         ? "in this image the two agree if indices count from 0, so name the "
                           "columns of x and y with --columns"
                         : "convert them, and name the columns x, y and z");
  }
  return unit.millimetres.value_or(1);
}

/// Finds a unit other than millimetres in a column called "unit" or, if there is no header, in a
/// column right after a coordinate.
std::optional<UnitMention> other_unit_in(const std::vector<CsvRow>& rows, const CsvLayout& layout) {
  for (std::size_t column = 0; !rows.empty() && column < rows[0].cells.size(); ++column) {
    const bool holds_units = layout.header.cells.empty()
                                 ? std::ranges::count(layout.columns, column - 1) > 0
                                 : is_one_of(ColumnName(layout.name_of(column)).stem, "unit units");
    for (std::size_t i = 0; holds_units && i < rows.size(); ++i) {
      // Without a header, a cell with capitals, such as "CM" or "M", is a label and not a unit.
      const std::string& cell = rows[i].cells[column];
      const std::optional<Unit> unit = unit_named(cell);
      if (unit && unit->millimetres != 1 &&
          (!layout.header.cells.empty() || lower_case(cell) == cell)) {
        return UnitMention{rows[i].line, *unit};
      }
    }
  }
  return std::nullopt;
}

}  // namespace

std::vector<Vector> read_coordinates(std::vector<CsvRow>& rows, const CsvLayout& layout,
                                     std::optional<UnitMention> other_unit,
                                     const PointOptions& options) {
  const Notation notation = notation_of(rows, layout, options.decimal);
  other_unit = other_unit ? other_unit : other_unit_in(rows, layout);
  std::vector<std::optional<Unit>> column_units;
  column_units.reserve(layout.columns.size());
  for (const std::size_t column : layout.columns) {
    column_units.push_back(ColumnName(layout.header.cell(column)).unit);
  }
  std::optional<std::string> without_unit;
  std::vector<Vector> points;
  for (CsvRow& row : rows) {
    Vector& point = points.emplace_back();
    for (std::size_t axis = 0; axis < layout.columns.size(); ++axis) {
      const std::size_t column = layout.columns[axis];
      std::string& cell = row.cells[column];
      const double number = number_in(row, column, layout, notation);
      const std::optional<Unit> own = Quantity(cell).unit;
      const std::optional<Unit>& named = column_units[axis];
      if (own && named && own != named) {
        throw line_fault(row.line, layout.name_of(column), " is ", cited(cell),
                         ", in another unit than its column's; give one of the two");
      }
      point[axis] = number;
      if (const std::optional<Unit>& unit = named ? named : own) {
        const std::size_t line = named ? layout.header.line : row.line;
        const double scale =
            millimetres_per(*unit, line, named ? layout.header.cell(column) : cell, options);
        point[axis] *= scale;
        other_unit = other_unit || scale == 1 ? other_unit : UnitMention{line, *unit};
      } else if (!without_unit) {
        without_unit = text("line ", row.line, ": ", layout.name_of(column));
      }
      if (!std::isfinite(point[axis])) {
        throw line_fault(row.line, layout.name_of(column), " is ", cited(cell), ", too far away");
      }
      if (to_number(cell) != number) {
        cell = shortest_text(named ? number : point[axis]);
      }
    }
  }
  if (without_unit && other_unit) {
    throw Flaw(*without_unit, " has no unit, but line ", other_unit->line, " speaks of ",
               other_unit->unit.name,
               "; give each coordinate its unit in a header, as in 'x (mm)'");
  }
  return points;
}

}  // namespace texwarp::io
