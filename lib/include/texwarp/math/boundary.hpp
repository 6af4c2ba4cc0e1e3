// How indices and coordinates past the ends of an axis come back, and what counts as outside.
#pragma once

#include <texwarp/math/array.hpp>

namespace texwarp::detail {

TEXWARP_INLINE bool is_periodic(Boundary boundary) {
  return boundary != Boundary::clamp && boundary != Boundary::constant;
}

/// One axis of an image, continued to an endless lattice, of which `count` entries from index
/// `first` are stored. For a boundary that is not periodic they reach to where it is constant.
struct Axis {
  Index size;
  Boundary boundary;
  Index first;
  Index count;

  /// Of a periodic boundary.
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

  /// The stored entry that equals lattice index `i`.
  [[nodiscard]] TEXWARP_INLINE Index stored_at(Index i) const {
    if (i >= first && i < first + count) {
      return i - first;
    }
    return is_periodic(boundary) ? sample_at(i) - first : (i < first ? 0 : count - 1);
  }

  /// The lattice index for the whole number `cell`, which may be past what an Index holds.
  [[nodiscard]] TEXWARP_INLINE Index index_of(double cell) const {
    constexpr double far = 0x1p60;
    if (abs_of(cell) > far) {
      cell = is_periodic(boundary) ? remainder_of(cell, static_cast<double>(period()))
                                   : clamp_to(cell, -far, far);
    }
    return static_cast<Index>(cell);
  }

  /// For a periodic boundary, a coordinate in [-0.5, size] that a symmetric kernel cannot tell
  /// from `x`.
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

/// The coordinates of an axis that an outside rule leaves to the sampler: [low, high).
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
    // Past 2^23 the tolerance is less than a double's step, so one step is added.
    return {-tie_tolerance, last + max_of(tie_tolerance, last * 0x1p-52)};
  }
  return {-0.5 - tie_tolerance, last + (0.5 - tie_tolerance)};
}

/// The grid that a job reads.
struct Domain {
  int rank;
  Index channels;
  Triple<Axis> axis;
  Outside outside;
  Triple<Interval> inside;
  /// `Outside::nearest` takes even a position that is not finite to a sample.
  bool always_a_sample = false;

  [[nodiscard]] TEXWARP_INLINE Triple<Index> stored_size() const {
    return {{axis[0].count, axis[1].count, axis[2].count}};
  }

  /// `Rank` may exceed the rank: the other axes have size 1 and coordinate 0.
  template <int Rank = max_rank>
  [[nodiscard]] TEXWARP_INLINE bool holds(const Triple<double>& p) const {
    return inside[0].holds(p[0]) && (Rank < 2 || inside[1].holds(p[1])) &&
           (Rank < 3 || inside[2].holds(p[2]));
  }

  /// Whether the outside rule writes the fill value wherever the domain does not hold a position.
  [[nodiscard]] TEXWARP_INLINE bool fills() const {
    return outside != Outside::nearest && outside != Outside::keep;
  }
};

enum class Verdict { sample, sample_nearest, fill, keep };

/// Applies the outside rule to `p`. `sample_nearest` has moved it.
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
