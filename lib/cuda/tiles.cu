// Affine grids through shared memory. A block loads the part of the endless lattice that its
// outputs read, boundary and all, so that sampling has no boundary code. Positions within the tile
// are 8.24 fixed point.
#include <cuda_pipeline_primitives.h>

#include <cmath>

#include "cuda/launch.cuh"

namespace texwarp::detail::cuda {
namespace {

constexpr int tile_threads = 512;
constexpr int fraction_bits = 24;
constexpr double fixed_one = 1 << fraction_bits;

struct Tiling : TilePlan {
  /// The matrix, in fixed point.
  int step[max_rank][max_rank];
  Index blocks_a_channel;
};

/// What the threads of a block share besides the tile.
struct Frame {
  /// The stored entry for each tile index, times the stride in linear memory.
  Index stored[max_rank][most_tile_extent];
  /// Of the block's middle output, from the first cell of the tile.
  int middle[max_rank];
  bool inside[max_rank];
  bool outside[max_rank];
};

/// A warp an axis.
template <class Storage>
__device__ __forceinline__ void set_frame(const Sampling<float>& sampling, const Tiling& tiling,
                                          const Triple<Index>& corner, Frame& frame) {
  const auto a = static_cast<int>(threadIdx.x / 32);
  const SplineTask<float>& task = sampling.task;
  const auto middle = [&](int c) { return static_cast<double>(corner[c] + tiling.block[c] / 2); };
  const double x = task.mapping.affine.row(a, {{middle(0), middle(1), middle(2)}});
  const double shifted = x + task.kernel[a].shift;
  const double cell = floor(shifted + tiling.low[a]);
  const LinearTexels& linear = sampling.texels.linear;
  const Index stride =
      !is_same<Storage, LinearTexels> || a == 0 ? 1 : (a == 1 ? linear.row : linear.plane);
  const Axis& axis = task.domain.axis[a];
  const Index first = static_cast<Index>(cell) - lead_of(task.width);
  for (auto i = static_cast<int>(threadIdx.x % 32); i < tiling.extent[a]; i += 32) {
    // Folding all the way into the image keeps neighbours on the lattice neighbours in storage.
    const Index lattice = is_periodic(axis.boundary) ? axis.sample_at(first + i) : first + i;
    frame.stored[a][i] = axis.stored_at(lattice) * stride;
  }
  if (threadIdx.x % 32 == 0) {
    const Interval& inside = task.domain.inside[a];
    const bool flat = a >= task.domain.rank;
    frame.middle[a] = __double2int_rn((shifted - cell) * fixed_one);
    frame.inside[a] = flat || (inside.holds(x + tiling.low[a]) && inside.holds(x + tiling.high[a]));
    frame.outside[a] =
        !flat && (x + tiling.high[a] < inside.low || x + tiling.low[a] >= inside.high);
  }
}

template <int Width>
__device__ __forceinline__ void load_tile(const LinearTexels& texels, Index channel,
                                          const Tiling& tiling, const Frame& frame, float* tile) {
  const int width = tiling.extent[0];
  for (auto i = static_cast<int>(threadIdx.x); i < width * tiling.extent[1]; i += tile_threads) {
    const int x = i % width;
    const int y = i / width;
    const float* from =
        texels.address<float>({{frame.stored[0][x] + frame.stored[1][y], 0, 0}}, channel);
    float* to = tile + y * tiling.row + x;
#pragma unroll 4
    for (int z = 0; z < tiling.extent[2]; ++z, to += tiling.plane) {
      __pipeline_memcpy_async(to, from + frame.stored[2][z], sizeof(float));
    }
  }
  __pipeline_commit();
  __pipeline_wait_prior(0);
}

/// Two neighbours on the lattice, as a choice from two neighbours in storage.
struct Pair {
  float first;
  bool takes_second[2];

