// Samples a dense, sorted batch through shared memory, a brick to a block. All taps of a point lie
// at fixed offsets from its first, so a warp whose points start in different banks meets no
// conflict. The block deals its points to warps so that they do.
#include "cuda/binning.hpp"
#include "cuda/stencil_kernel.cuh"
#include "cuda/tile_loads.cuh"

namespace texwarp::detail::cuda {
namespace {

constexpr int banks = 32;
constexpr int points_a_thread = 2;
constexpr int points_at_once = points_a_thread * tile_threads;
/// Fewer points do not repay the load of their brick.
constexpr int least_points = 128;
/// A crowded brick is shared out, in stretches of the sorted batch.
constexpr unsigned stretch = 2048;

/// Points [begin, end) of the sorted batch, all in one brick.
struct Share {
  int brick;
  unsigned begin;
  unsigned end;

  /// There is a block for each brick, which takes its points in their first two stretches, and then
  /// one for each stretch.
  __device__ __forceinline__ static Share of_block(const Task& task, const Sort& sort) {
    const int bricks = sort.bricks.total();
    const auto start_of = [&](int brick) { return brick > 0 ? sort.next[brick - 1] : 0; };
    const auto limit_of = [&](int brick) { return (start_of(brick) / stretch + 2) * stretch; };
    if (const auto brick = static_cast<int>(blockIdx.x); brick < bricks) {
      return {brick, start_of(brick), min(sort.next[brick], limit_of(brick))};
    }
    const unsigned begin = (blockIdx.x - bricks) * stretch;
    const int brick = sort.brick_of(task, task.mapping.point(begin));
    return {brick, begin, begin < limit_of(brick) ? begin : min(sort.next[brick], begin + stretch)};
  }
};

template <int Width, class Storage>
__device__ __noinline__ void sample_directly(const Sampling<float>& sampling,
                                             const Triple<QuickAxis>& quick, Index point) {
  sample_output<ExactStencil<float, 3, Width, Storage>>(sampling, quick, {{point, 0, 0}});
}

/// A point in a tile.
struct alignas(16) Placed {
  float fraction[max_rank];
  /// Of the first tap; -1 if the tile does not serve.
  int offset;
};

/// `corner` is the stored entry at the start of the tile.
template <int Width>
__device__ __forceinline__ Placed place(const SplineTask<float>& task,
                                        const Triple<QuickAxis>& quick, const TileLayout& layout,
                                        const int* corner, Index point) {
  // The sorted copy has a row for each point.
  const Array& rows = task.mapping.points[0];
  const auto coordinate = [&](int a) { return real_at(rows, point * padded_rank + a); };
  const Triple<double> p = task.mapping.affine({{coordinate(0), coordinate(1), coordinate(2)}});
  const bool is_quick = Locator<float>{task.domain, task.kernel, quick}.is_quick<3>(p);
  if (!is_quick && !task.domain.holds(p)) {
    return {{}, -1};
  }
  Placed placed{};
  bool held = true;
#pragma unroll
  for (int a = 0; a < max_rank; ++a) {
    const Cell<float> cell = is_quick
                                 ? quick_cell<float>(p[a], quick[a])
                                 : folded_cell(p[a], &task.domain.axis[a], &task.kernel[a], Width);
    const int at = static_cast<int>(cell.first) - corner[a];
    held &= at >= 0 && at <= layout.extent[a] - Width;
    placed.offset += at * (a == 0 ? 1 : (a == 1 ? layout.row : layout.plane));
    placed.fraction[a] = cell.fraction;
  }
  placed.offset = held ? placed.offset : -1;
  return placed;
}

template <int Width>
__device__ __forceinline__ float sum_taps(const float* first, const TileLayout& layout,
                                          const float (&weight)[max_rank][Width]) {
  return sum_planes(weight[2], [&](int k) {
    float plane = 0;
#pragma unroll
    for (int j = 0; j < Width; ++j) {
      const float* tap = first + (k * layout.plane + j * layout.row);
      float row = weight[0][0] * tap[0];
#pragma unroll
      for (int i = 1; i < Width; ++i) {
        row += weight[0][i] * tap[i];
      }
      plane += weight[1][j] * row;
    }
    return plane;
  });
}

/// A counting sort of a block's points by bank. Round r of R then takes every R-th from r, so that
/// a bank with at most R points comes up once at most.
struct Deal {
  int counts[banks];
  Placed sorted[points_at_once];
  /// Of each, among the block's points.
  unsigned short number[points_at_once];

  struct Rounds {
    int count;
    int points;
  };

