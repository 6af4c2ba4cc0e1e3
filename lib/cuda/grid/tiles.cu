// Affine grids through shared memory: a block loads a tile, and samples its outputs from that.
// Positions within the tile are 8.24 fixed point.
#include <bit>
#include <cmath>
#include <texwarp/device/stencils.hpp>

#include "cuda/grid/tile_loads.cuh"
#include "cuda/runtime/occupancy.cuh"
#include "cuda/runtime/quick_store.cuh"

namespace texwarp::detail::cuda {
namespace {

constexpr int fraction_bits = 24;
constexpr double fixed_one = 1 << fraction_bits;

/// What a block needs of its affine map.
struct Slopes {
  /// The matrix, in fixed point.
  int step[max_rank][max_rank];
  Range reach[max_rank];

  TEXWARP_INLINE void set(int a, const double* row, const Triple<int>& block) {
    reach[a] = reach_in_block(row, block);
    for (int c = 0; c < max_rank; ++c) {
      step[a][c] = static_cast<int>(rint_of(row[c] * fixed_one));
    }
  }
};

/// A thread's outputs lie on a line along the last axis. At each step a warp covers 8 x 2 x 2
/// outputs in 3-D, or 8 x 4 in 2-D.
struct Tiling : TileLayout {
  Tiling(const SplineTask<float>& task, const TilePlan& plan)
      : TileLayout(plan),
        store(task.writer),
        blocks_a_channel(divide_up(task.writer.array.size[2], plan.block[2])),
        z_blocks(blocks_a_channel * task.writer.array.channels) {
    const bool volume = task.domain.rank == 3;
    const int along = task.domain.rank - 1;
    // Blocks are powers of two.
    x_bits = std::countr_zero(static_cast<unsigned>(block[0] / 8));
    y_bits = volume ? std::countr_zero(static_cast<unsigned>(block[1] / 2)) : 0;
    line_step = (tile_threads / 32 >> (x_bits + y_bits)) * (volume ? 2 : 4);
    output_step = line_step * task.writer.array.stride[along];
    for (int a = 0; a < max_rank; ++a) {
      slopes.set(a, task.mapping.affine.m[a], block);
      advance[a] = static_cast<unsigned>(slopes.step[a][along]) * line_step;
      low_degree = low_degree && task.kernel[a].degree < task.width;
    }
  }

  /// This thread's first output, relative to the block's corner.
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
  Index z_blocks;
  /// `slopes` and `advance` are for the first item only.
  Slopes slopes;
  int x_bits;
  int y_bits;
  /// The step from one output of a thread to its next: in outputs, in elements of the output array,
  /// and in fixed-point position.
  int line_step;
  Index output_step;
  unsigned advance[max_rank];
  bool low_degree = true;
};

/// What the threads of a block share besides the tile.
struct TilePlacing : TileSources {
  /// The fixed-point position of the block's middle output, relative to the tile's first cell.
  int middle[max_rank];
  Slopes slopes;
  bool inside[max_rank];
  bool outside[max_rank];
};

/// Finds where the block's tile lies in the image. Warp `a` does axis `a`.
template <Serves Whom, class Form>
__device__ __forceinline__ void place_block(const SplineTask<float>& task, const Form& texels,
                                            const Tiling& tiling, const Triple<Index>& corner,
                                            int item, TilePlacing& placing) {
  const auto a = static_cast<int>(threadIdx.x / 32);
  // NOLINTNEXTLINE(bugprone-integer-division): the middle is an output
  const auto middle = [&](int c) { return static_cast<double>(corner[c] + tiling.block[c] / 2); };
  AffineMap own;
#pragma unroll
  for (int c = 0; c <= max_rank; ++c) {
    own.m[0][c] = task.items.own_transforms ? task.items.list[item].affine.m[a][c]
                                            : task.mapping.affine.m[a][c];
  }
  const double x = own.row(0, {{middle(0), middle(1), middle(2)}});
  const Range reach =
      Whom == Serves::one_item ? tiling.slopes.reach[a] : reach_in_block(own.m[0], tiling.block);
  const double shifted = x + task.kernel[a].shift;
  const Axis& axis = task.domain.axis[a];
  const bool flat = a >= task.domain.rank;
  const int lead = flat ? 0 : lead_of(task.width);
  Index first = static_cast<Index>(floor(shifted + (flat ? 0 : reach.low))) - lead;
  first -= a == 0 && tiling.in_pairs ? (first - straight_part<Form>(axis).first) & 1 : 0;
  find_sources(texels, axis, a, first, tiling, placing);
  if (threadIdx.x % 32 == 0) {
    const Interval& inside = task.domain.inside[a];
    placing.middle[a] = __double2int_rn((shifted - static_cast<double>(first + lead)) * fixed_one);
    if constexpr (Whom == Serves::any_items) {
      placing.slopes.set(a, own.m[0], tiling.block);
    }
    placing.inside[a] = flat || (inside.holds(x + reach.low) && inside.holds(x + reach.high));
    placing.outside[a] = !flat && (x + reach.high < inside.low || x + reach.low >= inside.high);
  }
}

__device__ __forceinline__ float fraction_of(int position) {
  return static_cast<float>(position & ((1 << fraction_bits) - 1)) *
         static_cast<float>(1 / fixed_one);
}

/// The rows (or planes) of an output's taps, ordered by row number modulo Width. Neighbouring
/// threads then read either the same row at the same time, or rows that the pitch puts in different
/// banks. In plain tap order, most reads of an oblique grid would have a bank conflict.
template <int Width>
struct Rotated {
  /// In bytes.
  int offset[Width];

