// Rows and cells of delimited text, quoted as in RFC 4180.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/base/errors.hpp"

namespace texwarp::io {

struct CsvRow {
  /// Where the row starts, from 1.
  std::size_t line = 0;
  /// As it stands in the file.
  std::string_view typed;
  /// Without the spaces around them, and without the empty cells that end the row.
  std::vector<std::string> cells;
  /// With those empty cells.
  std::size_t width = 0;
  /// Its quotes leave it open where a cell ends.
  bool stray_quote = false;

  /// Empty past the last cell.
  [[nodiscard]] std::string_view cell(std::size_t column) const {
    return column < cells.size() ? std::string_view(cells[column]) : "";
  }
  /// It starts with "#", or is the fence around a block of code in Markdown.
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

/// For a message: in quotes, and cut short if it is long.
std::string cited(std::string_view cell);

/// One line. Text that a spreadsheet would run as a formula gets an apostrophe in front.
std::string csv_line(const std::vector<std::string>& cells, char separator);

}  // namespace texwarp::io
