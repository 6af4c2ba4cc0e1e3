// The adjoint's scatter through shared memory. A block accumulates its outputs' weighted values in
// a box of 32-bit integers, and then adds the box to the global 64-bit sums. An output whose taps
// leave the box adds to the global sums directly.
#include <cmath>

#include "cuda/adjoint/fixed_sums.cuh"
#include "cuda/adjoint/walker.cuh"

namespace texwarp::detail::cuda {
namespace {

constexpr int box_entries = 9216;
constexpr int longest_side = 128;

struct Tiling {
  /// The channels per block. `groups` is the number of such groups of channels.
  int channels;
  int groups;
  /// The base-2 logarithm of `most_weight`, rounded up.
  int weight_bits;
};

template <class T, class Pick>
__device__ __forceinline__ T across_warp(T value, const Pick& pick) {
#pragma unroll
  for (int apart = 16; apart > 0; apart /= 2) {
    value = pick(value, __shfl_xor_sync(~0U, value, apart));
  }
  return value;
}

/// Raises `to`, in shared memory, to the largest value of the warp.
__device__ __forceinline__ void raise(int& to, int value) {
#if __CUDA_ARCH__ >= 800
  value = __reduce_max_sync(~0U, value);
#else
  value = across_warp(value, [](int a, int b) { return max(a, b); });
#endif
  if (thread_in_block() % 32 == 0) {
    atomicMax(&to, value);
  }
}

__device__ __noinline__ void settle_scattered(const Scattering<float>& scattering, Index x, Index y,
                                              Index z, int item, int begin, int end) {
  scattering.settle({{x, y, z}}, item, begin, end);
}

/// 2^exponent, for an exponent within the range of normal floats.
__device__ __forceinline__ float power_of_two(int exponent) {
  return __int_as_float((exponent + 127) << 23);
}

template <int Rank, int Width>
__device__ __noinline__ void add_stray(const SplineTask<float>& task, const LinearTexels& layout,
                                       Word* words, const WalkCell<Rank>& cell, float units) {
  float weight[Rank][Width];
  weigh(task.kernel.at, cell.fraction, weight);
  int across[Width];
#pragma unroll
  for (int i = 0; i < Width; ++i) {
    across[i] = entry_of(task.domain.axis[0], cell.first[0] + i);
  }
#pragma unroll 1
  for (int n = 0; n < (Rank == 3 ? Width * Width : Width); ++n) {
    const int j = n % Width;
    const int k = n / Width;
    Word* row =
        words + entry_of(task.domain.axis[1], cell.first[1] + j) * layout.row +
        (Rank == 3 ? entry_of(task.domain.axis[2], cell.first[Rank - 1] + k) * layout.plane : 0);
    const float share =
        units * select(weight[1], j) * (Rank == 3 ? select(weight[Rank - 1], k) : 1);
#pragma unroll
    for (int i = 0; i < Width; ++i) {
      FixedSums::add_units(row + across[i], __float2ll_rn(share * weight[0][i]));
    }
  }
}

/// The part of the lattice that a block's box holds.
template <int Rank>
struct Box {
  int first[Rank];
  int size[Rank];

  /// Places the box around the taps of the cells from `-lowest` to `highest`. If they do not all
  /// fit, it is shrunk about their middle.
  template <int Width>
  __device__ __forceinline__ void place(const int* lowest, const int* highest) {
    int volume = 1;
#pragma unroll
    for (int a = 0; a < Rank; ++a) {
      size[a] = min(highest[a] + lowest[a] + Width, longest_side - 1);
      // An odd row length makes successive rows start in different banks.
      size[a] |= a == 0 ? 1 : 0;
      volume *= size[a];
    }
    while (volume > box_entries) {
      const int longest = max(max(size[0], size[1]), size[Rank - 1]);
      volume = 1;
#pragma unroll
      for (int a = 0; a < Rank; ++a) {
        size[a] -= size[a] == longest ? 2 * (1 + longest / 32) : 0;
        volume *= size[a];
      }
    }
#pragma unroll
    for (int a = 0; a < Rank; ++a) {
      first[a] = max(highest[a] + lowest[a] + Width - size[a], 0) / 2 - lowest[a];
    }
  }

