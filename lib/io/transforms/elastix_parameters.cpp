#include "io/transforms/elastix_parameters.hpp"

#include <algorithm>

#include "io/base/words.hpp"

namespace texwarp::io {
namespace {

/// Splits a line "(Name value ...)" into its words. Text in quotes is one word.
std::vector<std::string> bracketed_words(std::string_view line, std::size_t number) {
  if (!line.starts_with('(')) {
    throw line_fault(number, "expected a parameter in brackets, as in (Name value)");
  }
  std::vector<std::string> found;
  for (line = trimmed(line.substr(1)); !line.starts_with(')'); line = trimmed(line)) {
    const bool quoted = line.starts_with('"');
    const std::size_t end = quoted ? line.find('"', 1) : line.find_first_of(" \t)");
    if (end == std::string_view::npos) {
      throw line_fault(number, "a ", quoted ? "quote" : "bracket", " is never closed");
    }
    found.emplace_back(quoted ? line.substr(1, end - 1) : line.substr(0, end));
    line.remove_prefix(quoted ? end + 1 : end);
  }
  const std::string_view rest = trimmed(line.substr(1));
  if (found.empty() || !(rest.empty() || rest.starts_with("//"))) {
    throw line_fault(number, "expected one parameter, as in (Name value)");
  }
  return found;
}

}  // namespace

ElastixParameters::ElastixParameters(std::string_view content) {
  std::size_t number = 0;
  for (const std::string_view line : split(content, '\n')) {
    ++number;
    if (line.empty() || line.starts_with("//")) {
      continue;
    }
    const std::vector<std::string> found = bracketed_words(line, number);
    if (!values_.try_emplace(found.front(), found.begin() + 1, found.end()).second) {
      throw line_fault(number, "a second ", found.front().substr(0, 60));
    }
  }
}

std::string ElastixParameters::word(const std::string& name, const std::string& otherwise) const {
  return has(name) && !values_.at(name).empty() ? values_.at(name).front() : otherwise;
}

std::vector<double> ElastixParameters::numbers(const std::string& name) const {
  if (!has(name)) {
    return {};
  }
  const std::vector<std::string>& values = values_.at(name);
  std::vector<double> found = to_numbers({values.begin(), values.end()});
  if (!all_finite(found)) {
    throw Flaw(name, " holds something that is not a finite number");
  }
  return found;
}

std::vector<double> ElastixParameters::exactly(const std::string& name, std::size_t count) const {
  std::vector<double> found = numbers(name);
  if (found.size() != count) {
    throw Flaw("needs a line (", name, " ...) with ", count, " numbers; is the file cut off?");
  }
  return found;
}

}  // namespace texwarp::io
