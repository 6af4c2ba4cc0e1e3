// Conversions between element types, and the switch from a run-time type to a C++ one.
#pragma once

#include <texwarp/math/enums.hpp>
#include <texwarp/math/scalar.hpp>

namespace texwarp::detail {

template <class E>
struct Element {
  using Type = E;
  static constexpr bool is_integer = true;
  static constexpr bool is_signed = static_cast<E>(-1) < static_cast<E>(1);
  static constexpr E highest = static_cast<E>(~0ULL >> (64 - 8 * sizeof(E) + (is_signed ? 1 : 0)));
  static constexpr E lowest = static_cast<E>(~highest);
};

template <class E>
struct RealElement {
  using Type = E;
  static constexpr bool is_integer = false;
};
template <>
struct Element<Half> : RealElement<Half> {};
template <>
struct Element<float> : RealElement<float> {};
template <>
struct Element<double> : RealElement<double> {};

template <class A, class B>
constexpr bool is_same = false;
template <class A>
inline constexpr bool is_same<A, A> = true;

/// Calls `visit(Element<E>{})` for the C++ type E of `type`.
#if defined(__CUDACC__)
#pragma nv_exec_check_disable
#endif
template <class Visit>
TEXWARP_INLINE auto with_element(ElementType type, Visit&& visit) {
  switch (type) {
    case ElementType::uint8:
      return visit(Element<unsigned char>{});
    case ElementType::int8:
      return visit(Element<signed char>{});
    case ElementType::uint16:
      return visit(Element<unsigned short>{});
    case ElementType::int16:
      return visit(Element<short>{});
    case ElementType::uint32:
      return visit(Element<unsigned>{});
    case ElementType::int32:
      return visit(Element<int>{});
    case ElementType::uint64:
      return visit(Element<unsigned long long>{});
    case ElementType::int64:
      return visit(Element<long long>{});
    case ElementType::float16:
      return visit(Element<Half>{});
    case ElementType::float64:
      return visit(Element<double>{});
    default:
      return visit(Element<float>{});
  }
}

TEXWARP_INLINE float from_half(Half h) {
  float value = 0;
#if defined(__CUDA_ARCH__)
  asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(h.bits));
#else
  // With the bits moved to a float's positions, the exponent is too small by 127 - 15. Multiplying
  // by 2^112 corrects that, for subnormals too.
  const unsigned magnitude = (h.bits & 0x7fffU) << 13U;
  const unsigned bits =
      (h.bits & 0x8000U) << 16U | magnitude | (magnitude >= 0x7c00U << 13U ? 0x7f800000U : 0U);
  __builtin_memcpy(&value, &bits, sizeof value);
  value *= 0x1p112F;
#endif
  return value;
}

/// Rounds to nearest directly. Going through float would round twice.
TEXWARP_INLINE Half to_half(double value) {
  Half h{};
#if defined(__CUDA_ARCH__)
  asm("cvt.rn.f16.f64 %0, %1;" : "=h"(h.bits) : "d"(value));
#else
  unsigned long long bits = 0;
  __builtin_memcpy(&bits, &value, sizeof bits);
  const int exponent = clamp_to(static_cast<int>(bits >> 52U & 0x7ffU) - 1023, -14, 16);
  const double unit = static_cast<double>(1LL << (exponent + 14)) * 0x1p-24;
  // The leading bit, and any carry from rounding, add into the exponent field.
  const double magnitude = (exponent + 14) * 1024.0 + rint_of(abs_of(value) / unit);
  const auto field = static_cast<unsigned>(is_nan(value) ? 0x7e00 : min_of(magnitude, 31744.0));
  h.bits = static_cast<unsigned short>((bits >> 48U & 0x8000U) | field);
#endif
  return h;
}

/// The conversion is exact if `To` can hold the value. Otherwise a conversion to an integer
/// truncates, saturates, and turns NaN into 0.
template <class To, class From>
TEXWARP_INLINE To convert(From value) {
  if constexpr (is_same<To, From>) {
    return value;
  } else if constexpr (is_same<From, Half>) {
    return convert<To>(from_half(value));
  } else if constexpr (is_same<To, Half>) {
    return to_half(static_cast<double>(value));
  } else if constexpr (!Element<To>::is_integer) {
    return static_cast<To>(value);
  } else if constexpr (Element<From>::is_integer) {
    if constexpr (Element<From>::is_signed) {
      if (value < 0) {
        return static_cast<To>(max_of<long long>(value, Element<To>::lowest));
      }
    }
    return static_cast<To>(min_of<unsigned long long>(value, Element<To>::highest));
  } else if constexpr (sizeof(To) <= 2) {
    const From held = clamp_to<From>(value, Element<To>::lowest, Element<To>::highest);
    return static_cast<To>(static_cast<int>(is_nan(value) ? 0 : held));
  } else {
    if (value >= static_cast<From>(Element<To>::highest)) {
      return Element<To>::highest;
    }
    return is_nan(value) ? 0 : static_cast<To>(max_of(value, From{Element<To>::lowest}));
  }
}

}  // namespace texwarp::detail
