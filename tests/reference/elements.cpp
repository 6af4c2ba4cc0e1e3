#include "reference/elements.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <type_traits>

namespace texwarp::reference {
namespace {

constexpr Exact infinity = std::numeric_limits<Exact>::infinity();

// binary16: a sign, 5 exponent bits with a bias of 15, and 10 fraction bits.
constexpr Exact largest_half = 65504;

/// Neighbouring halves near `value` are 2 to this power apart.
int half_step_exponent(Exact value) { return std::max(std::ilogb(value), -14) - 10; }

Exact round_to_half(Exact value) {
  if (!std::isfinite(value) || value == 0) {
    return value;
  }
  const int step = half_step_exponent(value);
  const Exact rounded = std::ldexp(std::rint(std::ldexp(value, -step)), step);
  return std::abs(rounded) > largest_half ? std::copysign(infinity, value) : rounded;
}

Exact decode(Half half) {
  const int exponent = half.bits / 1024 % 32;
  const int fraction = half.bits % 1024;
  double magnitude = std::ldexp(fraction + (exponent > 0 ? 1024 : 0), std::max(exponent, 1) - 25);
  if (exponent == 31) {
    magnitude = fraction == 0 ? HUGE_VAL : std::nan("");
  }
  return half.bits >= 0x8000 ? -magnitude : magnitude;
}

/// `value` is one that a half holds.
Half encode(Exact value) {
  int bits = 0;
  if (!std::isfinite(value)) {
    bits = std::isnan(value) ? 0x7e00 : 0x7c00;
  } else if (value != 0) {
    const int step = half_step_exponent(value);
    bits = (step + 24) * 1024 + static_cast<int>(std::ldexp(std::abs(value), -step));
  }
  return {static_cast<unsigned short>(bits + (std::signbit(value) ? 0x8000 : 0))};
}

/// Calls `visit` with a zero of the C++ type.
template <class Visit>
auto with_type(ElementType type, Visit visit) {
  switch (type) {
    case ElementType::uint8:
      return visit(std::uint8_t{0});
    case ElementType::int8:
      return visit(std::int8_t{0});
    case ElementType::uint16:
      return visit(std::uint16_t{0});
    case ElementType::int16:
      return visit(std::int16_t{0});
    case ElementType::uint32:
      return visit(std::uint32_t{0});
    case ElementType::int32:
      return visit(std::int32_t{0});
    case ElementType::uint64:
      return visit(std::uint64_t{0});
    case ElementType::int64:
      return visit(std::int64_t{0});
    case ElementType::float16:
      return visit(Half{0});
    case ElementType::float32:
      return visit(0.0F);
    default:
      return visit(0.0);
  }
}

}  // namespace

void Interval::include(Exact value) {
  if (std::isfinite(value)) {
    low = std::min(low, value);
    high = std::max(high, value);
  }
}

bool is_integer(ElementType type) {
  return with_type(type, []<class T>(T) { return std::is_integral_v<T>; });
}

Index bytes_of(ElementType type) {
  return with_type(type, []<class T>(T) { return Index{sizeof(T)}; });
}

Interval limits_of(ElementType type) {
  return with_type(type, []<class T>(T) {
    if constexpr (std::is_same_v<T, Half>) {
      return Interval{-largest_half, largest_half};
    } else {
      return Interval{static_cast<Exact>(std::numeric_limits<T>::lowest()),
                      static_cast<Exact>(std::numeric_limits<T>::max())};
    }
  });
}

Exact convert(Exact value, ElementType type, Rounding rounding) {
  if (is_integer(type)) {
    if (std::isnan(value)) {
      return 0;
    }
    const Interval limits = limits_of(type);
    const Exact whole = rounding == Rounding::nearest ? std::rint(value) : std::trunc(value);
    return std::clamp(whole, limits.low, limits.high);
  }
  if (type == ElementType::float16) {
    return round_to_half(value);
  }
  return type == ElementType::float32 ? static_cast<float>(value) : static_cast<double>(value);
}

void* address_of(const ImageView& view, const Cell& cell, Index channel) {
  Index offset = channel * view.channel_stride;
  for (int axis = 0; axis < view.rank(); ++axis) {
    offset += cell[axis] * view.strides[axis];
  }
  return static_cast<char*>(view.data) + offset * bytes_of(view.type);
}

Exact read(const ImageView& view, const Cell& cell, Index channel) {
  return with_type(view.type, [&]<class T>(T element) {
    std::memcpy(&element, address_of(view, cell, channel), sizeof(T));
    if constexpr (std::is_same_v<T, Half>) {
      return decode(element);
    } else {
      return static_cast<Exact>(element);
    }
  });
}

void write(const ImageView& view, const Cell& cell, Index channel, Exact value) {
  const Exact held = convert(value, view.type);
  with_type(view.type, [&]<class T>(T element) {
    if constexpr (std::is_same_v<T, Half>) {
      element = encode(held);
    } else {
      element = static_cast<T>(held);
    }
    std::memcpy(address_of(view, cell, channel), &element, sizeof(T));
  });
}

Interval interval_of(const ImageView& view) {
  Interval interval;
  for_each_cell(view.size(), [&](const Cell& cell) {
    for (Index channel = 0; channel < view.channels; ++channel) {
      interval.include(read(view, cell, channel));
    }
  });
  return interval;
}

double range_of(const ImageView& view, const PerChannel& fill) {
  Interval interval = interval_of(view);
  for (const double value : fill.values) {
    interval.include(value);
  }
  // With zero in it, the interval's length is also at least the largest magnitude.
  interval.include(0);
  return static_cast<double>(interval.high - interval.low);
}

}  // namespace texwarp::reference
