#include "io/base/words.hpp"

#include <algorithm>
#include <cmath>
#include <memory>

namespace texwarp::io {
namespace {
constexpr std::string_view white_space = " \t\r\n";
}  // namespace

std::string lower_case(std::string_view word) {
  std::string lower(word);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') {
      c = static_cast<char>(c - 'A' + 'a');
    }
  }
  return lower;
}

std::string_view trimmed(std::string_view word) {
  word.remove_prefix(std::min(word.find_first_not_of(white_space), word.size()));
  return word.substr(0, word.find_last_not_of(white_space) + 1);
}

std::string replaced(std::string_view whole, std::string_view from, std::string_view to) {
  std::string result;
  for (std::size_t at = 0; (at = whole.find(from)) != std::string_view::npos;) {
    result.append(whole.substr(0, at)).append(to);
    whole.remove_prefix(at + from.size());
  }
  result += whole;
  return result;
}

std::vector<std::string_view> split(std::string_view list, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t start = 0; start <= list.size();) {
    const std::size_t end = std::min(list.find(separator, start), list.size());
    parts.push_back(trimmed(list.substr(start, end - start)));
    start = end + 1;
  }
  return parts;
}

std::vector<std::string_view> words(std::string_view line) {
  std::vector<std::string_view> parts;
  for (std::size_t start = line.find_first_not_of(white_space); start < line.size();) {
    const std::size_t end = std::min(line.find_first_of(white_space, start), line.size());
    parts.push_back(line.substr(start, end - start));
    start = line.find_first_not_of(white_space, end);
  }
  return parts;
}

bool is_one_of(std::string_view word, std::string_view list) {
  for (std::size_t start = 0; start < list.size();) {
    const std::size_t end = std::min(list.find(' ', start), list.size());
    if (list.substr(start, end - start) == word) {
      return true;
    }
    start = end + 1;
  }
  return false;
}

std::optional<double> to_number(std::string_view word) {
  if (word.starts_with('+') && !word.starts_with("+-")) {
    word.remove_prefix(1);
  }
  double value = 0;
  const char* const last = std::to_address(word.end());
  const auto [end, error] = std::from_chars(std::to_address(word.begin()), last, value);
  if (error != std::errc{} || end != last) {
    return std::nullopt;
  }
  return value;
}

std::optional<std::int64_t> to_whole_number(std::string_view word) {
  const double number = to_number(word).value_or(NAN);
  if (number != std::floor(number) || std::abs(number) > 0x1p53) {
    return std::nullopt;
  }
  return static_cast<std::int64_t>(number);
}

std::vector<double> to_numbers(const std::vector<std::string_view>& parts,
                               std::optional<double> (*parse)(std::string_view)) {
  std::vector<double> numbers(parts.size());
  std::ranges::transform(parts, numbers.begin(),
                         [&](auto word) { return parse(word).value_or(NAN); });
  return numbers;
}

bool all_finite(const std::vector<double>& numbers) {
  return std::ranges::all_of(numbers, [](double x) { return std::isfinite(x); });
}

bool starts_comment(std::string_view cells) {
  if (!cells.starts_with('#')) {
    return false;
  }
  const std::string_view word = cells.substr(1, cells.find_first_of(" \t,;", 1) - 1);
  const bool shouts = (word.ends_with('!') || word.ends_with('?')) &&
                      word.find_first_of("abcdefghijklmnopqrstuvwxyz") == std::string_view::npos;
  return !shouts && word != "N/A" && word != "N/D" && word != "NV";
}

}  // namespace texwarp::io
