// Words and numbers, as they are typed on a command line or in a text file.
#pragma once

#include <array>
#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace texwarp::io {

std::string lower_case(std::string_view word);
std::string_view trimmed(std::string_view word);
/// With `to` for each `from`.
std::string replaced(std::string_view whole, std::string_view from, std::string_view to);

/// The trimmed parts between separators, empty ones included.
std::vector<std::string_view> split(std::string_view list, char separator);
/// The parts between runs of white space.
std::vector<std::string_view> words(std::string_view line);
/// Whether `word` is in `list`, which has one space between its words.
bool is_one_of(std::string_view word, std::string_view list);

/// Empty unless the whole word is a number. `nan` and `inf` are numbers.
std::optional<double> to_number(std::string_view word);

/// NaN for a word that is no number.
std::vector<double> to_numbers(const std::vector<std::string_view>& parts,
                               std::optional<double> (*parse)(std::string_view) = to_number);
bool all_finite(const std::vector<double>& numbers);

/// Whether the text starts with "#", and not as a spreadsheet's #DIV/0! or #N/A does.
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

}  // namespace texwarp::io
