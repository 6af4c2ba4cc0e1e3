#include "facts.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <nlohmann/json.hpp>

#include "io/base/words.hpp"
#include "messages.hpp"

namespace texwarp::cli {
namespace {

constexpr std::size_t name_width = 13;

Value joined(const std::vector<Value>& values, const std::string& plain_separator) {
  Value all{"", "["};
  for (std::size_t i = 0; i < values.size(); ++i) {
    all.plain += (i > 0 ? plain_separator : "") + values[i].plain;
    all.json += (i > 0 ? ", " : "") + values[i].json;
  }
  all.json += ']';
  return all;
}

}  // namespace

Value Value::word(std::string_view characters) {
  // The JSON is escaped to ASCII, so that it holds no control characters for a terminal.
  return {printable(characters),
          nlohmann::json(characters)
              .dump(-1, ' ', /*ensure_ascii=*/true, nlohmann::json::error_handler_t::replace)};
}

Value Value::number(double value) {
  if (!std::isfinite(value)) {
    return {text(value), "null"};
  }
  // A double holds every integer up to 2^53 exactly, so those are printed in full.
  if (value == std::floor(value) && std::abs(value) <= 0x1p53) {
    const std::string whole = std::to_string(std::llround(value));
    return {whole, whole};
  }
  return {text(value), shortest_text(value)};
}

Value Value::list(const std::vector<Value>& values) { return joined(values, "  "); }

Value Value::rows(const std::vector<Value>& values) {
  return joined(values, '\n' + std::string(name_width, ' '));
}

std::string Facts::table() const {
  std::string lines;
  for (auto [name, value] : facts_) {
    std::ranges::replace(name, '_', ' ');
    lines += text(std::left, std::setw(name_width), printable(name), value.plain, '\n');
  }
  return lines;
}

std::string Facts::json() const { return text("{\n  ", members(",\n  "), "\n}\n"); }

std::string Facts::json_line() const { return text('{', members(", "), '}'); }

std::string Facts::members(const std::string& separator) const {
  std::string all;
  for (const auto& [name, value] : facts_) {
    all += text(all.empty() ? "" : separator, Value::word(name).json, ": ", value.json);
  }
  return all;
}

}  // namespace texwarp::cli
