// Words and numbers, as they are typed on a command line or in a text file.
#pragma once

#include <array>
#include <charconv>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace texwarp::io {

std::string lower_case(std::string_view word);
std::string_view trimmed(std::string_view word);
inline bool holds(std::string_view whole, std::string_view part) {
  return whole.find(part) != std::string_view::npos;
}
/// Replaces every occurrence of `from` with `to`.
std::string replaced(std::string_view whole, std::string_view from, std::string_view to);

/// The trimmed parts between separators, empty ones included.
std::vector<std::string_view> split(std::string_view list, char separator);
/// The parts between runs of white space.
std::vector<std::string_view> words(std::string_view line);
/// Whether `word` is in `list`, which has one space between its words.
bool is_one_of(std::string_view word, std::string_view list);

/// Empty unless the whole word is a number. `nan` and `inf` are numbers.
std::optional<double> to_number(std::string_view word);
/// Empty unless the word is a whole number that a double holds exactly.
std::optional<std::int64_t> to_whole_number(std::string_view word);

/// Parses each word, giving NaN for one that is not a number.
std::vector<double> to_numbers(const std::vector<std::string_view>& parts,
                               std::optional<double> (*parse)(std::string_view) = to_number);
bool all_finite(const std::vector<double>& numbers);

/// Whether the text starts with "#", unless it is a spreadsheet's error value such as #DIV/0! or
/// #N/A.
bool starts_comment(std::string_view cells);

/// The fewest digits that read back as the same value.
template <class T>
std::string shortest_text(T value) {
  std::array<char, 32> digits{};
  // Adding zero turns -0 into 0.
  const auto written = std::to_chars(digits.data(), digits.data() + digits.size(), value + T{});
  const std::string number(digits.data(), written.ptr);
  return number == "-nan" ? "nan" : number;
}

/// Joins `word_of(item)` for all items, with `separator` between them.
template <class Items, class Word = std::identity>
std::string joined(const Items& items, std::string_view separator, Word word_of = {}) {
  std::string list;
  for (const auto& item : items) {
    list.append(std::invoke(word_of, item)).append(separator);
  }
  list.resize(list.empty() ? 0 : list.size() - separator.size());
  return list;
}

}  // namespace texwarp::io