  /// Also rotates `weight` into the same order.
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
      // Hides the sum from the compiler, which would otherwise recompute it for each row.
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
  // The same as `weigh`, but its test of the polynomials' degree was made once on the host.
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

template <int Rank, int Width, Serves Whom, class Form, class AnySampling>
__global__ void __launch_bounds__(tile_threads, resident_blocks(tile_threads, Width == 2 ? 3 : 2))
    sample_tiles(const __grid_constant__ AnySampling sampling,
                 const __grid_constant__ Tiling tiling, Origin origin) {
  extern __shared__ float2 tile_memory[];
  __shared__ TilePlacing placing;
  auto* tile = reinterpret_cast<float*>(tile_memory);
  const SplineTask<float>& task = sampling.task;
  const Form& texels = texels_as<Form>(sampling.texels);
  const Array& output = task.writer.array;
  Triple<Index> corner{{origin[0] + Index{blockIdx.x} * tiling.block[0],
                        origin[1] + blockIdx.y * tiling.block[1], origin[2] + origin.block_z()}};
  const int item = own_item<Whom>(origin, task);
  if (Whom == Serves::any_items && corner[2] >= tiling.z_blocks) {
    return;
  }
  const Index channel = task.domain.channels > 1 ? corner[2] / tiling.blocks_a_channel : 0;
  corner[2] = (corner[2] - channel * tiling.blocks_a_channel) * tiling.block[2];
  if (threadIdx.x < max_rank * 32) {
    place_block<Whom>(task, texels, tiling, corner, item, placing);
  }
  __syncthreads();
  const bool all_inside = placing.inside[0] && placing.inside[1] && placing.inside[2];
  const bool all_outside = placing.outside[0] || placing.outside[1] || placing.outside[2];
  if (!all_outside) {
    if constexpr (is_same<Form, ImageTexels>) {
      load_tile<Width>(texels_of(sampling, item), channel, tiling, placing, tile);
    } else {
      load_tile<Width>(texels, task.first_channel(item) + channel, tiling, placing, tile);
    }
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
  const Slopes& slopes = Whom == Serves::one_item ? tiling.slopes : placing.slopes;
  int position[Rank];
  unsigned advance[Rank];
#pragma unroll
  for (int a = 0; a < Rank; ++a) {
    advance[a] = Whom == Serves::one_item
                     ? tiling.advance[a]
                     : static_cast<unsigned>(slopes.step[a][along]) * tiling.line_step;
    position[a] = placing.middle[a];
#pragma unroll
    for (int c = 0; c < Rank; ++c) {
      position[a] += slopes.step[a][c] * (first[c] - tiling.block[c] / 2);
    }
  }
  const auto end =
      static_cast<int>(min_of<Index>(output.size[along] - corner[along], tiling.block[along]));

  // The main loop makes no calls. It sets a bit in `spoiled` for each output that needs the general
  // sampler, and those are done afterwards.
  unsigned outside = all_outside ? ~0U : 0;
  unsigned spoiled = 0;
  unsigned bit = 1;
  for (int i = first[along]; !all_inside && !all_outside && i < end;
       i += tiling.line_step, bit *= 2) {
    const Triple<double> p = task.affine_position(output_at(i), item);
    outside |= task.domain.template holds<Rank>(p) ? 0 : bit;
  }
  const bool fills_floats = tiling.store.takes_floats() && task.domain.fills();
  Index offset = task.pixel(at, item) + channel * output.channel_stride;
  bit = 1;
#pragma unroll 1
  for (int left = end - first[along]; left > 0; left -= tiling.line_step, bit *= 2) {
    if ((outside & bit) == 0) {
      const float value = sum_tile<Rank, Width>(tile, tiling, task.kernel, position);
      spoiled |= is_finite(value) ? 0 : bit;
      tiling.store(task.writer, offset, value, task.items.image_of(item));
    } else if (fills_floats) {
      static_cast<float*>(output.data)[offset] = static_cast<float>(task.writer.fill[channel]);
    } else if (task.domain.fills()) {
      task.writer.write_plain(offset, task.writer.fill[channel]);
    }
    offset += tiling.output_step;
#pragma unroll
    for (int a = 0; a < Rank; ++a) {
      position[a] = static_cast<int>(position[a] + advance[a]);
    }
  }
  spoiled |= task.domain.outside == Outside::nearest ? outside : 0;
  for (int i = first[along]; spoiled != 0 && i < end; i += tiling.line_step, spoiled /= 2) {
    if (spoiled % 2 != 0) {
      settle(sampling, output_at(i), item, channel, channel + 1);
    }
  }
}

template <class Form, class AnySampling>
void launch_tiles(const AnySampling& sampling, const TilePlan& plan, Index items,
                  const Queue& queue) {
  const Tiling tiling(sampling.task, plan);
  void (*kernel)(AnySampling, Tiling, Origin) = nullptr;
  with_constant<2, 3>(sampling.task.domain.rank, [&](auto rank) {
    constexpr int Rank = decltype(rank)::value;
    with_constant<2, 4, 6, 8, 10>(sampling.task.width, [&](auto width) {
      // 2-D images that are read in place have their own kernels, in frames.cu and byte_frames.cu.
      if constexpr (Rank == 3 || !is_same<Form, ImageTexels>) {
        constexpr int Width = decltype(width)::value;
        with_serving<taps_in_all(Rank, Width)>(items, [&](auto whom) {
          kernel = sample_tiles<Rank, Width, decltype(whom)::value, Form, AnySampling>;
        });
      }
    });
  });
  allow_shared_bytes(kernel, most_tile_bytes(gpu_of(queue)), queue);
  const Array& output = sampling.task.writer.array;
  cover(kernel, {{output.size[0], output.size[1], tiling.z_blocks}}, items,
        {{{tiling.block[0], tiling.block[1], 1}}, tile_threads, tiling.shared_bytes()}, queue,
        sampling, tiling);
}

/// Coefficients in linear memory have aligned rows, unless they have been smoothed.
std::optional<TilePlan> plan_from_coefficients(const Request& request, const Gpu& gpu) {
  const bool linear =
      request.store == nullptr ||
      static_cast<const GpuStore*>(request.store)->stored.storage == Storage::linear;
  return plan_tiles(request, linear && !request.smoothing, gpu);
}

Fit fit(const Request& request, const Backend& backend) {
  const auto plan = plan_from_coefficients(request, gpu_of(backend));
  return plan ? fit_if(true, tiles_pay(request, *plan)) : Fit::cannot;
}

std::string_view run(const Request& request, const Queue& queue) {
  return with_coefficients<float>(request, queue, [&](const Sampling<float>& sampling) {
    if (!queue.is_rehearsal()) {
      const auto chosen = sampling.texels.in_texture()
                              ? launch_tiles<TextureTexels, Sampling<float>>
                              : launch_tiles<LinearTexels, Sampling<float>>;
      chosen(sampling, plan_from_coefficients(request, gpu_of(queue)).value(), request.size(),
             queue);
    }
  });
}

Fit fit_in_place(const Request& request, const Backend& backend) {
  const auto plan = can_sample_in_place(request)
                        ? plan_tiles(request, has_aligned_pairs(request), gpu_of(backend))
                        : std::nullopt;
  // Tiles overlap, so each sample is loaded several times. Unless rows are contiguous, that costs
  // more than copying the image first. For an axis-aligned grid, copying first is always quicker.
  const bool dense = request.image().size[0] == 1 || std::abs(request.image().stride[0]) == 1;
  return plan ? fit_if(true, dense && !request.separable && tiles_pay(request, *plan))
              : Fit::cannot;
}

std::string_view run_in_place(const Request& request, const Queue& queue) {
  const ImageSampling sampling = sampling_in_place(request, queue);
  if (!queue.is_rehearsal()) {
    launch_tiles<ImageTexels>(
        sampling, plan_tiles(request, has_aligned_pairs(request), gpu_of(queue)).value(),
        request.size(), queue);
  }
  return {};
}

}  // namespace

std::size_t most_tile_bytes(const Gpu& gpu) {
  // Leave room for two blocks per multiprocessor, so that one samples while the other loads.
  return gpu.properties.sharedMemPerMultiprocessor / 2 - gpu.properties.reservedSharedMemPerBlock -
         round_up(sizeof(TilePlacing), 128);
}

const Path tiles_in_place{"tiles, in place", fit_in_place, run_in_place, Likeness::alike,
                          Suits::some_numbers};
const Path tiles{"tiles", fit, run, Likeness::alike, Suits::some_numbers};

}  // namespace texwarp::detail::cuda
