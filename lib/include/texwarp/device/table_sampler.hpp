// The sampler for users' CUDA kernels, for every interpolation kernel whose weights are
// polynomials. It finds the taps and their weights, and sums them with the same code as the
// library's own CUDA kernels (stencils.hpp).
#pragma once

#include <texwarp/device/opaque.hpp>
#include <texwarp/device/sampler_state.hpp>
#if defined(__CUDACC__)
#include <texwarp/device/stencils.hpp>
#include <texwarp/math/general_sampler.hpp>
#endif

namespace texwarp {

/// A value and its derivatives, which are per sample, not per unit of length. Those along axes past
/// the rank are 0.
template <class T>
struct Gradient {
  T value;
  T dx;
  T dy;
  T dz;
};

namespace detail {

#if defined(__CUDACC__)
/// The slow fallback, which uses the general sampler and handles any position.
template <int Order, class T>
__device__ __noinline__ Gradient<T> gradient_anywhere(const cuda::Sampling<T>* sampling,
                                                      int channel, double x, double y, double z) {
  const SplineTask<T>& task = sampling->task;
  Triple<double> p{{x, y, z}};
  const Verdict verdict = judge(task.domain, p);
  if (verdict == Verdict::fill || verdict == Verdict::keep) {
    return {static_cast<T>(task.writer.fill[channel]), 0, 0, 0};
  }
  TapSummer<T, Order> summer(task, p);
  const Partials<T, Order> sum = summer(sampling->texels, channel);
  const T value = task.writer.template finish<T>().template to<T>(sum.d[0][0][0]);
  if (Order == 0 || verdict != Verdict::sample) {
    return {value, 0, 0, 0};
  }
  return {value, sum.d[Order][0][0], sum.d[0][Order][0], sum.d[0][0][Order]};
}

template <class T, int Rank>
struct Cells {
  Cell<T> at[Rank];
  /// False if the general sampler must compute the value.
  bool found;
};

/// Finds the cells of a position outside the quick range (see `QuickAxis`), by applying the
/// boundary.
template <class T, int Rank>
__device__ __noinline__ Cells<T, Rank> folded_cells(const SplineTask<T>* task, double x, double y,
                                                    double z) {
  const Triple<double> p{{x, y, z}};
  Cells<T, Rank> cells{{}, task->domain.holds(p)};
#pragma unroll
  for (int a = 0; a < Rank; ++a) {
    if (cells.found) {
      cells.at[a] = stored_cell(p[a], task->domain.axis[a], task->kernel[a], task->width);
    }
  }
  return cells;
}
#endif

template <int Rank, int Width, class T, bool Sinc>
class TableSampler {
  static_assert(Rank >= 1 && Rank <= max_rank, "the rank is 1, 2 or 3");
  static_assert(Width >= 2 && Width <= (Sinc ? max_width : 6), "no kernel has that many taps");
  static_assert(is_same<T, float> || is_same<T, double>, "samplers compute in float or double");

 public:
  using Value = T;
  static constexpr SamplerForm form{Method::spline, Rank, Width, Sinc};

#if defined(__CUDACC__)
  /// The value at (x), (x, y) or (x, y, z), with sample i at coordinate i.
  template <class... Coordinates>
  __device__ __forceinline__ T operator()(Coordinates... position) const {
    const auto p = point_of<Rank>(position...);
    const State state = state_.get();
    const Cells<T, Rank> cells = locate<Past::fold>(state.head, p);
    if (cells.found) {
      const T value = sum(state.head, footprint(state, cells));
      if (is_finite(value)) {
        return clip(state.head, value);
      }
    }
    return gradient_anywhere<0>(resident(state.head), state.head.channel, p[0], p[1], p[2]).value;
  }

  /// The value and its derivatives, in one pass.
  template <class... Coordinates>
  [[nodiscard]] __device__ __forceinline__ Gradient<T> gradient(Coordinates... position) const {
    const auto p = point_of<Rank>(position...);
    const State state = state_.get();
    const SplineHead& head = state.head;
    // Folding a coordinate into the image may reverse its axis, and so the sign of the derivative.
    // Such positions are left to the general sampler.
    const Cells<T, Rank> cells = locate<Past::give_up>(head, p);
    // The texture filter's 8-bit weights are too coarse for a derivative.
    if (cells.found && !is_filtered(head)) {
      Gradient<T> result = differentiate(state, cells);
      if (is_finite(result.value)) {
        result.value = clip(head, result.value);
        return result;
      }
    }
    return gradient_anywhere<1>(resident(head), head.channel, p[0], p[1], p[2]);
  }
#endif

  /// Returns the sampler of another channel of the image. A new sampler reads channel 0.
  [[nodiscard]] TEXWARP_INLINE TableSampler channel(int number) const {
    State state = state_.get();
    state.head.channel = number;
    TableSampler other{};
    other.state_ = Opaque<State>::of(state);
    return other;
  }

 private:
  using State = SplineState<T, Width, Sinc>;
  Opaque<State> state_;

#if defined(__CUDACC__)
  using Taps = Placing<T, Rank, Width>;
  static constexpr int degree = carried_degree<T>(Width, Sinc);
  static constexpr bool has_textures = is_same<T, float> && Rank > 1;