  __device__ Pair(const Index* stored) {
    const auto a = static_cast<int>(stored[0]);
    const auto b = static_cast<int>(stored[1]);
    // Only `wrap` jumps, from the last sample to the first, which the halo repeats after the last.
    const bool jumps = abs(a - b) > 1;
    first = static_cast<float>(jumps ? a : min(a, b));
    takes_second[0] = !jumps && a > b;
    takes_second[1] = jumps || b > a;
  }
  [[nodiscard]] __device__ bool is_plain() const { return !takes_second[0] && takes_second[1]; }
};

template <int Width>
__device__ __forceinline__ void store_pair(const float (&pair)[2], float* to) {
  // Only a width of 8 has odd pitches.
  if constexpr (Width == 8) {
    to[0] = pair[0];
    to[1] = pair[1];
  } else {
    *reinterpret_cast<float2*>(to) = {pair[0], pair[1]};
  }
}

template <int Width>
__device__ __forceinline__ void load_tile(const TextureTexels& texels, Index channel,
                                          const Tiling& tiling, const Frame& frame, float* tile) {
  const int across = tiling.extent[0] / 2;
  const int quads = across * (tiling.extent[1] / 2);
  // Threads that one plane leaves over take other planes.
  const int teams = clamp_to(tile_threads / quads, 1, tiling.extent[2]);
  for (auto i = static_cast<int>(threadIdx.x); i < quads * teams; i += tile_threads) {
    const int x = i % across * 2;
    const int y = i % quads / across * 2;
    const Pair columns(frame.stored[0] + x);
    const Pair rows(frame.stored[1] + y);
    // A batch of gathers is in flight before the first is used.
    constexpr int batch = 7;
    const int last = tiling.extent[2] - 1;
    for (int z = i / quads; z <= last; z += batch * teams) {
      TextureTexels::Quad quad[batch];
#pragma unroll
      for (int b = 0; b < batch; ++b) {
        const auto plane = static_cast<int>(frame.stored[2][min(z + b * teams, last)]);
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
      for (int b = 0; b < batch; ++b) {
        if (z + b * teams <= last) {
          float* to = tile + (z + b * teams) * tiling.plane + y * tiling.row + x;
          store_pair<Width>(quad[b].at[0], to);
          store_pair<Width>(quad[b].at[1], to + tiling.row);
        }
      }
    }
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
  weigh(kernel.at, fraction, weight);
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
    float sum = 0;
#pragma unroll
    for (int k = 0; k < Width; ++k) {
      sum += weight[2][k] * plane(planes.offset[k]);
    }
    return sum;
  }
}

/// The outputs of one thread: a line along the last axis. A warp is 8 x 2 x 2 outputs, or 8 x 4.
template <int Rank>
struct Line {
  /// In the block.
  int first[max_rank];
  int step;

  __device__ __forceinline__ explicit Line(const Triple<int>& block) {
    const auto lane = static_cast<int>(threadIdx.x % 32);
    const auto warp = static_cast<int>(threadIdx.x / 32);
    // Blocks are powers of two.
    const int x_bits = __ffs(block[0]) - 4;
    const int y_bits = Rank == 3 ? __ffs(block[1]) - 2 : 0;
    const int rest = warp >> x_bits;
    first[0] = (warp - (rest << x_bits)) * 8 + lane % 8;
    first[1] = Rank == 3 ? (rest & ((1 << y_bits) - 1)) * 2 + lane / 8 % 2 : rest * 4 + lane / 8;
    first[2] = Rank == 3 ? (rest >> y_bits) * 2 + lane / 16 : 0;
    step = (tile_threads / 32 >> (x_bits + y_bits)) * (Rank == 3 ? 2 : 4);
  }
};

template <int Rank, int Width, class Storage>
__global__ void __launch_bounds__(tile_threads, 2)
    sample_tiles(const __grid_constant__ Sampling<float> sampling,
                 const __grid_constant__ Tiling tiling, Triple<Index> origin) {
  extern __shared__ float2 tile_memory[];
  __shared__ Frame frame;
  auto* tile = reinterpret_cast<float*>(tile_memory);
  const SplineTask<float>& task = sampling.task;
  const Array& output = task.writer.array;
  Triple<Index> corner{{origin[0] + Index{blockIdx.x} * tiling.block[0],
                        origin[1] + blockIdx.y * tiling.block[1], origin[2] + blockIdx.z}};
  const Index channel = task.domain.channels > 1 ? corner[2] / tiling.blocks_a_channel : 0;
  corner[2] = (corner[2] - channel * tiling.blocks_a_channel) * tiling.block[2];
  if (threadIdx.x < max_rank * 32) {
    set_frame<Storage>(sampling, tiling, corner, frame);
  }
  __syncthreads();
  const bool all_inside = frame.inside[0] && frame.inside[1] && frame.inside[2];
  const bool all_outside = frame.outside[0] || frame.outside[1] || frame.outside[2];
  if (!all_outside) {
    load_tile<Width>(texels_as<Storage>(sampling.texels), channel, tiling, frame, tile);
  }
  __syncthreads();

  constexpr int along = Rank - 1;
  const Line<Rank> line(tiling.block);
  Triple<Index> at{
      {corner[0] + line.first[0], corner[1] + line.first[1], corner[2] + line.first[2]}};
  if (at[0] >= output.size[0] || at[1] >= output.size[1]) {
    return;
  }
  int position[Rank];
#pragma unroll
  for (int a = 0; a < Rank; ++a) {
    position[a] = frame.middle[a];
#pragma unroll
    for (int c = 0; c < Rank; ++c) {
      position[a] += tiling.step[a][c] * (line.first[c] - tiling.block[c] / 2);
    }
  }
  const auto end =
      static_cast<int>(min_of<Index>(output.size[along] - corner[along], tiling.block[along]));
  const auto output_at = [&](int i) {
    Triple<Index> moved = at;
    moved[along] += i - line.first[along];
    return moved;
  };

  // The loop that does the work makes no calls: it leaves a bit for each output that needs one.
  unsigned outside = all_outside ? ~0U : 0;
  unsigned spoiled = 0;
  unsigned bit = 1;
  for (int i = line.first[along]; !all_inside && !all_outside && i < end;
       i += line.step, bit *= 2) {
    const Triple<double> p = task.mapping.affine(to_double(output_at(i)));
    outside |= task.domain.template holds<Rank>(p) ? 0 : bit;
  }
  const Finish<float> finish = task.writer.finish<float>();
  const bool plain = output.type == ElementType::float32 && !finish.clip;
  Index offset = output.offset(at) + channel * output.channel_stride;
  bit = 1;
#pragma unroll 1
  for (int i = line.first[along]; i < end; i += line.step, bit *= 2) {
    if ((outside & bit) == 0) {
      const float value = sum_tile<Rank, Width>(tile, tiling, task.kernel, position);
      spoiled |= is_finite(value) ? 0 : bit;
      if (plain) {
        static_cast<float*>(output.data)[offset] = value;
      } else {
        task.writer.write(offset, value, finish);
      }
    } else if (task.domain.fills()) {
      task.writer.write_plain(offset, task.writer.fill[channel]);
    }
    offset += line.step * output.stride[along];
#pragma unroll
    for (int a = 0; a < Rank; ++a) {
      position[a] =
          static_cast<int>(position[a] + static_cast<unsigned>(tiling.step[a][along]) * line.step);
    }
  }
  spoiled |= task.domain.outside == Outside::nearest ? outside : 0;
  for (int i = line.first[along]; spoiled != 0 && i < end; i += line.step, spoiled /= 2) {
    if (spoiled % 2 != 0) {
      settle(sampling, output_at(i), channel, channel + 1);
    }
  }
}

template <int Rank, int Width, class Storage>
void launch(const Sampling<float>& sampling, const Tiling& tiling, const Queue& queue) {
  const auto kernel = sample_tiles<Rank, Width, Storage>;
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
  Tiling tiling{plan, {}, divide_up(sampling.task.writer.array.size[2], plan.block[2])};
  for (int a = 0; a < max_rank; ++a) {
    for (int c = 0; c < max_rank; ++c) {
      tiling.step[a][c] =
          static_cast<int>(std::lround(sampling.task.mapping.affine.m[a][c] * fixed_one));
    }
  }
  with_constant<2, 3>(sampling.task.domain.rank, [&](auto rank) {
    with_constant<2, 4, 6, 8>(sampling.task.width, [&](auto width) {
      constexpr int Rank = decltype(rank)::value;
      constexpr int Width = decltype(width)::value;
      const auto chosen = sampling.texels.in_texture() ? launch<Rank, Width, TextureTexels>
                                                       : launch<Rank, Width, LinearTexels>;
      chosen(sampling, tiling, queue);
    });
  });
}

}  // namespace texwarp::detail::cuda
