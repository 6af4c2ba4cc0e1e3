// Rows and cells of delimited text, quoted as in RFC 4180.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/base/errors.hpp"

namespace texwarp::io {

struct CsvRow {
  /// The line on which the row starts, counted from 1.
  std::size_t line = 0;
  /// The row's text as it stands in the file.
  std::string_view typed;
  /// Without the spaces around them, and without the empty cells that end the row.
  std::vector<std::string> cells;
  /// The number of cells, including the empty ones at the end.
  std::size_t width = 0;
  /// Set if the row's quotes are malformed, so that it is unclear where a cell ends.
  bool stray_quote = false;

  /// Empty past the last cell.
  [[nodiscard]] std::string_view cell(std::size_t column) const {
    return column < cells.size() ? std::string_view(cells[column]) : "";
  }
  /// Whether the row starts with "#", or is a Markdown code fence.
  [[nodiscard]] bool is_comment() const;
};

class CsvReader {
 public:
  /// Borrows `content`, whose lines all end in a line feed. A space as the separator stands for
  /// any run of spaces and tabs.
  CsvReader(std::string_view content, char separator) : rest_(content), separator_(separator) {}

  /// The next row that is not blank.
  std::optional<CsvRow> next();

 private:
  std::string_view rest_;
  char separator_;
  std::size_t line_ = 1;
};

/// Quotes a cell for an error message, and shortens it if it is long.
std::string cited(std::string_view cell);

/// Formats one row. Text that a spreadsheet would run as a formula gets an apostrophe in front.
std::string csv_line(const std::vector<std::string>& cells, char separator);

}  // namespace texwarp::io
