// Boundary rules, which map indices and coordinates past an axis's ends back into it, and outside
// rules, which say what a position outside the image gives.
#pragma once

#include <texwarp/math/array.hpp>

namespace texwarp::detail {

TEXWARP_INLINE bool is_periodic(Boundary boundary) {
  return boundary != Boundary::clamp && boundary != Boundary::constant;
}

/// One axis of an image. The boundary extends its `size` samples without end in both directions,
/// and a "lattice index" is an index into that extension. Only `count` entries are stored, from
/// lattice index `first` on. Under `clamp` and `constant`, they reach far enough that all entries
/// past them equal the nearest stored one.
struct Axis {
  Index size;
  Boundary boundary;
  Index first;
  Index count;

  /// The period in samples. The boundary must be periodic.
  [[nodiscard]] TEXWARP_INLINE Index period() const {
    if (boundary == Boundary::mirror) {
      return max_of<Index>(2 * size - 2, 1);
    }
    return boundary == Boundary::reflect ? 2 * size : size;
  }

  /// The sample at lattice index `i`, or -1 for the fill value.
  [[nodiscard]] TEXWARP_INLINE Index sample_at(Index i) const {
    if (i >= 0 && i < size) {
      return i;
    }
    if (!is_periodic(boundary)) {
      return boundary == Boundary::clamp ? clamp_to<Index>(i, 0, size - 1) : -1;
    }
    const Index cycle = period();
    if (i < -cycle || i >= cycle) {
      i %= cycle;
    }
    i += i < 0 ? cycle : 0;
    return i < size ? i : cycle - i - (boundary == Boundary::reflect ? 1 : 0);
  }

  /// The index of the stored entry that has the value of lattice index `i`.
  [[nodiscard]] TEXWARP_INLINE Index stored_at(Index i) const {
    if (i >= first && i < first + count) {
      return i - first;
    }
    return is_periodic(boundary) ? sample_at(i) - first : (i < first ? 0 : count - 1);
  }

  /// Converts the whole number `cell` to a lattice index, or to an equivalent one if it is too
  /// large for an `Index`.
  [[nodiscard]] TEXWARP_INLINE Index index_of(double cell) const {
    constexpr double far = 0x1p60;
    if (abs_of(cell) > far) {
      cell = is_periodic(boundary) ? remainder_of(cell, static_cast<double>(period()))
                                   : clamp_to(cell, -far, far);
    }
    return static_cast<Index>(cell);
  }

  /// Moves `x` into [-0.5, size], to a coordinate where a symmetric kernel gives the same value.
  /// The boundary must be periodic.
  [[nodiscard]] TEXWARP_INLINE double fold(double x) const {
    const auto cycle = static_cast<double>(period());
    if (abs_of(x) > cycle) {
      x = remainder_of(x, cycle);
    }
    x += x < 0 ? cycle : 0;
    if (boundary == Boundary::wrap) {
      return x;
    }
    return min_of(x, cycle - x - (boundary == Boundary::reflect ? 1 : 0));
  }
};

/// The coordinates of an axis that count as inside the image: [low, high).
struct Interval {
  double low;
  double high;

  [[nodiscard]] TEXWARP_INLINE bool holds(double x) const { return x >= low && x < high; }
};

TEXWARP_INLINE Interval inside_of(Index size, Outside outside) {
  const auto last = static_cast<double>(size - 1);
  if (outside == Outside::extend) {
    return {-1.7976931348623157e308, 1.7976931348623157e308};
  }
  if (outside == Outside::fill_centres) {
    // Past 2^23 the tolerance is below the spacing of doubles, so that spacing is added instead.
    return {-tie_tolerance, last + max_of(tie_tolerance, last * 0x1p-52)};
  }
  return {-0.5 - tie_tolerance, last + (0.5 - tie_tolerance)};
}

/// The input grid of a job, with its boundary and outside rules.
struct Domain {
  int rank;
  Index channels;
  Triple<Axis> axis;
  Outside outside;
  Triple<Interval> inside;
  /// If set, `Outside::nearest` gives a sample even for a position that is not finite.
  bool always_a_sample = false;

  [[nodiscard]] TEXWARP_INLINE Triple<Index> stored_size() const {
    return {{axis[0].count, axis[1].count, axis[2].count}};
  }

  /// Whether `p` is inside. `Rank` may exceed `rank`: the extra axes have size 1 and coordinate 0.
  template <int Rank = max_rank>
  [[nodiscard]] TEXWARP_INLINE bool holds(const Triple<double>& p) const {
    return inside[0].holds(p[0]) && (Rank < 2 || inside[1].holds(p[1])) &&
           (Rank < 3 || inside[2].holds(p[2]));
  }

  /// Whether every position outside gives the fill value.
  [[nodiscard]] TEXWARP_INLINE bool fills() const {
    return outside != Outside::nearest && outside != Outside::keep;
  }
};

enum class Verdict { sample, sample_nearest, fill, keep };

/// Applies the outside rule to `p`. If the result is `sample_nearest`, `p` has been moved to that
/// sample.
TEXWARP_INLINE Verdict judge(const Domain& domain, Triple<double>& p) {
  if (domain.holds(p)) {
    return Verdict::sample;
  }
  if (domain.outside == Outside::keep) {
    return Verdict::keep;
  }
  const bool finite = is_finite(p[0]) && is_finite(p[1]) && is_finite(p[2]);
  if (domain.fills() || !(finite || domain.always_a_sample)) {
    return Verdict::fill;
  }
  TEXWARP_UNROLL
  for (int a = 0; a < max_rank; ++a) {
    p[a] = is_nan(p[a])
               ? 0
               : clamp_to(nearest_sample(p[a]), 0.0, static_cast<double>(domain.axis[a].size - 1));
  }
  return Verdict::sample_nearest;
}

}  // namespace texwarp::detail
