// The ways that a GPU thread sums the taps around one position. A stencil is made once for a
// position, and then gives the value of any channel.
#pragma once

#include <texwarp/device/texture_texels.hpp>
#include <texwarp/math/linear_texels.hpp>
#include <texwarp/math/weights.hpp>

namespace texwarp::detail {

/// Finds the cell of a coordinate in the quick range (see `QuickAxis`).
template <class T>
__device__ __forceinline__ Cell<T> quick_cell(double x, const QuickAxis& quick) {
  x += quick.shift;
  if constexpr (sizeof(T) == sizeof(double)) {
    const double cell = floor(x);
    return {static_cast<int>(cell) + quick.to_first, x - cell};
  } else {
    // This avoids slow conversions from double. After the addition, the mantissa holds x + 2^27 in
    // 28.24 fixed point.
    const double fixed = __dadd_rd(x, 0x1.8p28);
    const auto low = static_cast<unsigned>(__double2loint(fixed));
    const unsigned cell = __funnelshift_r(low, __double2hiint(fixed), 24);
    constexpr unsigned cell_at_zero = 0xB8000000;
    return {static_cast<int>(cell - cell_at_zero + quick.to_first),
            static_cast<float>(static_cast<int>(low & 0xffffffU)) * 0x1p-24F};
  }
}

template <class T>
__device__ __noinline__ Cell<T> folded_cell(double x, const Axis* axis, const AxisKernel<T>* kernel,
                                            int width) {
  return stored_cell(x, *axis, *kernel, width);
}

/// The first stored entry and the weights on each axis.
template <class T, int Rank, int Width>
struct Placing {
  Triple<Index> first;
  T weight[Rank][Width];
};

template <int Width, class T, int Rank>
__device__ __forceinline__ Placing<T, Rank, Width> footprint_of(const Triple<AxisKernel<T>>& kernel,
                                                                const Cell<T> (&cell)[Rank]) {
  Placing<T, Rank, Width> taps{};
  T fraction[Rank];
#pragma unroll
  for (int a = 0; a < Rank; ++a) {
    taps.first[a] = cell[a].first;
    fraction[a] = cell[a].fraction;
  }
  weigh(kernel.at, fraction, taps.weight);
  return taps;
}

/// Finds the taps and the weights of a position, for the library's own CUDA kernels.
template <class T>
struct Locator {
  const Domain& domain;
  const Triple<AxisKernel<T>>& kernel;
  const Triple<QuickAxis>& quick;

  template <int Rank>
  [[nodiscard]] __device__ __forceinline__ bool is_quick(const Triple<double>& p) const {
    return quick[0].range.holds(p[0]) & (Rank < 2 || quick[1].range.holds(p[1])) &
           (Rank < 3 || quick[2].range.holds(p[2]));
  }

  template <int Width, int Rank>
  __device__ __forceinline__ void find_cells(const Triple<double>& p, Cell<T> (&cell)[Rank]) const {
#pragma unroll
    for (int a = 0; a < Rank; ++a) {
      cell[a] = quick_cell<T>(p[a], quick[a]);
    }
    if (!is_quick<Rank>(p)) {
#pragma unroll
      for (int a = 0; a < Rank; ++a) {
        if (!quick[a].range.holds(p[a])) {
          cell[a] = folded_cell(p[a], &domain.axis[a], &kernel[a], Width);
        }
      }
    }
  }

  template <int Rank, int Width>
  [[nodiscard]] __device__ __forceinline__ Placing<T, Rank, Width> footprint(
      const Triple<double>& p) const {
    Cell<T> cell[Rank];
    find_cells<Width>(p, cell);
    return footprint_of<Width>(kernel, cell);
  }
};

/// The sum over x and y in plane `z`, by Width^2 loads.
template <class T, int Rank, int Width>
__device__ __forceinline__ T sum_plane(const LinearTexels& texels, const Placing<T, Rank, Width>& f,
                                       Index z, Index channel) {
  const T* tap = texels.address<T>({{f.first[0], f.first[1], z}}, channel);
  T plane = 0;
#pragma unroll
  for (int j = 0; j < Width; ++j, tap += texels.row) {
    T row = 0;
#pragma unroll
    for (int i = 0; i < Width; ++i) {
      row += f.weight[0][i] * __ldg(tap + i);
    }
    if constexpr (Rank == 1) {
      return row;
    } else {
      plane += f.weight[1][j] * row;
    }
  }
  return plane;
}

/// The sum over x and y in plane `z`, by (Width / 2)^2 texture gathers of four texels each.
template <int Rank, int Width>
__device__ __forceinline__ float sum_plane(const TextureTexels& texels,
                                           const Placing<float, Rank, Width>& f, Index z,
                                           Index channel) {
  const auto x = static_cast<float>(static_cast<int>(f.first[0]));
  const auto y = static_cast<float>(static_cast<int>(f.first[1]));
  const int layer = texels.layer(static_cast<int>(z), channel);
  float plane = 0;
#pragma unroll
  for (int j = 0; j < Width; j += 2) {
    float rows[2] = {};
#pragma unroll
    for (int i = 0; i < Width; i += 2) {
      const TextureTexels::Quad q = texels.gather(x + i, y + j, layer);
      rows[0] = rows[0] + f.weight[0][i] * q.at[0][0] + f.weight[0][i + 1] * q.at[0][1];
      rows[1] = rows[1] + f.weight[0][i] * q.at[1][0] + f.weight[0][i + 1] * q.at[1][1];
    }
    plane = plane + f.weight[1][j] * rows[0] + f.weight[1][j + 1] * rows[1];
  }
  return plane;
}

/// The weighted sum of `plane(k)`. Past 6 planes, unrolling costs build time and gains nothing.
template <class T, int Count, class Plane>
__device__ __forceinline__ T sum_planes(const T (&weight)[Count], const Plane& plane) {
  T sum = 0;
#pragma unroll(Count > 6 ? 1 : Count)
  for (int k = 0; k < Count; ++k) {
    sum += select(weight, k) * plane(k);
  }
  return sum;
}

template <class Storage, class T, int Rank, int Width>
__device__ __forceinline__ T sum_exactly(const Storage& texels, const Placing<T, Rank, Width>& f,
                                         Index channel) {
  if constexpr (Rank < 3) {
    return sum_plane(texels, f, 0, channel);
  } else {
    return sum_planes(f.weight[2],
                      [&](int k) { return sum_plane(texels, f, f.first[2] + k, channel); });
  }
}

template <class T, int Rank, int Width, class Storage>
class ExactStencil {
 public:
  using Value = T;
  using Texels = Storage;
  static constexpr int rank = Rank;
  static constexpr int width = Width;

