#include "io/points/csv.hpp"

#include <csv.h>

#include <algorithm>
#include <memory>

#include "io/base/words.hpp"
#include "io/points/decimals.hpp"

namespace texwarp::io {
namespace {

enum class Quotes { enclose_cells, are_text };

/// What libcsv's callbacks collect.
struct Splitting {
  char separator;
  std::vector<std::string> cells;
  bool ended = false;

  static void take_cell(void* cell, std::size_t size, void* self) {
    auto& splitting = *static_cast<Splitting*>(self);
    if (cell != nullptr) {
      splitting.cells.emplace_back(static_cast<const char*>(cell), size);
    } else if (splitting.separator != ' ') {
      splitting.cells.emplace_back();
    }
  }
  static void end_row(int /*character*/, void* self) {
    static_cast<Splitting*>(self)->ended = true;
  }
};

/// Splits the first row of `content`; empty if its quotes are malformed. libcsv is fed one line at
/// a time, since it does not report the offset at which a row ends.
std::optional<CsvRow> split_row(std::string_view content, char separator, Quotes quotes) {
  csv_parser parser{};
  csv_init(&parser, CSV_STRICT | CSV_REPALL_NL | CSV_EMPTY_IS_NULL);
  const std::unique_ptr<csv_parser, void (*)(csv_parser*)> owner(&parser, csv_free);
  csv_set_delim(&parser, separator);
  csv_set_quote(&parser, quotes == Quotes::enclose_cells ? '"' : '\0');
  Splitting splitting{separator};
  for (std::size_t length = 0; length < content.size();) {
    std::string line(content.substr(length, content.find('\n', length) + 1 - length));
    length += line.size();
    if (separator == ' ') {
      std::ranges::replace(line, '\t', ' ');
    }
    // The buffer grows by this much, so a long cell takes linear time.
    csv_set_blk_size(&parser, length);
    if (csv_parse(&parser, line.data(), line.size(), Splitting::take_cell, Splitting::end_row,
                  &splitting) < line.size()) {
      if (csv_error(&parser) != CSV_EPARSE) {
        throw std::bad_alloc();
      }
      break;
    }
    if (splitting.ended) {
      return CsvRow{.typed = content.substr(0, length), .cells = std::move(splitting.cells)};
    }
  }
  return std::nullopt;
}

/// Whether the cell may have been meant as a quoted one. In `5" nail` and `"A" point` the quotes
/// can only be text.
bool may_be_quoted(const std::string& cell) {
  return cell.starts_with('"') && (cell.ends_with('"') || std::ranges::count(cell, '"') % 2 == 1);
}

bool looks_like_formula(std::string_view cell) {
  cell = trimmed(cell);
  if (cell.starts_with('+') || cell.starts_with('-')) {
    return cell.size() > 1 && !to_number(cell) && !is_number(cell);
  }
  return cell.size() > 1 && (cell.starts_with('=') || cell.starts_with('@'));
}

}  // namespace

bool CsvRow::is_comment() const { return starts_comment(cell(0)) || cell(0).starts_with("```"); }

std::optional<CsvRow> CsvReader::next() {
  while (!rest_.empty()) {
    std::optional<CsvRow> row = split_row(rest_, separator_, Quotes::enclose_cells);
    if (!row) {
      row = split_row(rest_, separator_, Quotes::are_text);
      row->stray_quote = std::ranges::any_of(row->cells, may_be_quoted);
    }
    rest_.remove_prefix(row->typed.size());
    row->line = line_;
    line_ += std::ranges::count(row->typed, '\n');
    row->width = row->cells.size();
    while (!row->cells.empty() && row->cells.back().empty()) {
      row->cells.pop_back();
    }
    if (!row->cells.empty()) {
      return row;
    }
  }
  return std::nullopt;
}

std::string cited(std::string_view cell) {
  constexpr std::size_t longest = 60;
  return text('\'', cell.substr(0, longest), cell.size() > longest ? "...'" : "'");
}

std::string csv_line(const std::vector<std::string>& cells, char separator) {
  std::string line;
  for (const std::string& typed : cells) {
    const std::string cell = looks_like_formula(typed) ? '\'' + typed : typed;
    // A spreadsheet may split at any of these, whichever the file uses.
    const bool quoted =
        cell.find_first_of(",;\t\"\r\n") != std::string::npos || trimmed(cell) != cell;
    line += quoted ? '"' + replaced(cell, "\"", "\"\"") + '"' : cell;
    line += separator;
  }
  line.back() = '\n';
  return line;
}

}  // namespace texwarp::io
