// Fills a tile in shared memory with the coefficients that a block's outputs read. The boundary
// rule is applied while loading, so sampling needs no boundary code.
#pragma once

#include <cuda_pipeline_primitives.h>

#include "cuda/grid/tile_plan.hpp"
#include "cuda/sampler.cuh"

namespace texwarp::detail::cuda {

constexpr int tile_threads = 512;

/// Divides by a constant with one multiplication. For texel indices within a tile, which are below
/// 2^16.
class Divisor {
 public:
  explicit Divisor(int value) : value_(value), inverse_((1U << 31U) / value + 1) {}

  [[nodiscard]] __device__ int value() const { return value_; }
  [[nodiscard]] __device__ int quotient(int n) const {
    return static_cast<int>(__umulhi(2 * n, inverse_));
  }
  [[nodiscard]] __device__ int remainder(int n) const { return n - quotient(n) * value_; }

 private:
  int value_;
  unsigned inverse_;
};

/// How the loads of a tile are divided among a block's threads.
struct TileLayout : TilePlan {
  explicit TileLayout(const TilePlan& plan)
      : TilePlan(plan),
        texels_across(plan.extent[0]),
        pairs_across(plan.extent[0] / 2),
        quads(plan.extent[0] * plan.extent[1] / 4),
        teams(std::clamp(tile_threads / (plan.extent[0] * plan.extent[1] / 4), 1, plan.extent[2])) {
  }

  Divisor texels_across;
  Divisor pairs_across;
  /// The number of 2 x 2 texture gathers in one plane. If the block has threads for several planes,
  /// it forms that many `teams`.
  Divisor quads;
  int teams;
};

/// Where each index of a tile is read from: an entry of a texture, or an offset in memory.
struct TileSources {
  Index at[max_rank][most_tile_extent];
  /// For each axis, whether the tile lies within the stored range, so that it needs neither the
  /// boundary rule nor the fill value.
  bool straight[max_rank];
};

// The source of a lattice index, for each kind of storage.

__device__ __forceinline__ Index source_of(const TextureTexels& /*texels*/, const Axis& axis,
                                           int /*a*/, Index i) {
  // Mapping to a sample inside the image, never to the halo, keeps lattice neighbours adjacent in
  // the texture.
  return axis.stored_at(is_periodic(axis.boundary) ? axis.sample_at(i) : i);
}
__device__ __forceinline__ Index source_of(const LinearTexels& texels, const Axis& axis, int a,
                                           Index i) {
  return axis.stored_at(i) * (a == 0 ? 1 : (a == 1 ? texels.row : texels.plane));
}
__device__ __forceinline__ Index source_of(const ImageTexels& texels, const Axis& /*axis*/, int a,
                                           Index i) {
  return texels.offset(a, i);
}

/// The range of lattice indices that are stored contiguously. For the caller's image, that has no
/// halo.
template <class Form>
__device__ __forceinline__ Axis straight_part(const Axis& axis) {
  return is_same<Form, ImageTexels> ? Axis{axis.size, axis.boundary, 0, axis.size} : axis;
}

/// One whole warp must call this. The tile starts at lattice index `first` on axis `a`.
template <class Form>
__device__ __forceinline__ void find_sources(const Form& texels, const Axis& axis, int a,
                                             Index first, const TileLayout& layout,
                                             TileSources& sources) {
  for (auto i = static_cast<int>(threadIdx.x % 32); i < layout.extent[a]; i += 32) {
    sources.at[a][i] = source_of(texels, axis, a, first + i);
  }
  if (threadIdx.x % 32 == 0) {
    const Axis straight = straight_part<Form>(axis);
    sources.straight[a] =
        first >= straight.first && first + layout.extent[a] <= straight.first + straight.count;
  }
}

/// Calls `visit(offset in memory, place in the tile)` for the first plane's runs of `Run` texels.
template <int Run, class Visit>
__device__ __forceinline__ void for_each_column(const TileLayout& layout,
                                                const TileSources& sources, float* tile,
                                                const Visit& visit) {
  const Divisor& across = Run == 1 ? layout.texels_across : layout.pairs_across;
  for (auto i = static_cast<int>(threadIdx.x); i < across.value() * layout.extent[1];
       i += tile_threads) {
    const int x = across.remainder(i) * Run;
    const int y = across.quotient(i);
    visit(sources.at[0][x] + sources.at[1][y], tile + (y * layout.row + x));
  }
}

template <int Run>
__device__ __forceinline__ void copy_tile(const float* data, const TileLayout& layout,
                                          const TileSources& sources, float* tile) {
  for_each_column<Run>(layout, sources, tile, [&](Index column, float* to) {
    const float* from = data + column;
    if (sources.straight[2]) {
      const Index stride = layout.extent[2] > 1 ? sources.at[2][1] - sources.at[2][0] : 0;
      from += sources.at[2][0];
#pragma unroll 4
      for (int z = 0; z < layout.extent[2]; ++z, to += layout.plane, from += stride) {
        __pipeline_memcpy_async(to, from, Run * sizeof(float));
      }
    } else {
#pragma unroll 1
      for (int z = 0; z < layout.extent[2]; ++z, to += layout.plane) {
        __pipeline_memcpy_async(to, from + sources.at[2][z], Run * sizeof(float));
      }
    }
  });
  __pipeline_commit();
  __pipeline_wait_prior(0);
}

__device__ __forceinline__ void copy_floats(const float* data, const TileLayout& layout,
                                            const TileSources& sources, float* tile) {
  if (layout.in_pairs && sources.straight[0]) {
    copy_tile<2>(data, layout, sources, tile);
  } else {
    copy_tile<1>(data, layout, sources, tile);
  }
}

template <int Width>
__device__ __forceinline__ void load_tile(const LinearTexels& texels, Index channel,
                                          const TileLayout& layout, const TileSources& sources,
                                          float* tile) {
  copy_floats(texels.address<float>({}, channel), layout, sources, tile);
}

template <class E>
__device__ __forceinline__ void convert_tile(const E* data, float fill, const TileLayout& layout,
                                             const TileSources& sources, float* tile) {
  // The number of loads that are in flight before the first is used.
  constexpr int at_once = 7;
  const int last = layout.extent[2] - 1;
  for_each_column<1>(layout, sources, tile, [&](Index column, float* to) {
#pragma unroll 1
    for (int z = 0; z <= last; z += at_once) {
      float value[at_once];
#pragma unroll
      for (int b = 0; b < at_once; ++b) {
        const Index from = column + sources.at[2][min(z + b, last)];
        value[b] = is_fill(from) ? fill : convert<float>(data[from]);
      }
#pragma unroll
      for (int b = 0; b < at_once; ++b) {
        to[min(z + b, last) * layout.plane] = value[b];
      }
    }
  });
}

template <int Width>
__device__ __forceinline__ void load_tile(const ItemImage& own, Index channel,
                                          const TileLayout& layout, const TileSources& sources,
                                          float* tile) {
  const ImageTexels& texels = own.sampling.texels;
  const Array& image = texels.image;
  const Index first = own.start_of(channel);
  bool fills = false;
#pragma unroll
  for (int a = 0; a < max_rank; ++a) {
    fills |= texels.axis[a].boundary == Boundary::constant && !sources.straight[a];
  }
  if (image.type == ElementType::float32 && !fills) {
    copy_floats(static_cast<const float*>(image.data) + first, layout, sources, tile);
    return;
  }
  with_element(image.type, [&](auto element) {
    using E = typename decltype(element)::Type;
    if constexpr (fits_a_float<E>) {
      convert_tile(static_cast<const E*>(image.data) + first,
                   static_cast<float>(texels.fill[channel]), layout, sources, tile);
    }
  });
}

/// Two neighbouring lattice entries, each given as the first or second of two adjacent texels.
struct Pair {
  float first;
  bool takes_second[2];

