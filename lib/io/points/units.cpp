#include "io/points/units.hpp"

#include <algorithm>

#include "io/base/units.hpp"
#include "io/base/words.hpp"

namespace texwarp::io {
namespace {

Unit voxel_indices() { return {"voxel indices"}; }

std::optional<Unit> unit_of_word(std::string_view word) {
  if (is_one_of(word, "px pix pixel pixels vox voxel voxels ijk idx index indices")) {
    return voxel_indices();
  }
  // In a table, these words more likely mean an axis, a time of day and a part of the body.
  const auto length = is_one_of(word, "a pm foot") ? std::nullopt : millimetres_in(word);
  return length ? std::optional(Unit{std::string(word), length}) : std::nullopt;
}

}  // namespace

std::vector<std::string> plain_words(std::string_view name) {
  std::string spaced = replaced(replaced(lower_case(name), "\u00A0", " "), "\u202F", " ");
  std::ranges::replace_if(
      spaced,
      [](char c) { return std::string_view("_-./()[]{}:=#,;|\"").find(c) != std::string::npos; },
      ' ');
  const std::vector<std::string_view> parts = words(spaced);
  return {parts.begin(), parts.end()};
}

std::optional<Unit> unit_named(std::string_view name) {
  const std::vector<std::string> parts = plain_words(name);
  return parts.size() == 1 ? unit_of_word(parts[0]) : std::nullopt;
}

ColumnName::ColumnName(std::string_view name) {
  const std::vector<std::string> parts = plain_words(name);
  for (const std::string& word : parts) {
    const bool last = &word == &parts.back();
    if (is_one_of(word, "pos position coord coordinate point world") || (word == "in" && !last)) {
      continue;
    }
    // In "m_x" and "x_in" the words may well mean "moving" and "input", but "x (in)" is in inches.
    const bool only_a_name =
        (word == "m" && !last) ||
        (is_one_of(word, "in ft feet") && name.find_first_of("([") == std::string::npos);
    if (is_one_of(word, "ras lps")) {
      system = word;
    } else if (!only_a_name && unit_of_word(word)) {
      unit = unit_of_word(word);
    } else if (word.size() > 2 && is_one_of(word.substr(0, 1), "x y z") &&
               unit_of_word(word.substr(1))) {
      stem += word[0];
      unit = unit_of_word(word.substr(1));
    } else {
      stem += word;
    }
  }
  if (!unit && is_one_of(stem, "i j k row col column slice")) {
    unit = voxel_indices();
  }
}

Quantity::Quantity(std::string_view cell) : number(cell) {
  const std::size_t end = cell.find_last_of("0123456789") + 1;
  if (end > 0 && end < cell.size() && cell[end] != '-') {
    unit = unit_named(cell.substr(end));
    number = unit ? cell.substr(0, end) : cell;
  }
}

}  // namespace texwarp::io
