// Affine grids through shared memory: a block loads a tile, and samples its outputs from that.
// Positions within the tile are 8.24 fixed point.
#include <bit>
#include <cmath>
#include <texwarp/device/stencils.hpp>

#include "cuda/grid/quick_store.cuh"
#include "cuda/grid/tile_loads.cuh"
#include "cuda/runtime/occupancy.cuh"

namespace texwarp::detail::cuda {
namespace {

constexpr int fraction_bits = 24;
constexpr double fixed_one = 1 << fraction_bits;

/// The outputs of one thread are a line along the last axis. A warp is 8 x 2 x 2 outputs, or 8 x 4.
struct Tiling : TileLayout {
  Tiling(const SplineTask<float>& task, const TilePlan& plan)
      : TileLayout(plan),
        store(task.writer),
        blocks_a_channel(divide_up(task.writer.array.size[2], plan.block[2])) {
    const bool volume = task.domain.rank == 3;
    const int along = task.domain.rank - 1;
    // Blocks are powers of two.
    x_bits = std::countr_zero(static_cast<unsigned>(block[0] / 8));
    y_bits = volume ? std::countr_zero(static_cast<unsigned>(block[1] / 2)) : 0;
    line_step = (tile_threads / 32 >> (x_bits + y_bits)) * (volume ? 2 : 4);
    output_step = line_step * task.writer.array.stride[along];
    for (int a = 0; a < max_rank; ++a) {
      for (int c = 0; c < max_rank; ++c) {
        step[a][c] = static_cast<int>(std::lround(task.mapping.affine.m[a][c] * fixed_one));
      }
      advance[a] = static_cast<unsigned>(step[a][along]) * line_step;
      low_degree = low_degree && task.kernel[a].degree < task.width;
    }
  }

  /// In the block.
  template <int Rank>
  [[nodiscard]] __device__ __forceinline__ Triple<int> first_output() const {
    const auto lane = static_cast<int>(threadIdx.x % 32);
    const auto warp = static_cast<int>(threadIdx.x / 32);
    const int rest = warp >> x_bits;
    const int x = (warp - (rest << x_bits)) * 8 + lane % 8;
    if constexpr (Rank == 2) {
      return {{x, rest * 4 + lane / 8, 0}};
    } else {
      return {
          {x, (rest & ((1 << y_bits) - 1)) * 2 + lane / 8 % 2, (rest >> y_bits) * 2 + lane / 16}};
    }
  }

  QuickStore store;
  Index blocks_a_channel;
  /// The matrix, in fixed point.
  int step[max_rank][max_rank];
  int x_bits;
  int y_bits;
  /// From one output of a thread to its next: in outputs, in elements and in the tile.
  int line_step;
  Index output_step;
  unsigned advance[max_rank];
  bool low_degree = true;
};

/// What the threads of a block share besides the tile.
struct Frame : TileSources {
  /// Of the block's middle output, from the first cell of the tile.
  int middle[max_rank];
  bool inside[max_rank];
  bool outside[max_rank];
};

/// A warp an axis.
template <class Storage>
__device__ __forceinline__ void set_frame(const SplineTask<float>& task, const Storage& texels,
                                          const Tiling& tiling, const Triple<Index>& corner,
                                          Frame& frame) {
  const auto a = static_cast<int>(threadIdx.x / 32);
  // NOLINTNEXTLINE(bugprone-integer-division): the middle is an output
  const auto middle = [&](int c) { return static_cast<double>(corner[c] + tiling.block[c] / 2); };
  const double x = task.mapping.affine.row(a, {{middle(0), middle(1), middle(2)}});
  const double shifted = x + task.kernel[a].shift;
  const Axis& axis = task.domain.axis[a];
  const bool flat = a >= task.domain.rank;
  const int lead = flat ? 0 : lead_of(task.width);
  Index first = static_cast<Index>(floor(shifted + tiling.low[a])) - lead;
  first -= a == 0 && tiling.in_pairs ? (first - straight_part<Storage>(axis).first) & 1 : 0;
  find_sources(texels, axis, a, first, tiling, frame);
  if (threadIdx.x % 32 == 0) {
    const Interval& inside = task.domain.inside[a];
    frame.middle[a] = __double2int_rn((shifted - static_cast<double>(first + lead)) * fixed_one);
    frame.inside[a] = flat || (inside.holds(x + tiling.low[a]) && inside.holds(x + tiling.high[a]));
    frame.outside[a] =
        !flat && (x + tiling.high[a] < inside.low || x + tiling.low[a] >= inside.high);
  }
}

__device__ __forceinline__ float fraction_of(int position) {
  return static_cast<float>(position & ((1 << fraction_bits) - 1)) *
         static_cast<float>(1 / fixed_one);
}

/// The rows (or planes) of a footprint, in the order of their numbers modulo Width. Neighbouring
/// threads then read the same row at the same time, or rows that the pitch keeps in other banks.
/// In the order of the taps, most reads of an oblique grid would meet a bank conflict.
template <int Width>
struct Rotated {
  /// In bytes.
  int offset[Width];

