// Vectors of float or double, loaded from and stored to the elements of a frame.
// Highway's include guard, which lets the header be included once for each instruction set.
#if defined(TEXWARP_CPU_LANES) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXWARP_CPU_LANES
#undef TEXWARP_CPU_LANES
#else
#define TEXWARP_CPU_LANES
#endif

#include <hwy/highway.h>

#include <cstdint>
#include <texwarp/math/convert.hpp>

HWY_BEFORE_NAMESPACE();
namespace texwarp::detail::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class D, class E>
HWY_INLINE hn::Vec<D> load_lanes(D d, const E* from) {
  if constexpr (Element<E>::is_integer) {
    const auto narrow = hn::LoadU(hn::Rebind<E, D>(), from);
    return hn::ConvertTo(d, hn::PromoteTo(hn::RebindToSigned<D>(), narrow));
  } else {
    return hn::LoadU(d, from);
  }
}

/// For an integer E, rounds to nearest and saturates. The values must then not be NaN.
template <class D, class E>
HWY_INLINE void store_lanes(hn::Vec<D> values, D d, E* to) {
  if constexpr (Element<E>::is_integer) {
    const auto held =
        hn::Min(hn::Max(values, hn::Set(d, Element<E>::lowest)), hn::Set(d, Element<E>::highest));
    // Adding 1.5 * 2^23 rounds to a whole number, and leaves it in the low bits of the float.
    const auto bits = hn::BitCast(hn::RebindToUnsigned<D>(), hn::Add(held, hn::Set(d, 0x1.8p23F)));
    using Bits = hwy::MakeUnsigned<E>;
    const hn::Rebind<Bits, D> narrow;
    hn::StoreU(hn::TruncateTo(narrow, bits), narrow, reinterpret_cast<Bits*>(to));
  } else {
    hn::StoreU(values, d, to);
  }
}

/// Calls `body(tag, first)` for vectors of T that cover [0, count). The last two may overlap.
template <class T, class Body>
HWY_INLINE void cover_with_vectors(Index count, const Body& body) {
  const hn::ScalableTag<T> d;
  const auto lanes = static_cast<Index>(hn::Lanes(d));
  for (Index i = 0; count >= lanes && i < count; i += lanes) {
    body(d, min_of(i, count - lanes));
  }
  for (Index i = 0; count < lanes && i < count; ++i) {
    body(hn::CappedTag<T, 1>(), i);
  }
}

/// Calls `visit(Element<E>{})` with the E of `type`, which must satisfy `has_lanes`.
template <class Visit>
auto with_lane_element(ElementType type, const Visit& visit) {
  switch (type) {
    case ElementType::uint8:
      return visit(Element<std::uint8_t>{});
    case ElementType::uint16:
      return visit(Element<std::uint16_t>{});
    case ElementType::int16:
      return visit(Element<std::int16_t>{});
    default:
      return visit(Element<float>{});
  }
}

}  // namespace texwarp::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

#ifndef TEXWARP_CPU_HAS_LANES
#define TEXWARP_CPU_HAS_LANES
namespace texwarp::detail::cpu {

constexpr bool has_lanes(ElementType type) {
  using enum ElementType;
  return type == uint8 || type == uint16 || type == int16 || type == float32;
}

}  // namespace texwarp::detail::cpu
#endif
