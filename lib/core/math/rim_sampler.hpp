// Blends the rim of a 2-D image into the existing output, as OpenCV 5 does with a transparent
// border: a tap outside the image reads the output pixel that is about to be replaced.
#pragma once

#include <texwarp/math/discrete_sampler.hpp>

namespace texwarp::detail {

/// How far, in samples, the rim overlaps the area that the usual samplers write, so that rounding
/// leaves no gap between them. In the overlap, taps outside the image have negligible weight.
constexpr double rim_overlap = 1e-7;

/// The weight of the linear kernel for 2 taps, or of cubic convolution with a = -0.75 for 4.
TEXWARP_INLINE double rim_weight(int taps, double distance) {
  const double d = abs_of(distance);
  if (taps == 2) {
    return 1 - d;
  }
  return d <= 1 ? (1.25 * d - 2.25) * d * d + 1 : -0.75 * (d - 1) * (d - 2) * (d - 2);
}

TEXWARP_INLINE bool is_on_rim(const DiscreteTask& task, const Triple<double>& p) {
  const double width = task.rim_width + rim_overlap;
  const auto is_within = [&](int a) {
    return p[a] > task.domain.inside[a].low + width && p[a] < task.domain.inside[a].high - width;
  };
  return task.domain.holds(p) && !(is_within(0) && is_within(1));
}

/// Blends the output at the offset `pixel`, if its position `p` is on the rim. Image and output
/// both hold `E`.
template <class E>
TEXWARP_INLINE void blend_rim(const DiscreteTask& task, const E* samples, Index pixel,
                              const Triple<double>& p) {
  if (!is_on_rim(task, p)) {
    return;
  }
  const Array& output = task.writer.array;
  const int first = 1 - task.taps / 2;
  const double cell[] = {floor_of(p[0]), floor_of(p[1])};
  const Index column = task.domain.axis[0].index_of(cell[0]);
  const Index row = task.domain.axis[1].index_of(cell[1]);
  TEXWARP_NO_UNROLL
  for (Index channel = 0; channel < task.domain.channels; ++channel) {
    const E* image = samples + channel * task.image.channel_stride;
    const Index to = pixel + channel * output.channel_stride;
    const E beneath = static_cast<const E*>(output.data)[to];
    double sum = 0;
    TEXWARP_NO_UNROLL
    for (int tap = 0; tap < task.taps * task.taps; ++tap) {
      const int x = first + tap % task.taps;
      const int y = first + tap / task.taps;
      const double weight =
          rim_weight(task.taps, p[0] - cell[0] - x) * rim_weight(task.taps, p[1] - cell[1] - y);
      const Index from = tap_offset(task, 0, column + x) + tap_offset(task, 1, row + y);
      // Skips taps of weight 0, so that a NaN spoils only the outputs that depend on it.
      sum += weight == 0 ? 0 : weight * convert<double>(is_fill(from) ? beneath : image[from]);
    }
    static_cast<E*>(output.data)[to] = Finish<double>{false, Rounding::nearest, 0, 0, 0}.to<E>(sum);
  }
}

/// Writes the output at the offset `pixel` by any method that reads the samples themselves.
template <class E, Method Kind>
TEXWARP_INLINE void write_discrete(const DiscreteTask& task, const E* samples, Index pixel,
                                   const Triple<double>& p) {
  if constexpr (Kind == Method::rim) {
    blend_rim<E>(task, samples, pixel, p);
  } else {
    sample_discrete<E, Kind>(task, samples, pixel, p);
  }
}

}  // namespace texwarp::detail