  __device__ __forceinline__ ExactStencil(const Placing<T, Rank, Width>& f,
                                          const Texels& /*texels*/, int /*image*/ = 0)
      : footprint_(f) {}

  __device__ __forceinline__ T operator()(const Texels& texels, Index channel) const {
    return sum_exactly(texels, footprint_, channel);
  }

 private:
  Placing<T, Rank, Width> footprint_;
};

/// Sums taps with the texture unit's linear filter. Two neighbouring taps whose weights have the
/// same sign take one fetch, at the point between them that gives the ratio of their weights. With
/// `Split`, the two middle taps are fetched singly: see `first_tap_of_fetch`.
template <int Rank, int Width, bool Split>
class FilterStencil {
 public:
  using Value = float;
  using Texels = TextureTexels;
  static constexpr int rank = Rank;
  static constexpr int width = Width;

  /// The result of `TextureTexels::middle`, so that a thread that makes many stencils reads it
  /// once.
  struct Middle {
    float value;
  };

  __device__ __forceinline__ FilterStencil(const Placing<float, Rank, Width>& f,
                                           const TextureTexels& texels, int image = 0)
      : FilterStencil(f, texels, Middle{texels.middle(image)}) {}

  __device__ __forceinline__ FilterStencil(const Placing<float, Rank, Width>& f,
                                           const TextureTexels& texels, Middle middle) {
    const auto first = [&](int a) { return static_cast<int>(f.first[a]); };
    sign_ = texels.sign(first(0), first(1), first(2));
    middle_ = middle.value;
#pragma unroll
    for (int a = 0; a < Rank; ++a) {
      const float odd_sign = (texels.alternating >> a & 1) != 0 ? -1.0F : 1.0F;
      float total = 0;
#pragma unroll
      for (int n = 0; n < fetches; ++n) {
        const int tap = first_tap_of_fetch(n, Width, Split);
        const bool pair = first_tap_of_fetch(n + 1, Width, Split) == tap + 2;
        const float near = f.weight[a][tap];
        const float far = pair ? f.weight[a][tap + 1] : 0;
        total += near + far;
        const float merged = near + odd_sign * far;
        weight_[a][n] = tap % 2 == 1 ? odd_sign * merged : merged;
        // Saturating also takes 0 / 0 to 0.
        const float between = pair ? __saturatef(__fdividef(odd_sign * far, merged)) : 0;
        at_[a][n] = static_cast<float>(first(a)) + (tap + 0.5F) + between;
      }
      middle_ *= total;
    }
  }

  __device__ __forceinline__ float operator()(const TextureTexels& texels, Index channel) const {
    const int layer = texels.layer(0, channel);
    const auto plane = [&](float z) {
      return sum_planes(weight_[1], [&](int j) {
        return sum_planes(weight_[0], [&](int i) {
          return Rank == 3 ? tex3D<float>(texels.texture, at_[0][i], at_[1][j], z)
                           : tex2DLayered<float>(texels.texture, at_[0][i], at_[1][j], layer);
        });
      });
    };
    if constexpr (Rank == 3) {
      const auto depth = static_cast<float>(layer);
      return middle_ +
             sign_ * sum_planes(weight_[2], [&](int k) { return plane(at_[2][k] + depth); });
    } else {
      return middle_ + sign_ * plane(0);
    }
  }

 private:
  static constexpr int fetches = Width / 2 + (Split ? 1 : 0);

  float at_[Rank][fetches];
  float weight_[Rank][fetches];
  float sign_;
  float middle_;
};

}  // namespace texwarp::detail