  __device__ Pair(const Index* stored) {
    const auto a = static_cast<int>(stored[0]);
    const auto b = static_cast<int>(stored[1]);
    // Only `wrap` makes the index jump, from the last sample to the first. The halo repeats the
    // first sample after the last, so the next texel serves.
    const bool jumps = abs(a - b) > 1;
    first = static_cast<float>(jumps ? a : min(a, b));
    takes_second[0] = !jumps && a > b;
    takes_second[1] = jumps || b > a;
  }
  [[nodiscard]] __device__ bool is_plain() const { return !takes_second[0] && takes_second[1]; }
};

template <int Width>
__device__ __forceinline__ void store_pair(const float (&pair)[2], float* to) {
  // Only a kernel width of 8 gives odd pitches, which rule out an aligned 8-byte store.
  if constexpr (Width == 8) {
    to[0] = pair[0];
    to[1] = pair[1];
  } else {
    // In assembly, because the compiler would split a float2 built from two registers into two
    // stores.
    asm volatile("st.shared.v2.f32 [%0], {%1, %2};"
                 :
                 : "r"(static_cast<unsigned>(__cvta_generic_to_shared(to))), "f"(pair[0]),
                   "f"(pair[1])
                 : "memory");
  }
}

template <int Width>
__device__ __forceinline__ void load_tile(const TextureTexels& texels, Index channel,
                                          const TileLayout& layout, const TileSources& sources,
                                          float* tile) {
  const int teams = layout.teams;
  for (auto i = static_cast<int>(threadIdx.x); i < layout.quads.value() * teams;
       i += tile_threads) {
    const int quad_number = layout.quads.remainder(i);
    const int x = layout.pairs_across.remainder(quad_number) * 2;
    const int y = layout.pairs_across.quotient(quad_number) * 2;
    const Pair columns(sources.at[0] + x);
    const Pair rows(sources.at[1] + y);
    // The number of gathers that are in flight before the first is used.
    constexpr int at_once = 7;
    const int last = layout.extent[2] - 1;
    float* const column = tile + (y * layout.row + x);
    for (int z = layout.quads.quotient(i); z <= last; z += at_once * teams) {
      // Past the end a team repeats its own last plane.
      int depth[at_once] = {z};
      TextureTexels::Quad quad[at_once];
#pragma unroll
      for (int b = 0; b < at_once; ++b) {
        if (b > 0) {
          depth[b] = z + b * teams <= last ? z + b * teams : depth[b - 1];
        }
        const auto plane = static_cast<int>(sources.at[2][depth[b]]);
        quad[b] = texels.gather(columns.first, rows.first, texels.layer(plane, channel));
      }
      if (!columns.is_plain() || !rows.is_plain()) {
#pragma unroll
        for (TextureTexels::Quad& q : quad) {
          const TextureTexels::Quad fetched = q;
#pragma unroll
          for (int j = 0; j < 2; ++j) {
            const float left = rows.takes_second[j] ? fetched.at[1][0] : fetched.at[0][0];
            const float right = rows.takes_second[j] ? fetched.at[1][1] : fetched.at[0][1];
            q.at[j][0] = columns.takes_second[0] ? right : left;
            q.at[j][1] = columns.takes_second[1] ? right : left;
          }
        }
      }
#pragma unroll
      for (int b = 0; b < at_once; ++b) {
        float* to = column + depth[b] * layout.plane;
        store_pair<Width>(quad[b].at[0], to);
        store_pair<Width>(quad[b].at[1], to + layout.row);
      }
    }
  }
}

}  // namespace texwarp::detail::cuda
