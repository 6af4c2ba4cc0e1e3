// Samples dense, sorted points through shared memory. Each block loads the coefficients of one
// brick into a tile, and samples that brick's points from it.
#include "cuda/grid/stencil_kernel.cuh"
#include "cuda/points/deal.cuh"

namespace texwarp::detail::cuda {
namespace {

/// With fewer points than this, sampling them directly is quicker than loading their brick.
constexpr int least_points = 128;
/// A crowded brick is split among several blocks, at multiples of this index in the sorted order.
constexpr unsigned stretch = 2048;

/// Points [begin, end) of the sorted points, all in one brick.
struct Share {
  int brick;
  unsigned begin;
  unsigned end;

  /// The first blocks take one brick each, up to the end of the second stretch that its points
  /// touch. Then there is one block per stretch, for the rest of a crowded brick. All shares are
  /// empty unless the points were sorted.
  __device__ __forceinline__ static Share of_block(const Task& task, const Sort& sort,
                                                   const unsigned* order) {
    const int bricks = sort.bricks.total();
    const auto start_of = [&](int brick) { return brick > 0 ? sort.next[brick - 1] : 0; };
    const auto limit_of = [&](int brick) { return (start_of(brick) / stretch + 2) * stretch; };
    if (const auto brick = static_cast<int>(blockIdx.x); brick < bricks) {
      return {brick, start_of(brick), min(sort.next[brick], limit_of(brick))};
    }
    if (*sort.binned == 0) {
      return {};
    }
    const unsigned begin = (blockIdx.x - bricks) * stretch;
    const int brick = sort.brick_of(task, Index{order[begin]});
    return {brick, begin, begin < limit_of(brick) ? begin : min(sort.next[brick], begin + stretch)};
  }
};

template <int Width, class Form>
__device__ __noinline__ void sample_directly(const Sampling<float>& sampling,
                                             const Triple<QuickAxis>& quick,
                                             const FloatPoints& floats, Index point) {
  sample_output<ExactStencil<float, 3, Width, Form>>(sampling, quick, floats, {{point, 0, 0}}, 0);
}

/// Locates a point in the tile. `corner` is the index of the tile's first texel in the stored
/// coefficients.
template <int Width, class E>
__device__ __forceinline__ Placed place(const SplineTask<float>& task,
                                        const Triple<QuickAxis>& quick, const FloatPoints& floats,
                                        const TileLayout& layout, const int* corner,
                                        const Triple<E>& point) {
  Cell<float> cell[max_rank];
  bool found = false;
  if constexpr (is_same<E, float>) {
    found = floats.serves() && floats.locate(point, cell) == FloatPoints::Where::quick;
  }
  if (!found) {
    const Triple<double> p = task.mapping.affine({{point[0], point[1], point[2]}});
    const Locator<float> locator{task.domain, task.kernel, quick};
    if (!locator.is_quick<3>(p) && !task.domain.holds(p)) {
      return {{}, -1};
    }
    locator.find_cells<Width>(p, cell);
  }
  Placed placed{};
  int offset = 0;
  bool held = true;
#pragma unroll
  for (int a = 0; a < max_rank; ++a) {
    const int at = static_cast<int>(cell[a].first) - corner[a];
    held &= at >= 0 && at <= layout.extent[a] - Width;
    offset += at * (a == 0 ? 1 : (a == 1 ? layout.row : layout.plane));
    placed.fraction[a] = cell[a].fraction;
  }
  placed.offset = static_cast<short>(held ? offset : -1);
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

/// One bit for each point of a share that cannot be sampled from the tile. These points are sampled
/// at the end, because a call inside the loops would make them spill registers.
struct Leftovers {
  static constexpr int words = 2 * stretch / 32;
  unsigned bits[words];

  __device__ void add(unsigned number) { atomicOr(bits + number / 32, 1U << number % 32); }
  [[nodiscard]] __device__ bool holds(unsigned number) const {
    return (bits[number / 32] >> number % 32 & 1U) != 0;
  }
};

struct SharedParts {
  TileSources sources;
  Arrivals arrivals;
  Deal deal;
  Leftovers leftovers;
  /// The index of the tile's first texel in the stored coefficients.
  int corner[max_rank];
};

/// Samples the `count` points whose indices are in `points`, all in `brick`. Returns whether any
/// were added to `work.leftovers`.
template <int Width, class Form>
__device__ __forceinline__ bool sample_tile(const Sampling<float>& sampling,
                                            const Triple<QuickAxis>& quick,
                                            const FloatPoints& floats, const TileLayout& layout,
                                            const Bricks& bricks, int brick, const unsigned* points,
                                            unsigned count, SharedParts& work) {
  extern __shared__ float2 tile_memory[];
  auto* tile = reinterpret_cast<float*>(tile_memory);
  const SplineTask<float>& task = sampling.task;
  const Form& texels = texels_as<Form>(sampling.texels);
  const Array& copy = task.mapping.points[0];
  work.arrivals.ask_for_numbers(points, count);
  if (const auto a = static_cast<int>(threadIdx.x / 32); a < max_rank) {
    const int along =
        brick / (a == 0 ? 1 : bricks.count[0] * (a == 1 ? 1 : bricks.count[1])) % bricks.count[a];
    const Index first = (Index{along} << bricks.shift[a]) - lead_of(Width);
    find_sources(texels, task.domain.axis[a], a, first, layout, work.sources);
    if (threadIdx.x % 32 == 0) {
      work.corner[a] = static_cast<int>(first - task.domain.axis[a].first);
    }
  }
  if (threadIdx.x < Leftovers::words) {
    work.leftovers.bits[threadIdx.x] = 0;
  }
  if (threadIdx.x < banks) {
    work.deal.counts[threadIdx.x] = 0;
  }
  __syncthreads();
  work.arrivals.ask_for_points(copy, count, work.deal.given);
  load_tile<Width>(texels, 0, layout, work.sources, tile);

  bool leaves = false;
  for (unsigned begin = 0; begin < count; begin += points_at_once) {
    if (begin > 0) {
      __syncthreads();
      work.arrivals.ask_for_numbers(points + begin, count - begin);
      work.arrivals.ask_for_points(copy, count - begin, work.deal.given);
    }
    const auto leave = [&](unsigned number) {
      work.leftovers.add(begin + number);
      leaves = true;
    };
    work.arrivals.take(
        copy, count - begin, work.deal.given, [&](unsigned number, const auto& point) {
          const Placed placed = place<Width>(task, quick, floats, layout, work.corner, point);
          work.deal.add(number, placed);
          if (placed.offset < 0) {
            leave(number);
          }
        });
    const Deal::Rounds rounds = work.deal.sort(min(count - begin, points_at_once));
#pragma unroll 1
    for (auto r = static_cast<int>(threadIdx.x / 32); r < rounds.count; r += tile_threads / 32) {
      if (const auto slot = static_cast<int>(threadIdx.x % 32) * rounds.count + r;
          slot < rounds.points) {
        const unsigned number = work.deal.sorted[slot];
        const Placed placed = work.deal.given[number];
        float weight[max_rank][Width];
        weigh(task.kernel.at, placed.fraction, weight);
        const float value = sum_taps(tile + placed.offset, layout, weight);
        if (is_finite(value)) {
          task.writer.write(work.arrivals.numbers[number], value, task.writer.finish<float>());
        } else {
          leave(number);
        }
      }
    }
  }
  return __syncthreads_or(leaves ? 1 : 0) != 0;
}

template <int Width, class Form>
__global__ void __launch_bounds__(tile_threads, 2)
    sample_bricks(const __grid_constant__ Sampling<float> sampling,
                  const __grid_constant__ Triple<QuickAxis> quick,
                  const __grid_constant__ FloatPoints floats,
                  const __grid_constant__ TileLayout layout, const __grid_constant__ Sort sort,
                  const unsigned* order) {
  __shared__ SharedParts work;
  const Share share = Share::of_block(sampling.task, sort, order);
  const unsigned count = share.end - share.begin;
  if (count >= least_points &&
      !sample_tile<Width, Form>(sampling, quick, floats, layout, sort.bricks, share.brick,
                                order + share.begin, count, work)) {
    return;
  }
  for (unsigned number = threadIdx.x; number < count; number += tile_threads) {
    if (count < least_points || work.leftovers.holds(number)) {
      sample_directly<Width, Form>(sampling, quick, floats, order[share.begin + number]);
    }
  }
}

}  // namespace

std::optional<BrickPlan> plan_bricks(const Spec& spec, const Gpu& gpu) {
  // With fewer taps, reading the texture directly is as quick. With more, the tile does not fit in
  // shared memory.
  if (spec.domain.rank != 3 || spec.domain.channels != 1 || spec.argmax || spec.is_wide() ||
      spec.width < 6 || spec.width > 8) {
    return std::nullopt;
  }
  BrickPlan plan{{.shift = {{5, 4, 4}}}};
  Index bricks = 1;
  for (int a = 0; a < max_rank; ++a) {
    const int length = 1 << plan.bricks.shift[a];
    const Index count = divide_up(spec.domain.axis[a].size, length);
    bricks *= count;
    plan.bricks.count[a] = static_cast<int>(count);
    // A kernel with an odd number of taps reaches one cell further. The x and y extents are even,
    // because a texture gather loads 2 x 2 texels.
    const int extent = length + spec.width - (spec.kernel[a].taps() % 2 == 0 ? 1 : 0);
    plan.tile.extent[a] = static_cast<int>(round_up(extent, a < 2 ? 2 : 1));
  }
  plan.tile.row = plan.tile.extent[0];
  plan.tile.plane = plan.tile.row * plan.tile.extent[1];
  const bool fits =
      plan.tile.shared_bytes() + sizeof(SharedParts) - sizeof(TileSources) <= most_tile_bytes(gpu);
  return fits && bricks <= 1 << 20 ? std::optional(plan) : std::nullopt;
}

bool bricks_pay(const BrickPlan& plan, Index points) {
  return points >= Index{2} * least_points * plan.bricks.total();
}

void run_bricks(const Sampling<float>& sampling, const TilePlan& tile, const Sort& sort,
                const unsigned* order, const Queue& queue) {
  with_constant<6, 8>(sampling.task.width, [&](auto width) {
    constexpr int Width = decltype(width)::value;
    const auto kernel = sampling.texels.in_texture() ? sample_bricks<Width, TextureTexels>
                                                     : sample_bricks<Width, LinearTexels>;
    allow_shared_bytes(kernel, most_tile_bytes(gpu_of(queue)), queue);
    const auto blocks =
        static_cast<unsigned>(sort.bricks.total() + divide_up(sort.points, stretch));
    launch(kernel, {blocks, tile_threads, tile.shared_bytes()}, queue, sampling,
           quick_axes(sampling.task), FloatPoints(sampling.task, quick_axes(sampling.task)),
           TileLayout(tile), sort, order);
  });
}

}  // namespace texwarp::detail::cuda
