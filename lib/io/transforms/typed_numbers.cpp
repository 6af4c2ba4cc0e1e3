#include "io/transforms/typed_numbers.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <numeric>

#include "io/base/errors.hpp"
#include "io/base/words.hpp"
#include "io/files/text_file.hpp"

namespace texwarp::io {
namespace {

/// The line without its comment, and without square brackets, quotes and backticks.
std::string bare(std::string_view line) {
  const std::size_t mark = std::min(line.find('#'), line.size());
  std::string kept(starts_comment(line.substr(mark)) ? line.substr(0, mark) : line);
  std::erase_if(kept, [](char c) { return c == '[' || c == ']' || c == '"' || c == '`'; });
  return std::string(trimmed(kept));
}

// Replaces the separators between numbers with spaces. A comma is a decimal mark if something else
// separates the numbers: it is one in "0,5 1,5", but not in "0, 1" or "0,1".
std::string with_spaces_between(std::string line) {
  line.erase(line.find_last_not_of(",; \t") + 1);
  const bool parted = line.find(';') != std::string::npos || words(line).size() > 1;
  const bool decimal = parted && line.find(", ") == std::string::npos &&
                       line.find(" ,") == std::string::npos && line.find('.') == std::string::npos;
  std::ranges::replace(line, ',', decimal ? '.' : ' ');
  std::ranges::replace(line, ';', ' ');
  return line;
}

/// Drops the row of column labels 0, 1, 2, ... that pandas writes above a square matrix.
void drop_labels(NumberRows& rows) {
  std::vector<double> labels(rows[0].size());
  std::iota(labels.begin(), labels.end(), 0);
  if (rows.size() == labels.size() + 1 && rows[0] == labels) {
    rows.erase(rows.begin());
  }
}

}  // namespace

std::string read_typed_text(const fs::path& path) {
  // A no-break space and a typeset minus sign, in UTF-8.
  return replaced(replaced(read_text_file(path).content, "\xc2\xa0", " "), "\xe2\x88\x92", "-");
}

std::optional<double> to_typed_number(std::string_view word) {
  if (word.find("0x") > 1) {
    return to_number(word);
  }
  const std::string whole(word);
  char* end = nullptr;
  const double value = std::strtod(whole.c_str(), &end);
  return *end == '\0' ? std::optional(value) : std::nullopt;
}

NumberRows parse_number_rows(const fs::path& path, std::string_view content) {
  NumberRows rows;
  int line_number = 0;
  for (const std::string_view line : split(content, '\n')) {
    ++line_number;
    const std::string spaced = with_spaces_between(bare(line));
    const std::vector<std::string_view> entries = words(spaced);
    const auto is_number = [](std::string_view word) { return to_typed_number(word).has_value(); };
    // Skip titles above the matrix. A title is mostly words, unlike a row of numbers with one typo.
    if (entries.empty() || (rows.empty() && !is_number(entries[0]) &&
                            2 * std::ranges::count_if(entries, is_number) <= std::ssize(entries))) {
      continue;
    }
    std::vector<double>& row = rows.emplace_back();
    for (const std::string_view word : entries) {
      if (!std::isfinite(row.emplace_back(to_typed_number(word).value_or(NAN)))) {
        throw FileError(path, "line ", line_number, ": '", word.substr(0, 40),
                        "' is not a finite number");
      }
    }
    if (row.size() != rows[0].size()) {
      throw FileError(path, "line ", line_number, " has ", row.size(),
                      " numbers, but the first row has ", rows[0].size());
    }
  }
  if (rows.empty()) {
    throw FileError(path, "holds no matrix");
  }
  drop_labels(rows);
  return rows;
}

}  // namespace texwarp::io
