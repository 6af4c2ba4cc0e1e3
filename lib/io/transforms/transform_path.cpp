#include "io/transforms/transform_path.hpp"

#include <algorithm>
#include <array>

#include "io/base/errors.hpp"
#include "io/base/words.hpp"

namespace texwarp::io {
namespace {

// In the order of `Convention`.
constexpr std::array<std::string_view, 14> convention_names{
    "lps",  "ras", "index",  "itk",      "fsl",        "fsl-relative", "fsl-absolute",
    "afni", "spm", "mrtrix", "niftyreg", "freesurfer", "elastix",      "via"};

bool names_a_file(std::string_view typed) {
  std::error_code absent;
  return fs::exists(typed, absent);
}

/// Removes a prefix such as `fsl:` from `typed`, and records its convention in `file`.
void take_prefix(std::string_view& typed, TransformPath& file) {
  const std::size_t colon = typed.find(':');
  if (file.convention || colon == std::string_view::npos || typed.starts_with('[') ||
      names_a_file(typed)) {
    return;
  }
  const std::string prefix = lower_case(typed.substr(0, colon));
  const std::string_view rest = typed.substr(colon + 1);
  const auto* known = std::ranges::find(convention_names, prefix);
  if (known == convention_names.end()) {
    if (names_a_file(rest)) {
      throw UsageError(
          text("'", prefix, "' is not one of the conventions ", joined(convention_names, " ")));
    }
    return;
  }
  if (rest.empty()) {
    throw UsageError(text("'", typed, "' needs a file after the colon, in the same word"));
  }
  file.convention = static_cast<Convention>(known - convention_names.begin());
  typed = rest;
}

/// Removes the brackets and the flag of `[...,1]` from `typed`, and records the flag in `file`.
void take_brackets(std::string_view& typed, TransformPath& file) {
  if (!typed.starts_with('[') || names_a_file(typed)) {
    return;
  }
  const std::string_view inside = typed.substr(1, typed.size() - 2);
  const std::size_t comma = std::min(inside.rfind(','), inside.size());
  const std::string_view flag = comma < inside.size() ? trimmed(inside.substr(comma + 1)) : "0";
  if (!typed.ends_with(']') || (flag != "0" && flag != "1")) {
    throw UsageError(text("'", typed, "' is not [FILE,0] or [FILE,1], in one word"));
  }
  file.inverse = flag == "1";
  typed = trimmed(inside.substr(0, comma));
}

}  // namespace

std::string_view name_of(Convention convention) {
  return convention_names.at(static_cast<std::size_t>(convention));
}

TransformPath TransformPath::parse(const std::string& typed) {
  TransformPath file;
  std::string_view rest = typed;
  take_prefix(rest, file);
  take_brackets(rest, file);
  take_prefix(rest, file);
  file.path = rest;
  return file;
}

}  // namespace texwarp::io