  [[nodiscard]] __device__ __forceinline__ int volume() const {
    return size[0] * size[1] * (Rank == 3 ? size[Rank - 1] : 1);
  }

  /// The index in the box of a cell's first tap, or -1 if any of its taps is outside the box.
  template <int Width>
  [[nodiscard]] __device__ __forceinline__ int slot_of(const WalkCell<Rank>& cell) const {
    int slot = 0;
    bool is_in = true;
#pragma unroll
    for (int a = Rank - 1; a >= 0; --a) {
      const auto place = static_cast<unsigned>(cell.first[a] - first[a]);
      is_in = is_in && place <= static_cast<unsigned>(size[a] - Width);
      slot = slot * size[a] + static_cast<int>(is_in ? place : 0);
    }
    return is_in ? slot : -1;
  }
};

template <int Rank, int Width>
__device__ __forceinline__ void add_to_box(const SplineTask<float>& task, const Box<Rank>& box,
                                           const float (&fraction)[Rank], float units, int* first) {
  float weight[Rank][Width];
  weigh(task.kernel.at, fraction, weight);
#pragma unroll(Width == 2 ? 2 : 1)
  for (int k = 0; k < (Rank == 3 ? Width : 1); ++k, first += box.size[0] * box.size[1]) {
    const float deep = Rank == 3 ? units * select(weight[Rank - 1], k) : units;
#pragma unroll
    for (int j = 0; j < Width; ++j) {
#pragma unroll
      for (int i = 0; i < Width; ++i) {
        atomicAdd(first + j * box.size[0] + i, __float2int_rn(deep * weight[1][j] * weight[0][i]));
      }
    }
  }
}

template <int Rank>
struct Shared {
  alignas(16) int sums[box_entries];
  /// For each index on each axis of the box, its offset in the global sums.
  int landing[Rank][longest_side];
  /// The extent of the block's cells. `lowest` is negated.
  int lowest[Rank];
  int highest[Rank];
  int most_in_a_cell;
  int largest[2];
};

constexpr int no_cell = -(1 << 30);

__device__ __forceinline__ bool has(unsigned outputs, int l) { return (outputs >> l & 1U) != 0; }

/// Raises the block's extent to hold the cells of the `live` outputs.
template <int Rank>
__device__ __forceinline__ void include_cells(Shared<Rank>& shared,
                                              const WalkCell<Rank> (&cells)[longest_walk],
                                              unsigned live) {
#pragma unroll
  for (int a = 0; a < Rank; ++a) {
    int low = no_cell;
    int high = no_cell;
#pragma unroll
    for (int l = 0; l < longest_walk; ++l) {
      low = has(live, l) ? max(low, -cells[l].first[a]) : low;
      high = has(live, l) ? max(high, cells[l].first[a]) : high;
    }
    raise(shared.lowest[a], low);
    raise(shared.highest[a], high);
  }
}

/// Sets the box's sums to 0, and finds where they land.
template <int Rank>
__device__ __forceinline__ void open_box(Shared<Rank>& shared, const Box<Rank>& box,
                                         const Scattering<float>& scattering) {
  const int thread = thread_in_block();
  for (int n = 4 * thread; n < box.volume(); n += 4 * threads_a_block) {
    *reinterpret_cast<int4*>(shared.sums + n) = {};
  }
#pragma unroll
  for (int a = 0; a < Rank; ++a) {
    if (const int place = thread % longest_side;
        thread / longest_side == a % 2 && place < box.size[a]) {
      const Index stride = a == 0 ? 1 : (a == 1 ? scattering.first.row : scattering.first.plane);
      shared.landing[a][place] =
          entry_of(scattering.scatter.task.domain.axis[a], box.first[a] + place) *
          static_cast<int>(stride);
    }
  }
}

/// The most outputs that share a cell. The fewer there are, the less headroom the sums need, and
/// the more bits are left for precision.
template <int Rank>
__device__ __forceinline__ int count_crowd(Shared<Rank>& shared, const int (&slots)[longest_walk]) {
  int crowd = 0;
#pragma unroll
  for (const int slot : slots) {
    crowd = slot >= 0 ? max(crowd, atomicAdd(shared.sums + slot, 1) + 1) : crowd;
  }
  raise(shared.most_in_a_cell, crowd);
  __syncthreads();
#pragma unroll
  for (const int slot : slots) {
    if (slot >= 0) {
      atomicExch(shared.sums + slot, 0);
    }
  }
  return shared.most_in_a_cell;
}

/// Adds the box's sums, times 2^shift, to `words`, and sets them to 0.
template <int Rank>
__device__ __forceinline__ void empty_box(Shared<Rank>& shared, const Box<Rank>& box, Word* words,
                                          int shift) {
  const unsigned per_row = ~0U / box.size[0] + 1;
  const unsigned per_plane = ~0U / box.size[1] + 1;
  const int volume = box.volume();
#pragma unroll 2
  for (int n = thread_in_block(); n < volume; n += threads_a_block) {
    if (const int sum = shared.sums[n]; sum != 0) {
      shared.sums[n] = 0;
      const int row = __umulhi(n, per_row);
      const int z = Rank == 3 ? __umulhi(row, per_plane) : 0;
      const int offset = shared.landing[0][n - row * box.size[0]] +
                         shared.landing[1][row - z * box.size[1]] +
                         (Rank == 3 ? shared.landing[Rank - 1][z] : 0);
      FixedSums::add_units(words + offset, sum, shift);
    }
  }
}

template <int Rank, int Width>
__global__ void __launch_bounds__(threads_a_block, Width < 6 ? 4 : 3)
    scatter_tile(const __grid_constant__ Scattering<float> scattering,
                 const __grid_constant__ Walk walk, Tiling tiling, Origin origin) {
  __shared__ Shared<Rank> shared;
  const SplineTask<float>& task = scattering.scatter.task;
  const int thread = thread_in_block();
  const int item = tiling.groups > 1 ? origin.item() / tiling.groups : origin.item();
  const int begin = (origin.item() - item * tiling.groups) * tiling.channels;
  const int end = min(begin + tiling.channels, static_cast<int>(task.domain.channels));
  if (thread < Rank) {
    shared.lowest[thread] = shared.highest[thread] = no_cell;
    shared.most_in_a_cell = shared.largest[0] = shared.largest[1] = 0;
  }
  Positions ready;
  Walker<Rank> walker(walk, task, origin, item, ready);
  const Array& values = task.writer.array;
  const float* first_value =
      static_cast<const float*>(values.data) + task.pixel({}, item) + walker.offset_in(values);
  const auto value_of = [&](int l, int channel) {
    return __ldg(first_value + channel * values.channel_stride + l * values.stride[Rank - 1]);
  };
  const auto words_of = [&](Index plane) {
    return const_cast<Word*>(scattering.first.address<Word>({}, plane));
  };

  // These have a bit for each output. Those for `settle_scattered` and `add_stray` are left until
  // the end, since a call in the main loop would move its variables out of registers.
  unsigned live = 0;
  unsigned far = 0;
  unsigned strayed = 0;
  unsigned not_finite = 0;
  WalkCell<Rank> cells[longest_walk];
  WalkCell<Rank> strays[longest_walk];
#pragma unroll
  for (int l = 0; l < longest_walk; ++l) {
    const Found found = l < walker.count ? walker.split(walker.next(l), cells[l]) : Found::outside;
    live |= found == Found::cell ? 1U << l : 0;
    far |= found == Found::far ? 1U << l : 0;
  }
  include_cells(shared, cells, live);
  __syncthreads();

  if (shared.highest[0] != no_cell) {
    Box<Rank> box;
    box.template place<Width>(shared.lowest, shared.highest);
    open_box(shared, box, scattering);
    __syncthreads();
    int slots[longest_walk];
#pragma unroll
    for (int l = 0; l < longest_walk; ++l) {
      slots[l] = has(live, l) ? box.template slot_of<Width>(cells[l]) : -1;
      if (has(live, l) && slots[l] < 0) {
        strayed |= 1U << l;
        strays[l] = cells[l];
      }
    }
    const int headroom = 32 - __clz(count_crowd(shared, slots)) + tiling.weight_bits;
    for (int channel = begin; channel < end; ++channel) {
      float value[longest_walk];
      float most = 0;
#pragma unroll
      for (int l = 0; l < longest_walk; ++l) {
        const float given = slots[l] >= 0 ? value_of(l, channel) : 0;
        not_finite |= is_finite(given) ? 0 : 1U << l;
        value[l] = is_finite(given) ? given : 0;
        most = fmaxf(most, fabsf(value[l]));
      }
      raise(shared.largest[channel % 2], __float_as_int(most));
      const Index plane = task.first_channel(item) + channel;
      const int unit = scattering.sums.unit(plane);
      __syncthreads();
      // The box has its own fixed-point unit, as fine as the block's largest value allows.
      const int own_unit = max((shared.largest[channel % 2] >> 23) - 126 + headroom - 31, unit);
      if (thread == 0) {
        shared.largest[1 - channel % 2] = 0;
      }
#pragma unroll
      for (int l = 0; l < longest_walk; ++l) {
        if (slots[l] >= 0) {
          // One factor could not hold the whole range of exponents.
          const float units =
              value[l] * power_of_two(-own_unit / 2) * power_of_two(own_unit / 2 - own_unit);
          add_to_box<Rank, Width>(task, box, cells[l].fraction, units, shared.sums + slots[l]);
        }
      }
      __syncthreads();
      empty_box(shared, box, words_of(plane), min(own_unit - unit, 60));
    }
  }

  for (unsigned left = far | strayed | not_finite; left != 0; left &= left - 1) {
    const int l = __ffs(static_cast<int>(left)) - 1;
    const Triple<Index> at = walker.output(l);
    for (int channel = begin; channel < end; ++channel) {
      const Index plane = task.first_channel(item) + channel;
      if (const float value = value_of(l, channel); has(far, l) || !is_finite(value)) {
        settle_scattered(scattering, at[0], at[1], at[2], item, channel, channel + 1);
      } else if (has(strayed, l) && value != 0) {
        add_stray<Rank, Width>(task, scattering.first, words_of(plane), strays[l],
                               scalbnf(value, -scattering.sums.unit(plane)));
      }
    }
  }
}

/// Counts an output as outside if all its taps lie past a `constant` edge. Their sums would be
/// discarded, and would stretch the box.
void leave_out_misses(SplineTask<float>& task) {
  for (int a = 0; a < task.domain.rank; ++a) {
    if (const Axis& axis = task.domain.axis[a];
        axis.boundary == Boundary::constant && axis.first == -1) {
      const double reach = task.width / 2.0 + 2 * tie_tolerance;
      Interval& inside = task.domain.inside[a];
      inside = {std::max(inside.low, -reach),
                std::min(inside.high, static_cast<double>(axis.size - 1) + reach)};
    }
  }
}

}  // namespace

void scatter_by_tiles(Scattering<float> scattering, const Request& request, const Queue& queue) {
  constexpr Index enough_blocks = 2048;
  leave_out_misses(scattering.scatter.task);
  const Walk walk = plan_walk(request, scattering.scatter.task, queue);
  const WalkBlock block = walk_block(
      request, request.spec.domain.rank == 3 ? Triple<int>{{16, 8, 2}} : Triple<int>{{32, 8, 1}},
      walk.length);
  const Index channels = request.spec.domain.channels;
  const Index blocks =
      divide_up(request.output.pixels() * request.size(), threads_a_block * longest_walk);
  const Index together = divide_up(channels, divide_up(enough_blocks, blocks));
  const Tiling tiling{static_cast<int>(together), static_cast<int>(divide_up(channels, together)),
                      static_cast<int>(std::ceil(std::log2(most_weight(scattering.scatter.task))))};
  with_walk_shape(request.spec, [&](auto rank, auto width) {
    cover(scatter_tile<decltype(rank)::value, decltype(width)::value>, request.output.size,
          request.size() * tiling.groups,
          {block.outputs, dim3(block.threads[0], block.threads[1], block.threads[2])}, queue,
          scattering, walk, tiling);
  });
}

}  // namespace texwarp::detail::cuda
