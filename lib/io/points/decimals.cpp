#include "io/points/decimals.hpp"

#include <algorithm>
#include <cmath>

#include "io/base/words.hpp"
#include "io/points/units.hpp"

namespace texwarp::io {
namespace {

/// Normalises a cell: removes its unit, makes any minus sign ASCII, and replaces the apostrophes
/// and Unicode spaces that group digits with plain spaces.
std::string in_ascii(std::string_view cell) {
  // Two ways to stop a spreadsheet from reformatting a cell: ="1.5" and '1.5.
  if (cell.size() > 3 && cell.starts_with("=\"") && cell.ends_with('"')) {
    cell = cell.substr(2, cell.size() - 3);
  } else if (cell.starts_with('\'')) {
    cell.remove_prefix(1);
  }
  constexpr std::array<std::pair<std::string_view, std::string_view>, 7> signs{{{"\u2212", "-"},
                                                                                {"\u2013", "-"},
                                                                                {"\u00A0", " "},
                                                                                {"\u202F", " "},
                                                                                {"\u2009", " "},
                                                                                {"\u2019", " "},
                                                                                {"'", " "}}};
  std::string ascii(Quantity(cell).number);
  for (const auto& [sign, plain] : signs) {
    if (ascii.find(sign) != std::string::npos) {
      ascii = replaced(ascii, sign, plain);
    }
  }
  return std::string(trimmed(ascii));
}

bool is_digits(std::string_view word) {
  return !word.empty() && word.find_first_not_of("0123456789") == std::string_view::npos;
}

/// 1 to 3 digits that do not start with 0, then groups of 3.
bool is_grouped(std::string_view whole, char separator) {
  const std::vector<std::string_view> groups = split(whole, separator);
  return std::ranges::all_of(groups, is_digits) && groups[0].size() <= 3 && groups[0][0] != '0' &&
         std::all_of(groups.begin() + 1, groups.end(),
                     [](std::string_view group) { return group.size() == 3; });
}

}  // namespace

std::optional<double> cell_number(std::string_view cell, DecimalMark mark) {
  std::string number = in_ascii(cell);
  if (mark == DecimalMark::comma) {
    for (char& c : number) {
      if (c == ',' || c == '.') {
        c = c == ',' ? '.' : ',';
      }
    }
  }
  if (const std::size_t gap = number.find_first_of(", "); gap != std::string::npos) {
    const char separator = number[gap];
    const std::size_t first = number.find_first_not_of("+-");
    const std::size_t point = std::min(number.find('.'), number.size());
    if (number.rfind(separator) > point ||
        !is_grouped(std::string_view(number).substr(first, point - first), separator)) {
      return std::nullopt;
    }
    std::erase(number, separator);
  }
  const std::optional<double> value = to_number(number);
  return value && std::isfinite(*value) ? value : std::nullopt;
}

bool is_number(std::string_view cell) {
  return cell_number(cell, DecimalMark::point) || cell_number(cell, DecimalMark::comma);
}

std::optional<DecimalMark> mark_shown_by(std::string_view cell) {
  const bool with_point = cell_number(cell, DecimalMark::point).has_value();
  if (with_point == cell_number(cell, DecimalMark::comma).has_value()) {
    return std::nullopt;
  }
  return with_point ? DecimalMark::point : DecimalMark::comma;
}

}  // namespace texwarp::io
