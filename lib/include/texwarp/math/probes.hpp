// Sums the probes of an antialiasing footprint (see footprint.hpp), for any kernel and any data.
#pragma once

#include <texwarp/math/footprint.hpp>
#include <texwarp/math/general_sampler.hpp>

namespace texwarp::detail {

/// A job's pyramid, and the kernels that read its levels from 1 on.
template <class T>
struct Probing {
  Pyramid pyramid;
  Triple<AxisKernel<T>> coarse;

  static constexpr int coarse_width = 4;

  template <int Order>
  TEXWARP_INLINE void place(const SplineTask<T>& task, int level, const Triple<double>& p,
                            Triple<AxisTaps<T, Order>>& taps) const {
    TEXWARP_NO_UNROLL
    for (int a = 0; a < max_rank; ++a) {
      if (level == 0) {
        taps[a].place(task.kernel[a], task.domain.axis[a], task.width, p[a], knot_tolerance<T>);
      } else {
        taps[a].place(coarse[a], pyramid.levels[level].axis[a], coarse_width, p[a],
                      knot_tolerance<T>);
      }
    }
  }

  /// The footprint of an output at position `p`, for which the outside rule gave `verdict`.
  [[nodiscard]] TEXWARP_INLINE Footprint footprint(const SplineTask<T>& task,
                                                   const Triple<Index>& at, int item,
                                                   const Triple<double>& p, Verdict verdict) const {
    Footprint found(p);
    if (pyramid.count > 0 && verdict == Verdict::sample) {
      found.widen(jacobian_at(task, at, item, p), task, pyramid);
    }
    return found;
  }

  /// The weighted mean of one channel over a footprint. That channel is number `channel` in
  /// `texels`, and number `plane` in the levels from 1 on.
  template <class Texels>
  [[nodiscard]] TEXWARP_INLINE T mean(const SplineTask<T>& task, const Texels& texels,
                                      const Footprint& over, Index channel, Index plane) const {
    if (over.is_a_point()) {
      return TapSummer<T, 0>(task, over.first)(texels, channel).d[0][0][0];
    }
    double sum = 0;
    over.for_each_probe([&](const Triple<double>& p, double weight) {
      Triple<AxisTaps<T, 0>> taps;
      place(task, over.level, p, taps);
      sum += weight * (over.level == 0 ? sum_taps(taps, texels, channel)
                                       : sum_taps(taps, pyramid.levels[over.level].texels, plane))
                          .d[0][0][0];
    });
    return static_cast<T>(sum);
  }
};

}  // namespace texwarp::detail
