// Where the coordinates are in a CSV file: its separator, its header and its columns.
#pragma once

#include "io/points/csv.hpp"
#include "io/points/point_table.hpp"

namespace texwarp::io {

struct CsvLayout {
  char separator = ',';
  /// Has no cells if the file has no header.
  CsvRow header;
  /// Rows of points start here or later.
  std::size_t first_line = 1;
  /// The columns of x, y and z, counted from 0.
  std::vector<std::size_t> columns;

  /// Whether the row has a number for each coordinate.
  [[nodiscard]] bool is_point(const CsvRow& row) const;
  /// The column's name in the header, or else "x", "y", "z" or "columnN".
  [[nodiscard]] std::string name_of(std::size_t column) const;
};

/// Infers the layout. Throws a `Flaw`, with the line if possible, if none fits or it is ambiguous.
CsvLayout find_layout(std::string_view content, int rank, const PointOptions& options);

// Header rows, as various programs write them.

/// The row as column names, without the "#" of NumPy or the "# columns =" of 3D Slicer.
CsvRow as_header(CsvRow row, char separator);

struct NamedColumns {
  /// One for each axis, or none at all.
  std::vector<std::size_t> columns;
  /// The name of one of these columns, if a later column has the same name; else empty.
  std::string repeated;
};

/// The columns that are named as `wanted` or, if that is empty, as coordinates.
NamedColumns named_columns(const CsvRow& header, int rank, const std::vector<std::string>& wanted);

/// Whether a column's name is generated, such as "0" by pandas, "V1" by R, or "Var1" by MATLAB.
bool is_placeholder(std::string_view name);

/// If `row` has a unit in each of `columns`, as in "-,mm,mm,mm", appends its units to the names in
/// `header` and returns true.
bool join_units(const CsvRow& row, const std::vector<std::size_t>& columns, CsvRow& header);

/// R's write.table leaves out the header cell above its row names ("1", "2", ...). If the `first`
/// row of data shows that, this inserts an empty cell.
CsvRow aligned_with(CsvRow header, const CsvRow& first);

}  // namespace texwarp::io
