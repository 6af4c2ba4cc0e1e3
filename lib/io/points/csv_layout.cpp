// Infers a table's layout. It splits the first rows with each possible separator, and looks for a
// header that names the coordinates. Failing that, it looks for the first row of numbers.
#include "io/points/csv_layout.hpp"

#include <algorithm>
#include <utility>

#include "io/base/words.hpp"

namespace texwarp::io {
namespace {

// In the order in which they are tried. The comma comes late because it may be a decimal mark, and
// the space last because titles contain spaces.
constexpr std::string_view separators = ";\t|, ";
// Only this many rows are searched, so trying a wrong separator costs little in a long file.
constexpr std::size_t most_rows_before_points = 200;

using Columns = std::vector<std::size_t>;

/// The first rows of a file, as one separator splits them.
struct Sheet {
  char separator;
  std::vector<CsvRow> rows;

  Sheet(std::string_view content, char between) : separator(between) {
    CsvReader reader(content, separator);
    for (std::optional<CsvRow> row;
         rows.size() < most_rows_before_points && (row = reader.next());) {
      rows.push_back(std::move(*row));
    }
  }

  /// The first row after `line` that is not a comment; a row without cells if there is none.
  [[nodiscard]] CsvRow below(std::size_t line) const {
    const auto found = std::ranges::find_if(
        rows, [&](const CsvRow& row) { return row.line > line && !row.is_comment(); });
    return found == rows.end() ? CsvRow{} : *found;
  }
};

Columns numbers_in(const CsvRow& row) {
  Columns columns;
  for (std::size_t column = 0; column < row.cells.size(); ++column) {
    if (is_number(row.cells[column])) {
      columns.push_back(column);
    }
  }
  return columns;
}

/// The layout if `row` is a header that names the coordinates; else empty. Columns that the user
/// has `chosen` by number override the named ones.
std::optional<CsvLayout> by_header(const CsvRow& row, const Sheet& sheet,
                                   const std::vector<Sheet>& sheets, int rank,
                                   const Columns& chosen, const std::vector<std::string>& wanted) {
  const CsvRow header = as_header(row, sheet.separator);
  if (named_columns(header, rank, wanted).columns.empty()) {
    return std::nullopt;
  }
  const CsvRow below = sheet.below(row.line);
  CsvLayout layout{sheet.separator, aligned_with(header, below), row.line + 1};
  const NamedColumns named = named_columns(layout.header, rank, wanted);
  if (chosen.empty() && !named.repeated.empty()) {
    throw line_fault(row.line, "several columns could be ", named.repeated,
                     "; choose by number with --columns");
  }
  layout.columns = chosen.empty() ? named.columns : chosen;
  if (join_units(below, layout.columns, layout.header)) {
    layout.first_line = below.line + 1;
  } else if (row.is_comment()) {
    // NumPy writes its header comment verbatim, so the numbers may have another separator.
    const auto fitting = std::ranges::find_if(
        sheets, [&](const Sheet& other) { return layout.is_point(other.below(row.line)); });
    const bool is_prose = sheet.separator == ' ' && std::ranges::is_sorted(layout.columns);
    if (fitting != sheets.end()) {
      layout.separator = layout.is_point(below) && !is_prose ? sheet.separator : fitting->separator;
    } else if (is_prose || !named_columns(below, rank, wanted).columns.empty()) {
      return std::nullopt;
    }
  }
  return layout;
}

/// Whether a first row of numbers is the header that pandas gives to columns without names.
bool is_numbering(const CsvRow& row, const CsvRow& below, const PointOptions& options) {
  if (options.first_row) {
    return options.first_row == FirstRow::names;
  }
  const Columns numbers = numbers_in(row);
  const auto counts_from = [&](std::size_t next) {
    return std::ranges::all_of(numbers,
                               [&](std::size_t c) { return row.cells[c] == text(next++); });
  };
  // pandas leaves the index column without a name.
  if (row.cells[0].empty() && is_number(below.cell(0)) && (counts_from(0) || counts_from(1))) {
    return true;
  }
  if (counts_from(0) && !below.cells.empty()) {
    throw line_fault(row.line, cited(trimmed(row.typed)),
                     " may be a header, as pandas writes it, or a point; give --first-row names "
                     "or --first-row point");
  }
  return false;
}

/// The layout of a table whose header, if any, does not name the coordinates. `first` is its first
/// row of numbers, and `above` is the row before that.
CsvLayout from_first_point(CsvRow above, CsvRow first, const Sheet& sheet, int rank,
                           const Columns& chosen, const PointOptions& options) {
  const Columns filled = chosen.empty() ? numbers_in(first) : chosen;
  if (std::ranges::any_of(filled, [&](std::size_t c) { return is_number(above.cell(c)); })) {
    throw line_fault(above.line, cited(trimmed(above.typed)),
                     " is neither a header nor a point with ", rank, " numbers");
  }
  above = aligned_with(above, first);
  if (above.cells.size() <= std::ranges::max(filled)) {
    const CsvRow below = sheet.below(first.line);
    above = is_numbering(first, below, options) ? std::exchange(first, below) : CsvRow{};
  }
  CsvLayout layout{sheet.separator, above, above.cells.empty() ? first.line : above.line + 1,
                   chosen.empty() ? numbers_in(first) : chosen};
  if (chosen.empty() && !above.cells.empty()) {
    // A first column whose name is not a placeholder holds row numbers.
    std::erase_if(layout.columns,
                  [&](std::size_t c) { return c == 0 && !is_placeholder(above.cell(0)); });
    if (std::ssize(layout.columns) != rank ||
        !std::ranges::all_of(layout.columns,
                             [&](std::size_t c) { return is_placeholder(above.cell(c)); })) {
      throw line_fault(above.line, "no columns are named ",
                       rank == max_rank ? "x, y and z" : "x and y",
                       "; say with --columns which hold millimetres");
    }
  }
  if (std::ssize(layout.columns) > rank) {
    throw line_fault(first.line, layout.columns.size(),
                     " numbers and no header; say with --columns which ", rank,
                     " are the coordinates");
  }
  return layout;
}

/// The points start at the first row that has enough numbers.
std::optional<CsvLayout> by_numbers(const Sheet& sheet, int rank, const Columns& chosen,
                                    const PointOptions& options) {
  CsvRow above;
  for (const CsvRow& row : sheet.rows) {
    // "1,5 200,5" is two numbers with decimal commas, not three with thousands.
    const std::vector<std::string_view> spaced = words(row.typed);
    if (sheet.separator == ',' && std::ssize(spaced) >= rank &&
        std::ranges::all_of(spaced, [](auto w) { return is_number(w) && !w.ends_with(','); })) {
      break;
    }
    if (row.cells[0].starts_with("# ") || (row.cells[0] == "#" && sheet.separator == ' ')) {
      continue;
    }
    if (std::ssize(numbers_in(row)) >= rank && CsvLayout{.columns = chosen}.is_point(row)) {
      return from_first_point(above, row, sheet, rank, chosen, options);
    }
    above = row;
  }
  return std::nullopt;
}

/// The columns that --columns gave by number, counted from 0; empty if it gave names or nothing.
Columns numbered_columns(const PointOptions& options) {
  Columns columns;
  for (const std::string& word : options.columns) {
    const Index number = to_whole_number(word).value_or(0);
    if (number < 1 || number > 1'000'000) {
      return {};
    }
    columns.push_back(number - 1);
  }
  return columns;
}

}  // namespace

bool CsvLayout::is_point(const CsvRow& row) const {
  return std::ranges::all_of(columns, [&](std::size_t c) { return is_number(row.cell(c)); });
}

std::string CsvLayout::name_of(std::size_t column) const {
  if (column < header.cells.size()) {
    return header.cells[column];
  }
  const auto axis = std::ranges::find(columns, column);
  return axis == columns.end() ? text("column", column + 1) : text("xyz"[axis - columns.begin()]);
}

CsvLayout find_layout(std::string_view content, int rank, const PointOptions& options) {
  const Columns chosen = numbered_columns(options);
  const auto wanted = chosen.empty() ? options.columns : std::vector<std::string>{};
  std::vector<Sheet> sheets;
  for (const char separator : separators) {
    sheets.emplace_back(content, separator);
  }
  for (const Sheet& sheet : sheets) {
    for (const CsvRow& row : sheet.rows) {
      if (auto layout = by_header(row, sheet, sheets, rank, chosen, wanted)) {
        return *layout;
      }
    }
  }
  if (!wanted.empty()) {
    throw Flaw("no line has all the names that --columns gives");
  }
  for (const Sheet& sheet : sheets) {
    if (auto layout = by_numbers(sheet, rank, chosen, options)) {
      return *layout;
    }
  }
  throw Flaw(chosen.empty()
                 ? text("no line is a header that names x, y", rank == max_rank ? ", z" : "",
                        ", or a point with ", rank, " numbers")
                 : "no line has numbers in all the columns that --columns gives");
}

}  // namespace texwarp::io
