// Recognises ITK's classes by the name of an object's exact type. A subclass has another name, so
// it is never mistaken for its base. Unlike `dynamic_cast`, this also needs no instantiation of the
// candidate classes, of which the windowed sincs alone have 60 per pixel type.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <texwarp/detail/system.hpp>
#include <typeinfo>
#include <vector>

namespace texwarp::detail::itk_bridge {

/// Says why an object of ITK's cannot be converted.
struct NoCounterpart : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// `itk::Image<float, 3u>` has the name `itk::Image` and the arguments `float` and `3u`.
struct TypeName {
  std::string name;
  std::vector<std::string> arguments;
};

inline TypeName parse_type_name(std::string_view text) {
  const std::size_t open = text.find('<');
  TypeName type{std::string(text.substr(0, open)), {}};
  if (open == std::string_view::npos) {
    return type;
  }
  type.arguments.emplace_back();
  int depth = 1;
  for (const char c : text.substr(open + 1)) {
    if (depth == 0) {
      return {std::string(text), {}};  // a class nested in a template is not that template
    }
    depth += static_cast<int>(c == '<') - static_cast<int>(c == '>');
    if (depth == 1 && c == ',') {
      type.arguments.emplace_back();
    } else if (depth > 0 && c != ' ') {
      type.arguments.back() += c;
    }
  }
  return type;
}

inline TypeName type_name(const std::type_info& type) { return parse_type_name(demangled(type)); }

}  // namespace texwarp::detail::itk_bridge
