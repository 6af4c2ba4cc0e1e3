// The general sampler, which handles any polynomial kernel, any outside rule, derivatives, and data
// that is not finite. The optimised samplers fall back to it for the outputs that they cannot
// handle.
#pragma once

#include <texwarp/math/task.hpp>

namespace texwarp::detail {

/// The taps of one axis, with the derivatives of their weights up to `Order`.
template <class T, int Order>
struct AxisTaps {
  int count;
  /// Whether the position is exactly on a knot. Only then is a weight of 0 known to be exact,
  /// rather than a result of rounding, so that its tap may be ignored.
  bool on_knot;
  Index stored[max_width];
  T weight[Order + 1][max_width];

  TEXWARP_INLINE void place(const AxisKernel<T>& kernel, const Axis& axis, int width, double x,
                            double tolerance) {
    const Cell<T> cell = lattice_cell(x, axis, kernel, width, tolerance);
    count = kernel.end - kernel.begin;
    on_knot = cell.fraction == 0;
    TEXWARP_NO_UNROLL
    for (int k = 0; k < count; ++k) {
      stored[k] = axis.stored_at(cell.first + kernel.begin + k);
      for (int order = 0; order <= Order; ++order) {
        weight[order][k] = kernel.weight(kernel.begin + k, cell.fraction, order);
      }
    }
  }

  [[nodiscard]] TEXWARP_INLINE T times(int order, int k, T value) const {
    return on_knot && weight[order][k] == 0 ? 0 : weight[order][k] * value;
  }
};

/// `d[i][j][k]` is differentiated i times in x, j times in y and k times in z.
template <class T, int Order>
struct Partials {
  T d[Order + 1][Order + 1][Order + 1];
};

template <class T, int Order, class Texels>
TEXWARP_INLINE Partials<T, Order> sum_taps(const Triple<AxisTaps<T, Order>>& taps,
                                           const Texels& texels, Index channel) {
  Partials<T, Order> volume{};
  TEXWARP_NO_UNROLL
  for (int z = 0; z < taps[2].count; ++z) {
    T plane[Order + 1][Order + 1] = {};
    TEXWARP_NO_UNROLL
    for (int y = 0; y < taps[1].count; ++y) {
      T row[Order + 1] = {};
      TEXWARP_NO_UNROLL
      for (int x = 0; x < taps[0].count; ++x) {
        const T value = texels.template load<T>(
            {{taps[0].stored[x], taps[1].stored[y], taps[2].stored[z]}}, channel);
        for (int i = 0; i <= Order; ++i) {
          row[i] += taps[0].times(i, x, value);
        }
      }
      for (int i = 0; i <= Order; ++i) {
        for (int j = 0; i + j <= Order; ++j) {
          plane[i][j] += taps[1].times(j, y, row[i]);
        }
      }
    }
    for (int i = 0; i <= Order; ++i) {
      for (int j = 0; i + j <= Order; ++j) {
        for (int k = 0; i + j + k <= Order; ++k) {
          volume.d[i][j][k] += taps[2].times(k, z, plane[i][j]);
        }
      }
    }
  }
  return volume;
}

/// Sums the taps at one position, for any channel.
template <class T, int Order>
class TapSummer {
 public:
  TEXWARP_INLINE TapSummer(const SplineTask<T>& task, const Triple<double>& p)
      : task_(task), p_(p) {}

  template <class Texels>
  TEXWARP_INLINE Partials<T, Order> operator()(const Texels& texels, Index channel) {
    for (;; tolerance_ = tie_tolerance, placed_ = false) {
      TEXWARP_NO_UNROLL
      for (int a = 0; !placed_ && a < max_rank; ++a) {
        taps_[a].place(task_.kernel[a], task_.domain.axis[a], task_.width, p_[a], tolerance_);
      }
      placed_ = true;
      const Partials<T, Order> partials = sum_taps(taps_, texels, channel);
      if (is_finite(partials.d[0][0][0]) || tolerance_ == tie_tolerance) {
        return partials;
      }
    }
  }

 private:
  const SplineTask<T>& task_;
  Triple<double> p_;
  /// How near a knot counts as on it. If a result is not finite, it is computed again with
  /// `tie_tolerance`, so that a tap of negligible weight does not spread a NaN.
  double tolerance_ = knot_tolerance<T>;
  bool placed_ = false;
  Triple<AxisTaps<T, Order>> taps_;
};

/// Writes the derivatives of one channel along the axes of the points, by the chain rule.
template <class T, int Order>
TEXWARP_INLINE void write_derivatives(const Task& task, const Derivatives& out,
                                      const Partials<T, Order>& partials, Index point,
                                      Index channel) {
  const auto& m = task.mapping.affine.m;
  const auto term = [&](double factor, int a, int b) {
    const auto order = [&](int axis) { return (a == axis ? 1 : 0) + (b == axis ? 1 : 0); };
    return factor == 0 ? 0 : factor * partials.d[order(0)][order(1)][order(2)];
  };
  const int rank = task.domain.rank;
  for (int j = 0; j < rank; ++j) {
    double slope = 0;
    for (int a = 0; a < rank; ++a) {
      slope += term(m[a][j], a, -1);
    }
    out.gradients.store(
        out.gradients.offset({{j, point, 0}}) + channel * out.gradients.channel_stride, slope);
    if constexpr (Order == 2) {
      for (int k = 0; k < rank; ++k) {
        double curvature = 0;
        for (int ab = 0; ab < rank * rank; ++ab) {
          curvature += term(m[ab / rank][j] * m[ab % rank][k], ab / rank, ab % rank);
        }
        out.hessians.store(
            out.hessians.offset({{j, k, point}}) + channel * out.hessians.channel_stride,
            curvature);
      }
    }
  }
}

/// Computes and writes channels [begin, end) of the output at `at`. `texels` must already point to
/// this item's coefficients.
template <int Order, class T, class Texels>
TEXWARP_INLINE void sample_general(const SplineTask<T>& task, const Texels& texels,
                                   const Triple<Index>& at, Index begin, Index end,
                                   const Derivatives* derivatives, int item = 0) {
  Triple<double> p = task.position(at, item);
  const Verdict verdict = judge(task.domain, p);
  if (verdict == Verdict::keep) {
    return;
  }
  if constexpr (Order > 0) {
    for (Index channel = begin; verdict != Verdict::sample && channel < end; ++channel) {
      write_derivatives(task, *derivatives, Partials<T, Order>{}, at[0], channel);
    }
  }
  if (verdict == Verdict::fill) {
    task.writer.write_fill(task.pixel(at, item));
    return;
  }

  TapSummer<T, Order> summer(task, p);
  PixelWriter<T> pixel(task.writer, task.pixel(at, item), task.items.image_of(item));
  for (Index channel = begin; channel < end; ++channel) {
    const Partials<T, Order> partials = summer(texels, channel);
    pixel.put(channel, partials.d[0][0][0]);
    if constexpr (Order > 0) {
      if (verdict == Verdict::sample) {
        write_derivatives(task, *derivatives, partials, at[0], channel);
      }
    }
  }
  pixel.close();
}

}  // namespace texwarp::detail
