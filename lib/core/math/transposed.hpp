// The general (unoptimised) backward passes of a sampler: scattering an output's value to its taps,
// and the gradient with respect to an output's position.
#pragma once

#include <texwarp/math/gaussian_sampler.hpp>
#include <texwarp/math/probes.hpp>

namespace texwarp::detail {

/// The axes of `task` describe the sums that are scattered to. Its writer's array holds the values
/// that are scattered.
template <class T>
struct ScatterTask {
  SplineTask<T> task;
  Probing<T> probing;
  bool is_gaussian;
  Triple<GaussianShape> gaussian;

  /// Calls `visit(footprint)`, unless the outside rule fills or keeps the output.
  template <class Visit>
  TEXWARP_INLINE void with_footprint(const Triple<Index>& at, int item, const Visit& visit) const {
    Triple<double> p = task.position(at, item);
    const Verdict verdict = judge(task.domain, p);
    if (verdict == Verdict::sample || verdict == Verdict::sample_nearest) {
      visit(probing.footprint(task, at, item, p, verdict));
    }
  }

  /// Calls `add(offset, weight)` for each tap with a non-zero weight. `offset` indexes a dense
  /// array of sums for the footprint's pyramid level.
  template <class Add>
  TEXWARP_INLINE void for_each_tap(const Footprint& footprint, const Add& add) const {
    const Triple<Axis>& axis =
        footprint.level == 0 ? task.domain.axis : probing.pyramid.levels[footprint.level].axis;
    const Index row = axis[0].count;
    const Index plane = row * axis[1].count;
    if (is_gaussian) {
      const Array sums{nullptr, {}, task.domain.stored_size(), {{1, row, plane}}};
      GaussianFootprint(sums, gaussian, footprint.first)
          .for_each_tap(
              [&](Index offset, double weight, double /*distance*/) { add(offset, weight); });
      return;
    }
    footprint.for_each_probe([&](const Triple<double>& p, double share) {
      Triple<AxisTaps<T, 0>> taps;
      probing.place(task, footprint.level, p, taps);
      TEXWARP_NO_UNROLL
      for (int zy = 0; zy < taps[2].count * taps[1].count; ++zy) {
        const int z = zy / taps[1].count;
        const int y = zy - z * taps[1].count;
        const double across = share * taps[2].weight[0][z] * taps[1].weight[0][y];
        TEXWARP_NO_UNROLL
        for (int x = 0; x < taps[0].count; ++x) {
          if (const double weight = across * taps[0].weight[0][x]; weight != 0) {
            add(taps[2].stored[z] * plane + taps[1].stored[y] * row + taps[0].stored[x], weight);
          }
        }
      }
    });
  }
};

/// The array that receives the gradients with respect to positions, with one channel per axis.
struct PositionGradients {
  Array array;
  Index item_stride;
  /// A factor for the gradient along each axis.
  Triple<double> scale;
  /// If set, the gradient is 0 on an axis's first and last samples, as in PyTorch's padding modes.
  bool flat_ends;

  [[nodiscard]] TEXWARP_INLINE Index offset(const Triple<Index>& at, int item, int a) const {
    return array.offset(at) + item * item_stride + a * array.channel_stride;
  }
  [[nodiscard]] TEXWARP_INLINE bool is_flat(const Axis& axis, double x) const {
    return flat_ends && (x == 0 || x == static_cast<double>(axis.size - 1));
  }
  [[nodiscard]] TEXWARP_INLINE double factor(const Axis& axis, int a, double x) const {
    return is_flat(axis, x) ? 0 : scale[a];
  }
};

/// Writes the gradient, with respect to an output's position, of a weighted sum of its channels.
/// The weights are that output's values in the writer's array.
template <class T, class Texels>
TEXWARP_INLINE void write_position_gradient(const SplineTask<T>& task, const Texels& texels,
                                            const PositionGradients& to, const Triple<Index>& at,
                                            int item) {
  const Triple<double> p = task.position(at, item);
  const Array& values = task.writer.array;
  const bool is_inside = task.domain.holds(p);
  Triple<double> sum{};
  TapSummer<T, 1> summer(task, p);
  for (Index channel = 0; is_inside && channel < task.domain.channels; ++channel) {
    const Partials<T, 1> partials = summer(texels, channel);
    const auto value = values.load<double>(task.pixel(at, item) + channel * values.channel_stride);
    sum = {{sum[0] + value * partials.d[1][0][0], sum[1] + value * partials.d[0][1][0],
            sum[2] + value * partials.d[0][0][1]}};
  }
  for (int a = 0; a < task.domain.rank; ++a) {
    to.array.store(to.offset(at, item, a), sum[a] * to.factor(task.domain.axis[a], a, p[a]));
  }
}

/// The corrections that the prefilter's transpose makes to the ends of a line of sums.
enum class Mending {
  /// Under `mirror` the filter's matrix is symmetric, except that the two end samples count half.
  doubled,
  halved,
  /// Under `clamp` the halo repeats the end samples, so its sums are added to theirs.
  gathered,
};

template <class T>
TEXWARP_INLINE void mend_ends(T* line, Index stride, const Axis& axis, Mending how) {
  T& first = line[-axis.first * stride];
  T& last = line[(axis.size - 1 - axis.first) * stride];
  if (how != Mending::gathered) {
    const T factor = how == Mending::doubled ? 2 : T{0.5};
    first *= factor;
    last *= factor;
    return;
  }
  T before = 0;
  T after = 0;
  for (Index i = 0; i < -axis.first; ++i) {
    before += line[i * stride];
    after += line[(axis.count - 1 - i) * stride];
  }
  first += before;
  last += after;
}

}  // namespace texwarp::detail