  /// Turns `weight` to match.
  __device__ __forceinline__ Rotated(float (&weight)[Width], int position, int pitch, int base) {
    const unsigned cell = static_cast<unsigned>(position) >> fraction_bits;
    const auto turn = static_cast<int>(cell % Width);
#pragma unroll
    for (int step = 1; step < Width; step *= 2) {
      float turned[Width];
#pragma unroll
      for (int k = 0; k < Width; ++k) {
        turned[k] = (turn & step) != 0 ? weight[(k + Width - step) % Width] : weight[k];
      }
#pragma unroll
      for (int k = 0; k < Width; ++k) {
        weight[k] = turned[k];
      }
    }
    const int start = base + (static_cast<int>(cell) - turn) * pitch;
#pragma unroll
    for (int k = 0; k < Width; ++k) {
      offset[k] = (k < turn ? start + Width * pitch : start) + k * pitch;
      // Hides the sum, which the compiler would otherwise take apart and redo for each row.
      asm("" : "+r"(offset[k]));
    }
  }
};

template <int Rank, int Width>
__device__ __forceinline__ float sum_tile(const float* tile, const Tiling& tiling,
                                          const Triple<AxisKernel<float>>& kernel,
                                          const int (&position)[Rank]) {
  constexpr int bytes = sizeof(float);
  float fraction[Rank];
#pragma unroll
  for (int a = 0; a < Rank; ++a) {
    fraction[a] = fraction_of(position[a]);
  }
  float weight[Rank][Width];
  // As `weigh`, with its test made once on the host.
  if (Width == 2 || (Width <= 6 && tiling.low_degree)) {
#pragma unroll
    for (int a = 0; a < Rank; ++a) {
      kernel[a].template horner<Width - 1>(fraction[a], weight[a]);
    }
  } else {
#pragma unroll
    for (int a = 0; a < Rank; ++a) {
      kernel[a].template horner<max_degree<float>>(fraction[a], weight[a]);
    }
  }
  const int column = (position[0] >> fraction_bits) * bytes;
  const Rotated<Width> rows(weight[1], position[1], tiling.row * bytes, column);
  const auto plane = [&](int offset) {
    float sum = 0;
#pragma unroll
    for (int j = 0; j < Width; ++j) {
      const auto* tap = reinterpret_cast<const float*>(reinterpret_cast<const char*>(tile) +
                                                       (offset + rows.offset[j]));
      float row = weight[0][0] * tap[0];
#pragma unroll
      for (int i = 1; i < Width; ++i) {
        row += weight[0][i] * tap[i];
      }
      sum += weight[1][j] * row;
    }
    return sum;
  };
  if constexpr (Rank == 2) {
    return plane(0);
  } else {
    const Rotated<Width> planes(weight[2], position[2], tiling.plane * bytes, 0);
    return sum_planes(weight[2], [&](int k) { return plane(select(planes.offset, k)); });
  }
}

template <int Rank, int Width, class Storage, class Job>
__global__ void __launch_bounds__(tile_threads, resident_blocks(tile_threads, Width == 2 ? 3 : 2))
    sample_tiles(const __grid_constant__ Job sampling, const __grid_constant__ Tiling tiling,
                 Triple<Index> origin) {
  extern __shared__ float2 tile_memory[];
  __shared__ Frame frame;
  auto* tile = reinterpret_cast<float*>(tile_memory);
  const SplineTask<float>& task = sampling.task;
  const Storage& texels = texels_as<Storage>(sampling.texels);
  const Array& output = task.writer.array;
  Triple<Index> corner{{origin[0] + Index{blockIdx.x} * tiling.block[0],
                        origin[1] + blockIdx.y * tiling.block[1], origin[2] + blockIdx.z}};
  const Index channel = task.domain.channels > 1 ? corner[2] / tiling.blocks_a_channel : 0;
  corner[2] = (corner[2] - channel * tiling.blocks_a_channel) * tiling.block[2];
  if (threadIdx.x < max_rank * 32) {
    set_frame(task, texels, tiling, corner, frame);
  }
  __syncthreads();
  const bool all_inside = frame.inside[0] && frame.inside[1] && frame.inside[2];
  const bool all_outside = frame.outside[0] || frame.outside[1] || frame.outside[2];
  if (!all_outside) {
    load_tile<Width>(texels, channel, tiling, frame, tile);
  }
  __syncthreads();

  constexpr int along = Rank - 1;
  const Triple<int> first = tiling.first_output<Rank>();
  const auto output_at = [&](int i) {
    Triple<Index> at{{corner[0] + first[0], corner[1] + first[1], corner[2] + first[2]}};
    at[along] = corner[along] + i;
    return at;
  };
  const Triple<Index> at = output_at(first[along]);
  if (at[0] >= output.size[0] || at[1] >= output.size[1]) {
    return;
  }
  int position[Rank];
#pragma unroll
  for (int a = 0; a < Rank; ++a) {
    position[a] = frame.middle[a];
#pragma unroll
    for (int c = 0; c < Rank; ++c) {
      position[a] += tiling.step[a][c] * (first[c] - tiling.block[c] / 2);
    }
  }
  const auto end =
      static_cast<int>(min_of<Index>(output.size[along] - corner[along], tiling.block[along]));

  // The loop that does the work makes no calls: it leaves a bit for each output that needs one.
  unsigned outside = all_outside ? ~0U : 0;
  unsigned spoiled = 0;
  unsigned bit = 1;
  for (int i = first[along]; !all_inside && !all_outside && i < end;
       i += tiling.line_step, bit *= 2) {
    const Triple<double> p = task.mapping.affine(to_double(output_at(i)));
    outside |= task.domain.template holds<Rank>(p) ? 0 : bit;
  }
  const bool fills_floats = tiling.store.takes_floats() && task.domain.fills();
  Index offset = output.offset(at) + channel * output.channel_stride;
  bit = 1;
#pragma unroll 1
  for (int left = end - first[along]; left > 0; left -= tiling.line_step, bit *= 2) {
    if ((outside & bit) == 0) {
      const float value = sum_tile<Rank, Width>(tile, tiling, task.kernel, position);
      spoiled |= is_finite(value) ? 0 : bit;
      tiling.store(task.writer, offset, value);
    } else if (fills_floats) {
      static_cast<float*>(output.data)[offset] = static_cast<float>(task.writer.fill[channel]);
    } else if (task.domain.fills()) {
      task.writer.write_plain(offset, task.writer.fill[channel]);
    }
    offset += tiling.output_step;
#pragma unroll
    for (int a = 0; a < Rank; ++a) {
      position[a] = static_cast<int>(position[a] + tiling.advance[a]);
    }
  }
  spoiled |= task.domain.outside == Outside::nearest ? outside : 0;
  for (int i = first[along]; spoiled != 0 && i < end; i += tiling.line_step, spoiled /= 2) {
    if (spoiled % 2 != 0) {
      settle(sampling, output_at(i), channel, channel + 1);
    }
  }
}

template <class Storage, class Job>
void launch(const Job& sampling, const TilePlan& plan, const Queue& queue) {
  const Tiling tiling(sampling.task, plan);
  void (*kernel)(Job, Tiling, Triple<Index>) = nullptr;
  with_constant<2, 3>(sampling.task.domain.rank, [&](auto rank) {
    constexpr int Rank = decltype(rank)::value;
    with_constant<2, 4, 6, 8, 10>(sampling.task.width, [&](auto width) {
      // Frames are read in place by kernels of their own.
      if constexpr (Rank == 3 || !is_same<Storage, ImageTexels>) {
        kernel = sample_tiles<Rank, decltype(width)::value, Storage, Job>;
      }
    });
  });
  // The same for every job, since other threads may be launching this kernel.
  check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                             static_cast<int>(most_tile_bytes(queue.gpu))),
        "reserving shared memory");
  const Array& output = sampling.task.writer.array;
  cover({{output.size[0], output.size[1], tiling.blocks_a_channel * output.channels}},
        {{tiling.block[0], tiling.block[1], 1}}, [&](const Triple<Index>& origin, dim3 grid) {
          kernel<<<grid, tile_threads, tiling.shared_bytes(), queue.stream>>>(sampling, tiling,
                                                                              origin);
        });
}

}  // namespace

std::size_t most_tile_bytes(const Gpu& gpu) {
  // With two blocks to a multiprocessor, one samples while the other loads.
  return gpu.properties.sharedMemPerMultiprocessor / 2 - gpu.properties.reservedSharedMemPerBlock -
         round_up(sizeof(Frame), 128);
}

void run_tiles(const Sampling<float>& sampling, const TilePlan& plan, const Queue& queue) {
  if (sampling.texels.in_texture()) {
    launch<TextureTexels>(sampling, plan, queue);
  } else {
    launch<LinearTexels>(sampling, plan, queue);
  }
}

void run_tiles(const ImageSampling& sampling, const TilePlan& plan, const Queue& queue) {
  launch<ImageTexels>(sampling, plan, queue);
}

}  // namespace texwarp::detail::cuda