  __device__ __forceinline__ static const cuda::Sampling<T>* resident(const SplineHead& head) {
    return static_cast<const cuda::Sampling<T>*>(head.resident);
  }
  __device__ __forceinline__ static bool is_filtered(const SplineHead& head) {
    return has_textures && head.texels.texture.range != nullptr;
  }
  __device__ __forceinline__ static T clip(const SplineHead& head, T value) {
    return head.clip ? resident(head)->task.writer.template finish<T>().template to<T>(value)
                     : value;
  }

  /// What `locate` does with a position outside the quick range.
  enum class Past { fold, give_up };

  template <Past Rule, class C>
  __device__ __forceinline__ static Cells<T, Rank> locate(const SplineHead& head,
                                                          const Triple<C>& p) {
    Cells<T, Rank> cells{{}, head.one_kernel};
    bool quick = true;
#pragma unroll
    for (int a = 0; a < Rank; ++a) {
      quick &= (p[a] >= head.low[a]) & (p[a] < head.high[a]);
      // The shift comes after the floor, where adding it loses no bits.
      const C cell = floor(p[a]);
      const T shifted = static_cast<T>(p[a] - static_cast<decltype(cell + T{})>(cell)) + head.shift;
      const bool carries = head.shift != 0 && shifted >= 1;
      cells.at[a] = {static_cast<int>(cell) + head.to_first[a] + (carries ? 1 : 0),
                     carries ? shifted - 1 : shifted};
    }
    cells.found &= quick;
    return quick || !head.one_kernel || Rule == Past::give_up
               ? cells
               : folded_cells<T, Rank>(&resident(head)->task, p[0], p[1], p[2]);
  }

  /// Computes the weights, or their derivatives if `Order` is 1.
  template <int Order>
  __device__ __forceinline__ static void weigh(const State& state, T t, T (&weight)[Width]) {
#pragma unroll
    for (int k = 0; k < Width; ++k) {
      weight[k] = state.power[degree][k] * (Order == 1 ? degree : 1);
#pragma unroll
      for (int d = degree - 1; d >= Order; --d) {
        weight[k] = weight[k] * t + state.power[d][k] * (Order == 1 ? d : 1);
      }
    }
  }

  __device__ __forceinline__ static Taps footprint(const State& state,
                                                   const Cells<T, Rank>& cells) {
    Taps taps{};
#pragma unroll
    for (int a = 0; a < Rank; ++a) {
      taps.first[a] = cells.at[a].first;
      weigh<0>(state, cells.at[a].fraction, taps.weight[a]);
    }
    return taps;
  }

  __device__ __forceinline__ static T sum(const SplineHead& head, const Taps& taps) {
    if constexpr (has_textures) {
      if (is_filtered(head)) {
        const TextureTexels& texels = head.texels.texture;
        constexpr bool split = Sinc && Width % 4 == 2;
        return FilterStencil<Rank, Width, split>(taps, texels)(texels, head.channel);
      }
      if (head.texels.in_texture()) {
        return sum_exactly(head.texels.texture, taps, head.channel);
      }
    }
    return sum_exactly(head.texels.linear, taps, head.channel);
  }

  __device__ __forceinline__ static Gradient<T> differentiate(const State& state,
                                                              const Cells<T, Rank>& cells) {
    if constexpr (has_textures) {
      if (state.head.texels.in_texture()) {
        return differentiate(state, cells, state.head.texels.texture);
      }
    }
    return differentiate(state, cells, state.head.texels.linear);
  }

  /// The three sums of a plane read the same taps, which the compiler fetches once.
  template <class Storage>
  __device__ __forceinline__ static Gradient<T> differentiate(const State& state,
                                                              const Cells<T, Rank>& cells,
                                                              const Storage& texels) {
    const Taps taps = footprint(state, cells);
    Taps along[max_rank] = {taps, taps, taps};
#pragma unroll
    for (int a = 0; a < Rank; ++a) {
      weigh<1>(state, cells.at[a].fraction, along[a].weight[a]);
    }
    Gradient<T> sum{};
    constexpr int planes = Rank == 3 ? Width : 1;
#pragma unroll(planes > 4 ? 1 : planes)
    for (int k = 0; k < planes; ++k) {
      const auto plane = [&](const Taps& weights) {
        return sum_plane(texels, weights, taps.first[2] + k, state.head.channel);
      };
      const T weight = Rank == 3 ? select(taps.weight[Rank - 1], k) : 1;
      const T value = plane(taps);
      sum.value += weight * value;
      sum.dx += weight * plane(along[0]);
      sum.dy += Rank > 1 ? weight * plane(along[1]) : 0;
      sum.dz += Rank > 2 ? select(along[2].weight[Rank - 1], k) * value : 0;
    }
    return sum;
  }
#endif
};

}  // namespace detail

/// The sampler for `linear` (`Taps` = 2); for `bspline2`, `bspline3`, `keys` and `mitchell` (4);
/// and for `bspline4` and `bspline5` (6). `T` is double for images of float64 and of 32- and 64-bit
/// integers.
template <int Rank, int Taps, class T = float>
using PolynomialSampler = detail::TableSampler<Rank, (Taps + 1) / 2 * 2, T, false>;

/// The sampler for Lanczos and the other windowed sincs.
template <int Rank, int Radius, class T = float>
using SincSampler = detail::TableSampler<Rank, 2 * Radius, T, true>;

using Linear2D = PolynomialSampler<2, 2>;
using Linear3D = PolynomialSampler<3, 2>;
using Cubic2D = PolynomialSampler<2, 4>;
using Cubic3D = PolynomialSampler<3, 4>;

}  // namespace texwarp
