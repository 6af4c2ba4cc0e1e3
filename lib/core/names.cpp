// Converts the enumerations and devices to and from their names.
#include <charconv>
#include <span>
#include <texwarp/math/convert.hpp>
#include <texwarp/texwarp.hpp>

#include "core/fail.hpp"

namespace texwarp {
namespace {

using detail::reject;
using Names = std::span<const std::string_view>;

constexpr std::string_view type_names[] = {"uint8",   "int8",    "uint16", "int16",
                                           "uint32",  "int32",   "uint64", "int64",
                                           "float16", "float32", "float64"};
constexpr std::string_view boundary_names[] = {"mirror", "reflect",  "clamp",
                                               "wrap",   "constant", "auto"};
constexpr std::string_view outside_names[] = {"extend",  "fill", "fill-centres",
                                              "nearest", "keep", "auto"};
constexpr std::string_view precision_names[] = {"exact", "hardware", "fast"};

template <class Enum>
std::string_view name_in(Names names, Enum value, std::string_view what) {
  const auto number = static_cast<std::size_t>(value);
  if (number >= names.size()) {
    reject("unknown ", what, " number ", static_cast<int>(value));
  }
  return names[number];
}

template <class Enum>
Enum value_in(Names names, std::string_view name, std::string_view what) {
  std::string choices;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (names[i] == name) {
      return static_cast<Enum>(i);
    }
    choices.append(i > 0 ? ", " : "").append(names[i]);
  }
  reject("unknown ", what, " '", name, "'; choose from ", choices);
}

}  // namespace

std::string_view version() { return TEXWARP_VERSION; }

std::string_view name(ElementType type) { return name_in(type_names, type, "element type"); }
std::string_view name(Boundary boundary) { return name_in(boundary_names, boundary, "boundary"); }
std::string_view name(Outside outside) { return name_in(outside_names, outside, "outside rule"); }
std::string_view name(Precision precision) {
  return name_in(precision_names, precision, "precision");
}

ElementType element_type_named(std::string_view name) {
  return value_in<ElementType>(type_names, name, "element type");
}
Boundary boundary_named(std::string_view name) {
  return value_in<Boundary>(boundary_names, name, "boundary");
}
Outside outside_named(std::string_view name) {
  return value_in<Outside>(outside_names, name, "outside rule");
}
Precision precision_named(std::string_view name) {
  return value_in<Precision>(precision_names, name, "precision");
}

std::size_t size_of(ElementType type) {
  name(type);
  return detail::with_element(
      type, [](auto element) { return sizeof(typename decltype(element)::Type); });
}

Device Device::named(std::string_view name) {
  if (name == "auto") {
    return {};
  }
  if (name == "cpu") {
    return cpu();
  }
  if (name == "cuda") {
    return cuda();
  }
  if (constexpr std::string_view prefix = "cuda:"; name.starts_with(prefix)) {
    int ordinal = -1;
    const char* end = name.data() + name.size();
    if (std::from_chars(name.data() + prefix.size(), end, ordinal).ptr == end && ordinal >= 0) {
      return cuda(ordinal);
    }
  }
  reject("unknown device '", name, "'; choose from auto, cpu, cuda, cuda:N");
}

std::string Device::name() const {
  if (kind != Kind::cuda) {
    return kind == Kind::cpu ? "cpu" : "auto";
  }
  return ordinal < 0 ? "cuda" : "cuda:" + std::to_string(ordinal);
}

}  // namespace texwarp
