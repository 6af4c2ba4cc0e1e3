#include "io/points/remarks.hpp"

#include <algorithm>

#include "io/base/words.hpp"

namespace texwarp::io {
namespace {

using Sentence = std::vector<std::string>;

/// The unit other than millimetres that a title or comment gives, if any. "Units: cm" and "in
/// voxels" give one; "180 cm", "voxel size", "Rater: CM" and "Sex: m" do not.
std::optional<Unit> unit_mentioned(const Sentence& said, std::string_view typed) {
  const auto in_brackets = [&](const std::string& word) {
    return holds(typed, '(' + word + ')') || holds(typed, '[' + word + ']');
  };
  const bool lone_symbols = holds(typed, "cm") || holds(typed, "um") || holds(typed, "px");
  std::optional<Unit> mentioned;
  for (std::size_t i = 0; i < said.size(); ++i) {
    const std::string& word = said[i];
    const std::string_view before = i > 0 ? std::string_view(said[i - 1]) : "";
    const std::string_view after = i + 1 < said.size() ? std::string_view(said[i + 1]) : "";
    const std::optional<Unit> unit = unit_named(word);
    if (!unit || to_number(before) || is_one_of(after, "size spacing width height depth") ||
        is_one_of(word, "index idx") || (word == "in" && !after.empty())) {
      continue;
    }
    if (unit->millimetres == 1) {
      return std::nullopt;
    }
    // A patient may lie "feet first".
    if ((word.size() > 2 && word != "feet") || is_one_of(before, "unit units in") ||
        (is_one_of(word, "m in ft feet") ? in_brackets(word) : lone_symbols)) {
      mentioned = unit;
    }
  }
  return mentioned;
}

}  // namespace

void Remarks::take(const CsvRow& row) {
  Sentence said = plain_words(row.typed);
  if (said.size() > 1 && said[0] == "coordinate" && said[1] == "system") {
    said.erase(said.begin());
    said[0] = "coordinatesystem";
  }
  const auto has = [&](std::string_view word) { return std::ranges::count(said, word) > 0; };
  if ((has("markups") && has("fiducial") && has("version")) ||
      (has("columns") && has("sel") && has("vis"))) {
    fiducials = true;
  }
  if (said.size() > 1 && said[0] == "coordinatesystem") {
    const bool ras = is_one_of(said[1], "ras 0");
    if (ras || is_one_of(said[1], "lps 1")) {
      const PatientAxes named = ras ? PatientAxes::ras : PatientAxes::lps;
      if (axes.value_or(named) != named) {
        throw line_fault(row.line, "the coordinate system changes; keep each in a file of its own");
      }
      axes = named;
    } else if (row.is_comment() || said[1] == "ijk") {
      throw line_fault(row.line, "the coordinate system ", cited(said[1]), " is not LPS or RAS");
    }
  }
  if (const std::optional<Unit> unit = unit_mentioned(said, row.typed); unit && !other_unit) {
    other_unit = {row.line, *unit};
  }
  look_for_ras(row.line, row.typed);
}

void Remarks::look_for_ras(std::size_t line, std::string_view typed) {
  const Sentence said = plain_words(typed);
  // A template's space is RAS by custom only, so it is no hint beside the word LPS.
  const bool says_lps = std::ranges::count(said, "lps") > 0;
  for (const std::string& word : said) {
    const bool is_template = word.starts_with("mni") || word == "talairach";
    if (!ras_hint && (word == "ras" || (is_template && !says_lps))) {
      ras_hint = {line, word};
    }
  }
}

}  // namespace texwarp::io
