// A separable kernel as data: one polynomial for each tap's weight.
#pragma once

#include <texwarp/math/boundary.hpp>

namespace texwarp::detail {

constexpr int max_width = 10;

/// The highest degree. It lets the polynomials match the windowed sincs and their derivatives to
/// within the rounding error of T.
template <class T>
constexpr int max_degree = sizeof(T) == sizeof(float) ? 11 : 19;

/// The number of taps before the sample at `floor(x + shift)`. `width` is the job's tap count,
/// padded to be even and the same on all axes.
TEXWARP_INLINE constexpr int lead_of(int width) { return width / 2 - 1; }

/// With cell = floor(x + shift) and t = x + shift - cell, tap k reads lattice index
/// cell - lead_of(width) + k with weight sum_d power[d][k] t^d.
template <class T>
struct AxisKernel {
  T power[max_degree<T> + 1][max_width];
  /// 0.5 for an odd number of taps, which are centred on the nearest sample.
  double shift;
  int degree;
  /// Taps outside [begin, end) pad the kernel to the width; they have no weight.
  int begin;
  int end;

  [[nodiscard]] TEXWARP_INLINE bool is_nearest() const { return end - begin == 1; }

  /// The `order`-th derivative of the weight of `tap`.
  [[nodiscard]] TEXWARP_INLINE T weight(int tap, T t, int order = 0) const {
    T sum = 0;
    TEXWARP_NO_UNROLL
    for (int d = degree; d >= order; --d) {
      const int factor = order == 0 ? 1 : (order == 1 ? d : d * (d - 1));
      sum = sum * t + static_cast<T>(factor) * power[d][tap];
    }
    return sum;
  }

  /// Returns the kernel whose weights are the derivatives of this one's.
  [[nodiscard]] TEXWARP_INLINE AxisKernel derivative() const {
    AxisKernel slopes = *this;
    for (int d = 0; d <= degree; ++d) {
      for (int k = 0; k < max_width; ++k) {
        slopes.power[d][k] = d < degree ? static_cast<T>(d + 1) * power[d + 1][k] : 0;
      }
    }
    return slopes;
  }

  /// Computes all weights by Horner's rule. The degree must be at most `Degree`. The loops are
  /// unrolled, so that a GPU can use the coefficients as constant operands.
  template <int Degree, int Width>
  TEXWARP_INLINE void horner(T t, T (&w)[Width]) const {
    TEXWARP_UNROLL
    for (int k = 0; k < Width; ++k) {
      w[k] = power[Degree][k];
      TEXWARP_UNROLL
      for (int d = Degree - 1; d >= 0; --d) {
        w[k] = w[k] * t + power[d][k];
      }
    }
  }
};

/// The weights of `Rank` axes.
template <class T, int Rank, int Width>
TEXWARP_INLINE void weigh(const AxisKernel<T>* kernel, const T (&t)[Rank], T (&w)[Rank][Width]) {
  // Only sincs need a degree above Width - 1. They have at least 4 taps, and every kernel with more
  // than 6 taps is a sinc.
  if (Width == 2 || (Width <= 6 && max_of(max_of(kernel[0].degree, kernel[Rank / 2].degree),
                                          kernel[Rank - 1].degree) < Width)) {
    TEXWARP_UNROLL
    for (int a = 0; a < Rank; ++a) {
      kernel[a].template horner<Width - 1>(t[a], w[a]);
    }
  } else {
    TEXWARP_UNROLL
    for (int a = 0; a < Rank; ++a) {
      kernel[a].template horner<max_degree<T>>(t[a], w[a]);
    }
  }
}

/// The index of a coordinate's first tap, and the fraction t at which to evaluate the weights.
template <class T>
struct Cell {
  Index first;
  T fraction;
};

/// Finds the cell of `x` for tap loops that have no boundary code. `first` is an index into the
/// stored entries, and all `width` taps from there on are stored.
template <class T>
TEXWARP_INLINE Cell<T> stored_cell(double x, const Axis& axis, const AxisKernel<T>& kernel,
                                   int width) {
  if (kernel.is_nearest()) {
    x = nearest_sample(x);
  }
  double cell = floor_of(x + kernel.shift);
  if (cell < 0 || cell >= static_cast<double>(axis.size)) {
    if (is_periodic(axis.boundary)) {
      x = axis.fold(x);
      cell = floor_of(x + kernel.shift);
    } else {
      const Index first = axis.index_of(cell) - lead_of(width) - axis.first;
      return {clamp_to<Index>(first, 0, axis.count - width),
              static_cast<T>(x - cell + kernel.shift)};
    }
  }
  return {static_cast<Index>(cell) - (lead_of(width) + axis.first),
          static_cast<T>(x - cell + kernel.shift)};
}

/// The "quick range" of an axis: the coordinates that need neither the outside rule nor folding.
/// Their cells are in [-1, size], so the halo holds all their taps, whatever the boundary.
struct QuickAxis {
  Interval range;
  /// Added to a coordinate before its floor is taken.
  double shift;
  /// Added to that floor to get the index of the first tap among the stored entries.
  int to_first;
};

/// The upper limit of a quick range. Below it, a GPU can split a coordinate into cell and fraction
/// with one addition (see `quick_cell`).
constexpr double farthest_quick = 0x1p26;

template <class T>
TEXWARP_INLINE QuickAxis quick_axis(const Domain& domain, int a, const AxisKernel<T>& kernel,
                                    int width) {
  const double end = min_of(static_cast<double>(domain.axis[a].size), farthest_quick);
  return {{max_of(domain.inside[a].low, -0.5), min_of(domain.inside[a].high, end)},
          kernel.is_nearest() ? 0.5 + tie_tolerance : kernel.shift,
          -static_cast<int>(lead_of(width) + domain.axis[a].first)};
}

/// A position this near a knot counts as on it. In double, a larger tolerance would cost accuracy.
template <class T>
constexpr double knot_tolerance = sizeof(T) == sizeof(float) ? tie_tolerance : 1e-13;

/// Finds the cell of `x`, with `first` as a lattice index, to which the boundary has yet to be
/// applied. A coordinate within `tolerance` of a knot is moved onto it.
template <class T>
TEXWARP_INLINE Cell<T> lattice_cell(double x, const Axis& axis, const AxisKernel<T>& kernel,
                                    int width, double tolerance) {
  if (kernel.is_nearest()) {
    x = nearest_sample(x);
  }
  const double cell = floor_of(x + kernel.shift + tolerance);
  const double fraction = x - cell + kernel.shift;
  return {axis.index_of(cell) - lead_of(width),
          static_cast<T>(fraction <= tolerance ? 0.0 : fraction)};
}

}  // namespace texwarp::detail