  /// By all threads, with `counts` at 0. Points that the tile does not serve are left out.
  __device__ __forceinline__ Rounds sort(const Placed (&own)[points_a_thread]) {
    int bank[points_a_thread];
    int rank[points_a_thread];
#pragma unroll
    for (int k = 0; k < points_a_thread; ++k) {
      bank[k] = own[k].offset % banks;
      rank[k] = bank[k] >= 0 ? atomicAdd(counts + bank[k], 1) : 0;
    }
    __syncthreads();
    const auto lane = static_cast<int>(threadIdx.x % banks);
    const int count = counts[lane];
    int through = count;
    int most = count;
#pragma unroll
    for (int step = 1; step < banks; step *= 2) {
      const int before = __shfl_up_sync(~0U, through, step);
      through += lane >= step ? before : 0;
      most = max(most, __shfl_xor_sync(~0U, most, step));
    }
#pragma unroll
    for (int k = 0; k < points_a_thread; ++k) {
      const int start = __shfl_sync(~0U, through - count, max(bank[k], 0));
      if (bank[k] >= 0) {
        sorted[start + rank[k]] = own[k];
        number[start + rank[k]] = static_cast<unsigned short>(k * tile_threads + threadIdx.x);
      }
    }
    __syncthreads();
    // Past half as many rounds again, idle lanes cost more than conflicts.
    const int points = __shfl_sync(~0U, through, banks - 1);
    // An odd count keeps the lanes' own entries of `sorted` in different banks.
    return {min(most, (3 * points / 2 + banks - 1) / banks) | 1, points};
  }
};

template <int Width, class Storage>
__global__ void __launch_bounds__(tile_threads, 2)
    sample_bricks(const __grid_constant__ Sampling<float> sampling,
                  const __grid_constant__ Triple<QuickAxis> quick,
                  const __grid_constant__ TileLayout layout, const __grid_constant__ Sort sort) {
  extern __shared__ float2 tile_memory[];
  __shared__ TileSources sources;
  __shared__ Deal deal;
  __shared__ int corner[max_rank];
  if (*sort.binned == 0) {
    return;
  }
  const Share share = Share::of_block(sampling.task, sort);
  if (share.end - share.begin < least_points) {
    if (share.begin + threadIdx.x < share.end) {
      sample_directly<Width, Storage>(sampling, quick, share.begin + threadIdx.x);
    }
    return;
  }
  auto* tile = reinterpret_cast<float*>(tile_memory);
  const SplineTask<float>& task = sampling.task;
  const Storage& texels = texels_as<Storage>(sampling.texels);
  if (const auto a = static_cast<int>(threadIdx.x / 32); a < max_rank) {
    const Triple<int>& count = sort.bricks.count;
    const int along = share.brick / (a == 0 ? 1 : count[0] * (a == 1 ? 1 : count[1])) % count[a];
    const Index first = (Index{along} << sort.bricks.shift[a]) - lead_of(Width);
    find_sources(texels, task.domain.axis[a], a, first, layout, sources);
    if (threadIdx.x % 32 == 0) {
      corner[a] = static_cast<int>(first - task.domain.axis[a].first);
    }
  }
  __syncthreads();
  load_tile<Width>(texels, 0, layout, sources, tile);

  for (unsigned begin = share.begin; begin < share.end; begin += points_at_once) {
    if (threadIdx.x < banks) {
      deal.counts[threadIdx.x] = 0;
    }
    Placed own[points_a_thread];
#pragma unroll
    for (int k = 0; k < points_a_thread; ++k) {
      own[k].offset = -1;
      if (const Index point = begin + k * tile_threads + threadIdx.x; point < share.end) {
        own[k] = place<Width>(task, quick, layout, corner, point);
        if (own[k].offset < 0) {
          sample_directly<Width, Storage>(sampling, quick, point);
        }
      }
    }
    __syncthreads();
    const Deal::Rounds rounds = deal.sort(own);
#pragma unroll 1
    for (auto r = static_cast<int>(threadIdx.x / 32); r < rounds.count; r += tile_threads / 32) {
      if (const auto slot = static_cast<int>(threadIdx.x % 32) * rounds.count + r;
          slot < rounds.points) {
        const Index point = begin + deal.number[slot];
        const Placed placed = deal.sorted[slot];
        float weight[max_rank][Width];
        weigh(task.kernel.at, placed.fraction, weight);
        const float value = sum_taps(tile + placed.offset, layout, weight);
        if (is_finite(value)) {
          task.writer.write(point, value, task.writer.finish<float>());
        } else {
          settle(sampling, {{point, 0, 0}}, 0, 1);
        }
      }
    }
  }
}

}  // namespace

std::optional<BrickPlan> plan_bricks(const SplineTask<float>& task, const Gpu& gpu) {
  // Fewer taps are as quick from the texture, and more do not fit.
  if (task.domain.rank != 3 || task.domain.channels != 1 || task.writer.argmax || task.width < 6 ||
      task.width > 8) {
    return std::nullopt;
  }
  BrickPlan plan{{.shift = {{5, 4, 4}}}};
  Index bricks = 1;
  for (int a = 0; a < max_rank; ++a) {
    const int length = 1 << plan.bricks.shift[a];
    const Index count = divide_up(task.domain.axis[a].size, length);
    bricks *= count;
    plan.bricks.count[a] = static_cast<int>(count);
    // A shifted kernel reaches a cell further. Gathers fill x and y in pairs.
    const int extent = length + task.width - (task.kernel[a].shift == 0 ? 1 : 0);
    plan.tile.extent[a] = static_cast<int>(round_up(extent, a < 2 ? 2 : 1));
  }
  plan.tile.row = plan.tile.extent[0];
  plan.tile.plane = plan.tile.row * plan.tile.extent[1];
  const bool fits = plan.tile.shared_bytes() + sizeof(Deal) <= most_tile_bytes(gpu);
  return fits && bricks <= 1 << 20 ? std::optional(plan) : std::nullopt;
}

bool bricks_pay(const BrickPlan& plan, Index points) {
  return points >= Index{2} * least_points * plan.bricks.total();
}

void run_bricks(const Sampling<float>& sampling, const TilePlan& tile, const Sort& sort,
                const Queue& queue) {
  with_constant<6, 8>(sampling.task.width, [&](auto width) {
    constexpr int Width = decltype(width)::value;
    const auto kernel = sampling.texels.in_texture() ? sample_bricks<Width, TextureTexels>
                                                     : sample_bricks<Width, LinearTexels>;
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               static_cast<int>(most_tile_bytes(queue.gpu))),
          "reserving shared memory");
    const auto blocks =
        static_cast<unsigned>(sort.bricks.total() + divide_up(sort.points, stretch));
    kernel<<<blocks, tile_threads, tile.shared_bytes(), queue.stream>>>(
        sampling, quick_axes(sampling.task), TileLayout(tile), sort);
  });
  check_launch("launching a sampler");
}

}  // namespace texwarp::detail::cuda
