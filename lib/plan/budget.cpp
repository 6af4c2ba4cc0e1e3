#include "plan/budget.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <cstdlib>

#include "core/fail.hpp"

namespace texwarp::detail {
namespace {

/// Parses a size such as 500kB, 2M or 1GiB, ignoring case. Returns 0 if the text is not a size.
double bytes_named(std::string_view text) {
  double number = 0;
  const char* end = std::from_chars(text.begin(), text.end(), number).ptr;
  std::string unit(end, text.end());
  std::erase(unit, ' ');
  std::ranges::transform(unit, unit.begin(), [](unsigned char c) { return std::tolower(c); });
  if (unit.ends_with('b')) {
    unit.pop_back();
  }
  if (unit.empty()) {
    return number;
  }
  const std::size_t prefix = std::string_view("kmgt").find(unit[0]);
  const bool binary = unit.substr(1) == "i";
  const bool known = prefix != std::string_view::npos && (binary || unit.size() == 1);
  return known ? number * std::pow(binary ? 1024 : 1000, prefix + 1) : 0;
}

}  // namespace

double memory_budget(const Options& options) {
  if (options.memory_budget > 0) {
    return static_cast<double>(options.memory_budget);
  }
  const char* text = std::getenv("TEXWARP_MEMORY_BUDGET");  // NOLINT(concurrency-mt-unsafe)
  if (text == nullptr || *text == '\0') {
    return HUGE_VAL;
  }
  const double bytes = bytes_named(text);
  if (!(bytes >= 1)) {
    reject("TEXWARP_MEMORY_BUDGET is '", text, "'; it must be a size such as 500MB or 2GiB");
  }
  return bytes;
}

}  // namespace texwarp::detail
