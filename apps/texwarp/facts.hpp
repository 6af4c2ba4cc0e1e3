// Named values that print as a table for people, or as JSON.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace texwarp::cli {

struct Value {
  std::string plain;
  std::string json;

  static Value word(std::string_view characters);
  /// The table shows six significant digits. JSON has full precision, and null for NaN or infinity.
  static Value number(double value);
  /// Both become JSON arrays. In the table, `list` is one line and `rows` is one line per value.
  static Value list(const std::vector<Value>& values);
  static Value rows(const std::vector<Value>& values);
};

class Facts {
 public:
  void add(std::string name, Value value) {
    facts_.emplace_back(std::move(name), std::move(value));
  }

  [[nodiscard]] std::string table() const;
  [[nodiscard]] std::string json() const;
  [[nodiscard]] std::string json_line() const;

 private:
  [[nodiscard]] std::string members(const std::string& separator) const;

  std::vector<std::pair<std::string, Value>> facts_;
};

}  // namespace texwarp::cli
