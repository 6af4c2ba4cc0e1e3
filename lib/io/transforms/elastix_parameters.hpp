// The lines "(Name value ...)" of one of elastix's parameter files.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "io/base/errors.hpp"

namespace texwarp::io {

/// Every member may throw a `Flaw`.
class ElastixParameters {
 public:
  explicit ElastixParameters(std::string_view content);

  [[nodiscard]] bool has(const std::string& name) const { return values_.contains(name); }
  /// The parameter's first value, or `otherwise` if it has none.
  [[nodiscard]] std::string word(const std::string& name, const std::string& otherwise = "") const;
  /// The parameter's values; an empty list if it is absent.
  [[nodiscard]] std::vector<double> numbers(const std::string& name) const;
  [[nodiscard]] std::vector<double> exactly(const std::string& name, std::size_t count) const;

 private:
  std::map<std::string, std::vector<std::string>> values_;
};

}  // namespace texwarp::io
