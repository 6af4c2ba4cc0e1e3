// Numbers in cells, written with a decimal point or a decimal comma.
#pragma once

#include <array>
#include <charconv>
#include <optional>
#include <string>
#include <string_view>

namespace texwarp::cli {

enum class DecimalMark : char { point = '.', comma = ',' };

/// Empty unless the cell is a finite number. It may have a typographic minus, and thousands set
/// apart by spaces, apostrophes or the other mark.
std::optional<double> cell_number(std::string_view cell, DecimalMark mark);

/// Under either mark.
bool is_number(std::string_view cell);

/// The mark, if the cell is a number under only one: "1,5" is, but "15" and "1,234" are not.
std::optional<DecimalMark> mark_shown_by(std::string_view cell);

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

}  // namespace texwarp::cli
