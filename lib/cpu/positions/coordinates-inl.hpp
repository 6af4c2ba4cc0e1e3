// SIMD operations on the coordinates of a run, with one output per lane.
// Highway's include guard, which lets the header be included once for each instruction set.
#if defined(TEXWARP_CPU_COORDINATES) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXWARP_CPU_COORDINATES
#undef TEXWARP_CPU_COORDINATES
#else
#define TEXWARP_CPU_COORDINATES
#endif

#include <hwy/highway.h>

#include "cpu/positions/positions.hpp"

HWY_BEFORE_NAMESPACE();
namespace texwarp::detail::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// At most 8 lanes, so that a mask is a byte.
using CoordinateTag = hn::CappedTag<double, 8>;
using OffsetTag = hn::RebindToSigned<CoordinateTag>;
using Coordinates = hn::Vec<CoordinateTag>;

HWY_INLINE Coordinates splat(double value) { return hn::Set(CoordinateTag(), value); }

/// False for NaN.
HWY_INLINE hn::Mask<CoordinateTag> is_within(Coordinates x, Interval range) {
  return hn::And(hn::Ge(x, splat(range.low)), hn::Lt(x, splat(range.high)));
}

HWY_INLINE Coordinates clamp_between(Coordinates x, double low, double high) {
  return hn::Min(hn::Max(x, splat(low)), splat(high));
}

HWY_INLINE bool all_within(const double* x, int count, Interval range) {
  const CoordinateTag d;
  auto all = is_within(hn::Load(d, x), range);
  for (int i = hn::Lanes(d); i < count; i += hn::Lanes(d)) {
    all = hn::And(all, is_within(hn::Load(d, x + i), range));
  }
  return hn::AllTrue(d, all);
}

HWY_INLINE RunMask bits_of(hn::Mask<CoordinateTag> mask) {
  std::uint8_t bits[8] = {};
  hn::StoreMaskBits(CoordinateTag(), mask, bits);
  return bits[0];
}

HWY_INLINE RunMask find_outside(const double* x, int count, Interval range) {
  const CoordinateTag d;
  RunMask outside = 0;
  for (int i = 0; i < count; i += hn::Lanes(d)) {
    outside |= bits_of(hn::Not(is_within(hn::Load(d, x + i), range))) << i;
  }
  return outside;
}

/// Adding this to a whole number leaves the integer in the low bits of the double. AVX2 has no
/// other quick conversion to int64.
constexpr double whole_number_bias = 0x1.8p52;

/// Converts to int64. `biased` is `whole_number_bias` plus a whole number of magnitude under 2^51.
HWY_INLINE hn::Vec<OffsetTag> remove_bias(Coordinates biased) {
  const OffsetTag d;
  return hn::Sub(hn::BitCast(d, biased), hn::BitCast(d, splat(whole_number_bias)));
}

/// Adds `index * stride` to `offsets`. For axis 0 it overwrites them instead.
HWY_INLINE void add_to_offsets(int axis, Coordinates index, double stride, std::int64_t* offsets) {
  const OffsetTag d;
  const auto term = remove_bias(hn::MulAdd(index, splat(stride), splat(whole_number_bias)));
  hn::Store(axis == 0 ? term : hn::Add(term, hn::Load(d, offsets)), d, offsets);
}

/// `to` may be the same object as `from`.
HWY_INLINE void apply_affine(const AffineMap& shared, const Positions& from, int count,
                             Positions& to) {
  const CoordinateTag d;
  const AffineMap map = shared;
  for (int i = 0; i < count; i += hn::Lanes(d)) {
    const Coordinates x = hn::Load(d, from.axis[0] + i);
    const Coordinates y = hn::Load(d, from.axis[1] + i);
    const Coordinates z = hn::Load(d, from.axis[2] + i);
    for (int a = 0; a < max_rank; ++a) {
      const double* m = map.m[a];
      const Coordinates rest = hn::MulAdd(splat(m[1]), y, hn::MulAdd(splat(m[2]), z, splat(m[3])));
      hn::Store(hn::MulAdd(splat(m[0]), x, rest), d, to.axis[a] + i);
    }
  }
}

}  // namespace texwarp::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
