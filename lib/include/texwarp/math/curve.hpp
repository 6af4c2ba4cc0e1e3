// Evaluates one cubic spline in a packed table (see lib/splines/table.hpp): finds the interval that
// holds a query, and then evaluates that interval's polynomial.
#pragma once

#include <texwarp/math/scalar.hpp>

namespace texwarp {

/// What a query before the first knot or past the last gives.
enum class SplineOutside {
  extrapolate,  ///< The polynomial of the nearest interval.
  clamp,        ///< The value at the nearest knot, with derivatives of 0.
  fill,         ///< The fill value. Its derivatives are 0, or NaN if it is NaN.
  periodic,     ///< The spline, repeated.
};

namespace detail {

/// The coefficients of two successive powers. A cubic is stored as two arrays of these, which gives
/// the widest loads that still spread over all banks of shared memory.
template <class T>
struct alignas(2 * sizeof(T)) Terms {
  T lower;
  T higher;
};

/// To find an interval quickly, the knots' span is cut into equal cells, each with a precomputed
/// "guess". A guess is the first interval that overlaps the cell, shifted left by `guess_shift`,
/// plus the number of knots in the cell, capped at `crowded`. Only crowded cells need a search.
constexpr int guess_shift = 2;
constexpr int crowded = 2;

template <class T>
struct CurvePlace {
  /// The interval that holds the query, or -1 if the result is the fill value.
  int interval;
  /// The query minus the interval's first knot.
  T offset;
  bool clamped;
};

template <class T>
struct Curve {
  /// Where the spline's arrays start, in bytes from the start of the table. The terms are ordered
  /// by interval, then by channel.
  Index knots_at, guesses_at, linear_at, cubic_at;
  /// The output column of channel 0.
  Index target;
  T first, last;
  /// The number of cells per unit of x.
  T scale;
  T fill;
  int last_cell;
  int intervals;
  int channels;
  SplineOutside outside;

  /// The cell of an x in [first, last]. The result never decreases as x grows, and no compiler can
  /// fuse these operations, so the guesses that the host computes with it are valid on every
  /// device.
  [[nodiscard]] TEXWARP_INLINE int cell_of(T x) const {
    return min_of(static_cast<int>((x - first) * scale), last_cell);
  }

  [[nodiscard]] TEXWARP_INLINE int interval_of(const char* table, T x) const {
    const T* knots = reinterpret_cast<const T*>(table + knots_at);
    const int* guess = reinterpret_cast<const int*>(table + guesses_at) + cell_of(x);
    const int inside = guess[0] & ((1 << guess_shift) - 1);
    int low = guess[0] >> guess_shift;
    if (inside < crowded) {
      // The cell has 0 or 1 knots. This form has no branch to mispredict, and all threads whose
      // cell has no knot read the same address.
      return low + (inside & static_cast<int>(x >= knots[inside * (low + 1)]));
    }
    TEXWARP_NO_UNROLL
    for (int high = guess[1] >> guess_shift; low < high;) {
      const int middle = (low + high + 1) >> 1;
      const bool past = x >= knots[middle];
      low = past ? middle : low;
      high = past ? high : middle - 1;
    }
    return low;
  }

  [[nodiscard]] TEXWARP_INLINE CurvePlace<T> locate(const char* table, T x) const {
    T held = x;
    bool clamped = false;
    if (!(x >= first && x < last)) {
      if (!is_finite(x) || (outside == SplineOutside::fill && x != last)) {
        return {-1, 0, false};
      }
      if (outside == SplineOutside::periodic) {
        const double period = static_cast<double>(last) - first;
        const double phase = remainder_of(static_cast<double>(x) - first, period);
        x = static_cast<T>(first + (phase < 0 ? phase + period : phase));
      }
      held = x < last ? max_of(x, first) : last;
      clamped = outside == SplineOutside::clamp && x != last;
      x = clamped ? held : x;
    }
    const int interval = interval_of(table, held);
    return {interval, x - reinterpret_cast<const T*>(table + knots_at)[interval], clamped};
  }

  [[nodiscard]] TEXWARP_INLINE T evaluate(const char* table, const CurvePlace<T>& place,
                                          int channel, int derivative) const {
    if (place.interval < 0) {
      return derivative == 0 || is_nan(fill) ? fill : 0;
    }
    const Index at = static_cast<Index>(place.interval) * channels + channel;
    const Terms<T> linear = reinterpret_cast<const Terms<T>*>(table + linear_at)[at];
    const Terms<T> cubic = reinterpret_cast<const Terms<T>*>(table + cubic_at)[at];
    const T d = place.offset;
    if (derivative == 0) {
      return linear.lower + d * (linear.higher + d * (cubic.lower + d * cubic.higher));
    }
    if (place.clamped || derivative > 3) {
      return 0;
    }
    if (derivative == 1) {
      return linear.higher + d * (2 * cubic.lower + 3 * d * cubic.higher);
    }
    return derivative == 2 ? 2 * cubic.lower + 6 * d * cubic.higher : 6 * cubic.higher;
  }

  [[nodiscard]] TEXWARP_INLINE T at(const char* table, T x, int channel, int derivative) const {
    return evaluate(table, locate(table, x), channel, derivative);
  }
};

}  // namespace detail
}  // namespace texwarp
