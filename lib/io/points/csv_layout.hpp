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
  /// Of x, y and z.
  std::vector<std::size_t> columns;

  /// Whether the row has a number for each coordinate.
  [[nodiscard]] bool is_point(const CsvRow& row) const;
  /// The header's, or one that is made up.
  [[nodiscard]] std::string name_of(std::size_t column) const;
};

/// Throws a `Flaw` that names the line, unless exactly one reading fits.
CsvLayout find_layout(std::string_view content, int rank, const PointOptions& options);

// The forms that programs give to a row of names.

/// Without the "#" of NumPy or the "# columns =" of 3D Slicer.
CsvRow as_header(CsvRow row, char separator);

struct NamedColumns {
  /// One for each axis, or none at all.
  std::vector<std::size_t> columns;
  /// The name of one of them that a later column has too.
  std::string repeated;
};

/// The columns that are named as `wanted` or, if that is empty, as coordinates.
NamedColumns named_columns(const CsvRow& header, int rank, const std::vector<std::string>& wanted);

/// Such as "0" from pandas, "V1" from R, or "Var1" from MATLAB.
bool is_placeholder(std::string_view name);

/// Adds a row such as "-,mm,mm,mm" to the names above it, if it has a unit in each of `columns`.
bool join_units(const CsvRow& row, const std::vector<std::size_t>& columns, CsvRow& header);

/// Adds the name that R's write.table leaves out above its row names, "1", "2" and so on.
CsvRow aligned_with(CsvRow header, const CsvRow& first);

}  // namespace texwarp::io
