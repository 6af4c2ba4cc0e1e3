#include "io/points/point_table.hpp"

#include <algorithm>

#include "io/base/memory.hpp"
#include "io/base/words.hpp"
#include "io/points/coordinates.hpp"

namespace texwarp::io {
namespace {

// Slicer adds a point's status (2 is placed) and one more cell after the named ones.
constexpr std::size_t fiducial_extra_cells = 2;

/// A "#" may also start a label, in which case the row has coordinates.
bool is_only_comment(const CsvRow& row, const CsvLayout& layout) {
  return row.is_comment() && (std::ranges::count(layout.columns, 0) > 0 ||
                              (layout.separator == ' ' && row.cells[0] == "#") ||
                              std::ranges::none_of(layout.columns, [&](std::size_t column) {
                                return is_number(row.cell(column));
                              }));
}

/// Whether a row above the table, which would be skipped as a title, looks like a point.
bool may_be_point(const CsvRow& row, const CsvLayout& layout) {
  const CsvRow& header = layout.header;
  if (!header.cells.empty()) {
    return row.line + 1 == header.line && row.cells.size() == header.cells.size() &&
           !row.is_comment() && layout.is_point(row);
  }
  std::string spaced(row.typed);
  std::ranges::replace_if(spaced, [](char c) { return c == ',' || c == ';' || c == '|'; }, ' ');
  const std::vector<std::string_view> parts = words(spaced);
  return parts.size() >= layout.columns.size() && std::ranges::all_of(parts, is_number);
}

/// Returns the rows of data. Titles and comments go to `remarks`.
std::vector<CsvRow> read_rows(const std::string& content, const CsvLayout& layout,
                              Remarks& remarks) {
  const CsvRow& header = layout.header;
  std::vector<CsvRow> rows;
  CsvReader reader(content, layout.separator);
  while (std::optional<CsvRow> row = reader.next()) {
    const bool is_title = row->line < (header.cells.empty() ? layout.first_line : header.line);
    if (is_title && may_be_point(*row, layout)) {
      throw line_fault(row->line, "this looks like a point, but is ",
                       header.cells.empty() ? "parted otherwise than the rest" : "above the header",
                       "; correct it, or start it with #");
    }
    if (is_title || is_only_comment(*row, layout)) {
      remarks.take(*row);
    } else if (row->line < layout.first_line) {
      continue;
    } else if (row->stray_quote) {
      throw line_fault(row->line,
                       "a quote is never closed, or is in a cell that is not quoted; "
                       "put such a cell in quotes, and double those inside it");
    } else if (row->cells != header.cells && row->typed != header.typed) {
      rows.push_back(std::move(*row));
    } else if (layout.is_point(*row) && !row->cells[0].empty()) {
      throw line_fault(row->line, "this may be the header again or a point; name the columns");
    }
  }
  return rows;
}

/// Removes the points that 3D Slicer marks as not placed, and returns their number. The status
/// follows the named cells in a .fcsv file, and is in the column "defined" in Slicer's tables.
std::size_t remove_unplaced(std::vector<CsvRow>& rows, const CsvLayout& layout,
                            const Remarks& remarks) {
  const std::vector<std::string>& names = layout.header.cells;
  const std::size_t defined = std::ranges::find(names, "defined") - names.begin();
  const bool is_slicer_table =
      defined < names.size() && is_one_of(layout.name_of(layout.columns[0]), "l r");
  const auto has_status = [&](const CsvRow& row) {
    return remarks.fiducials && row.cells.size() == names.size() + fiducial_extra_cells;
  };
  const std::size_t removed = std::erase_if(rows, [&](const CsvRow& row) {
    return has_status(row) ? row.cells[names.size()] != "2"
                           : is_slicer_table && row.cell(defined) == "0";
  });
  for (CsvRow& row : rows) {
    row.cells.resize(has_status(row) ? names.size() : row.cells.size());
  }
  return removed;
}

/// Throws if the last row is a row of totals, which would pass for a point and bend a curve.
void refuse_sums(const CsvRow& last) {
  for (const std::string& cell : last.cells) {
    if (is_one_of(ColumnName(cell).stem, "total totals sum grandtotal")) {
      throw line_fault(last.line, cited(cell), " marks a row of sums, not a point; remove it");
    }
  }
}

/// Gives all rows one length, and returns it.
std::size_t pad_rows(std::vector<CsvRow>& rows, const CsvLayout& layout) {
  std::size_t width = std::max(layout.header.cells.size(), std::ranges::max(layout.columns) + 1);
  for (const CsvRow& row : rows) {
    if (layout.header.cells.empty() && (&row == rows.data() || !is_number(row.cells.back()))) {
      width = std::max(width, row.cells.size());
    }
    if (row.cells.size() > width) {
      throw line_fault(row.line, row.cells.size(), " cells for ", width,
                       " columns; name each column, and quote a cell that holds the separator");
    }
  }
  expect_memory(static_cast<double>(rows.size()) * static_cast<double>(width * sizeof(std::string)),
                text("a table of ", rows.size(), " rows and ", width, " columns"));
  for (CsvRow& row : rows) {
    row.cells.resize(width);
  }
  return width;
}

/// Looks for a word that suggests RAS in the coordinates' names, and in a column such as "space".
void look_for_ras(const std::vector<CsvRow>& rows, const CsvLayout& layout, Remarks& remarks) {
  const CsvRow& header = layout.header;
  remarks.look_for_ras(header.line, header.cell(layout.columns[0]));
  for (std::size_t column = 0; column < header.cells.size(); ++column) {
    if (is_one_of(ColumnName(header.cells[column]).stem,
                  "space system coordinatesystem coordsys axes")) {
      for (const CsvRow& row : rows) {
        remarks.look_for_ras(row.line, row.cell(column));
      }
    }
  }
}

PatientAxes axes_of_table(const CsvLayout& layout, const Remarks& remarks,
                          const PointOptions& options) {
  std::string letters;
  for (const std::size_t column : layout.columns) {
    letters += ColumnName(layout.header.cell(column)).stem;
  }
  const std::string system = ColumnName(layout.header.cell(layout.columns[0])).system;
  if (is_one_of(letters, "ra ras") || system == "ras") {
    return PatientAxes::ras;
  }
  if (is_one_of(letters, "lp lps") || system == "lps") {
    return PatientAxes::lps;
  }
  // Slicer's .fcsv files that name no coordinate system are older ones, which are in RAS.
  const bool is_ras = options.ras || remarks.fiducials;
  if (!remarks.axes && !is_ras && remarks.ras_hint) {
    throw line_fault(remarks.ras_hint->line, cited(remarks.ras_hint->word),
                     " suggests RAS coordinates; ",
                     "give --ras if they are, or else name their columns l, p and s");
  }
  return remarks.axes.value_or(is_ras ? PatientAxes::ras : PatientAxes::lps);
}

}  // namespace

PointTable read_point_csv(const fs::path& path, const std::string& content, int rank,
                          const PointOptions& options) try {
  const CsvLayout layout = find_layout(content, rank, options);
  Remarks remarks;
  std::vector<CsvRow> rows = read_rows(content, layout, remarks);
  const std::size_t unplaced = remove_unplaced(rows, layout, remarks);
  if (rows.size() > 1) {
    refuse_sums(rows.back());
  }
  look_for_ras(rows, layout, remarks);
  PointTable table{.axes = axes_of_table(layout, remarks, options), .unplaced = unplaced};
  const std::size_t width = pad_rows(rows, layout);
  for (std::size_t column = 0; column < width; ++column) {
    table.names.push_back(layout.name_of(column));
  }
  for (const std::size_t column : layout.columns) {
    const std::optional<Unit> unit = ColumnName(layout.header.cell(column)).unit;
    table.columns.emplace_back(column, unit.value_or(Unit{}).millimetres.value_or(1));
  }
  const auto other_unit = remarks.fiducials ? std::nullopt : remarks.other_unit;
  for (const Vector& point : read_coordinates(rows, layout, other_unit, options)) {
    table.points.push_back(as_lps(point, table.axes));
  }
  for (CsvRow& row : rows) {
    table.rows.push_back(std::move(row.cells));
  }
  // A table that is written from this one has no comments, so its header must show the axes.
  if (table.axes != axes_of_table(layout, {}, options)) {
    for (std::size_t axis = 0; axis < table.columns.size(); ++axis) {
      auto& [column, millimetres] = table.columns[axis];
      table.names[column] = std::string(1, (table.axes == PatientAxes::ras ? "ras" : "lps")[axis]);
      millimetres = 1;
    }
    table.replace_points(table.points);
  }
  return table;
} catch (const std::runtime_error& error) {
  throw FileError(path, error.what());
}

}  // namespace texwarp::io
