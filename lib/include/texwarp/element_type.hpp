#pragma once

#include <cstddef>
#include <string_view>
#include <texwarp/detail/export.hpp>
#include <texwarp/math/enums.hpp>
#include <type_traits>

namespace texwarp {

/// The name of a type, from "uint8" to "float64".
TEXWARP_API std::string_view name(ElementType type);
/// Parses a name that `name` returns.
TEXWARP_API ElementType element_type_named(std::string_view name);
/// The size of one element in bytes.
TEXWARP_API std::size_t size_of(ElementType type);

/// The `ElementType` of the C++ type `T`.
template <class T>
constexpr ElementType element_type_of() {
  using U = std::remove_cv_t<T>;
  if constexpr (std::is_same_v<U, Half>) {
    return ElementType::float16;
  } else if constexpr (std::is_same_v<U, float>) {
    return ElementType::float32;
  } else if constexpr (std::is_same_v<U, double>) {
    return ElementType::float64;
  } else {
    static_assert(std::is_integral_v<U> && !std::is_same_v<U, bool> && sizeof(U) <= 8,
                  "elements are 8- to 64-bit integers, texwarp::Half, float or double");
    constexpr bool sign = std::is_signed_v<U>;
    switch (sizeof(U)) {
      case 1:
        return sign ? ElementType::int8 : ElementType::uint8;
      case 2:
        return sign ? ElementType::int16 : ElementType::uint16;
      case 4:
        return sign ? ElementType::int32 : ElementType::uint32;
      default:
        return sign ? ElementType::int64 : ElementType::uint64;
    }
  }
}

}  // namespace texwarp
