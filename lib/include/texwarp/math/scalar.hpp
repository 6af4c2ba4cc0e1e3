// The few functions of <cmath> and <algorithm> that the other math headers need.
#pragma once

#include <texwarp/math/config.hpp>

#if defined(__CUDA_ARCH__)
#define TEXWARP_LIBM(function) ::function
#else
#define TEXWARP_LIBM(function) __builtin_##function
#endif

namespace texwarp::detail {

/// A position within this many samples of a tie or an edge counts as exactly on it.
constexpr double tie_tolerance = 1e-9;

TEXWARP_INLINE double floor_of(double x) { return TEXWARP_LIBM(floor)(x); }
TEXWARP_OUTLINE double remainder_of(double x, double y) { return TEXWARP_LIBM(fmod)(x, y); }
TEXWARP_INLINE double exp_of(double x) { return TEXWARP_LIBM(exp)(x); }
TEXWARP_INLINE double rint_of(double x) { return TEXWARP_LIBM(rint)(x); }
TEXWARP_INLINE float rint_of(float x) { return TEXWARP_LIBM(rintf)(x); }
TEXWARP_INLINE double abs_of(double x) { return TEXWARP_LIBM(fabs)(x); }
TEXWARP_INLINE float abs_of(float x) { return TEXWARP_LIBM(fabsf)(x); }

TEXWARP_INLINE bool is_finite(double x) { return abs_of(x) <= 1.7976931348623157e308; }
TEXWARP_INLINE bool is_finite(float x) { return abs_of(x) <= 3.4028234663852886e38F; }

template <class T>
TEXWARP_INLINE bool is_nan(T x) {
  return x != x;  // NOLINT(misc-redundant-expression)
}

template <class T>
TEXWARP_INLINE T not_a_number() {
#if defined(__CUDA_ARCH__)
  return static_cast<T>(__int_as_float(0x7fc00000));
#else
  return static_cast<T>(__builtin_nanf(""));
#endif
}

template <class T>
TEXWARP_INLINE constexpr T min_of(T a, T b) {
  return b < a ? b : a;
}

template <class T>
TEXWARP_INLINE constexpr T max_of(T a, T b) {
  return a < b ? b : a;
}

/// NaN passes through.
template <class T>
TEXWARP_INLINE constexpr T clamp_to(T x, T low, T high) {
  return min_of(max_of(x, low), high);
}

TEXWARP_INLINE constexpr Index divide_up(Index n, Index step) { return (n + step - 1) / step; }
TEXWARP_INLINE constexpr Index round_up(Index n, Index step) { return divide_up(n, step) * step; }

/// Returns `values[index]`. On a GPU it uses a chain of selects, because a run-time index would
/// force the array out of registers.
template <class T, int Count>
TEXWARP_INLINE T select(const T (&values)[Count], int index) {
#if defined(__CUDA_ARCH__)
  T value = values[0];
  TEXWARP_UNROLL
  for (int i = 1; i < Count; ++i) {
    value = i == index ? values[i] : value;
  }
  return value;
#else
  return values[index];
#endif
}

/// The position of the nearest sample. Halfway between two, it is the higher one.
TEXWARP_INLINE double nearest_sample(double x) { return floor_of(x + (0.5 + tie_tolerance)); }

}  // namespace texwarp::detail
