// The B-spline prefilter. It is recursive, but a sample's influence falls below rounding error
// within a fixed distance, the horizon. So any window of a line can be filtered alone, given that
// many more samples on each side.
#pragma once

#include <texwarp/math/scalar.hpp>

namespace texwarp::detail {

struct Poles {
  int count;
  double at[2];
  /// The samples that a window needs on each side.
  int horizon;
};

/// Applies one pole forward and then backward, with a gain of 1 for a constant signal. `V` is `T`,
/// or a vector with one line per lane. Each direction starts as if the line continued with its end
/// value. The last entry is left unfinished, so it must lie in the horizon.
template <class V, class T>
TEXWARP_INLINE void filter_pole(V* line, int length, T pole) {
  const T steady = 1 / (1 - pole);
  const T gain = (1 - pole) * (1 - pole);
  V sum = line[0] * steady;
  line[0] = sum;
  TEXWARP_UNROLL
  for (int i = 1; i < length; ++i) {
    sum = line[i] + sum * pole;
    line[i] = sum;
  }
  sum = sum * steady;
  TEXWARP_UNROLL
  for (int i = length - 2; i >= 0; --i) {
    sum = line[i] + sum * pole;
    line[i] = sum * gain;
  }
}

/// Replaces each non-finite value by the nearest finite one, or by the mean of two equally near.
/// The recursion would otherwise carry it along the whole line.
template <class T>
TEXWARP_INLINE void bridge_gaps(T* line, int length, Index stride) {
  for (int begin = 0, end = 0; begin < length; begin = end + 1) {
    for (end = begin; end < length && !is_finite(line[end * stride]);) {
      ++end;
    }
    const bool left = begin > 0;
    const bool right = end < length;
    const T before = left ? line[(begin - 1) * stride] : 0;
    const T after = right ? line[end * stride] : 0;
    for (int i = begin; i < end; ++i) {
      const int lean = left && right ? (i - begin) - (end - 1 - i) : (left ? -1 : 1);
      line[i * stride] = lean == 0 ? before / 2 + after / 2 : (lean < 0 ? before : after);
    }
  }
}

}  // namespace texwarp::detail
