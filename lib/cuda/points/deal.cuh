// Orders a block's points so that the 32 threads of a warp read 32 different shared-memory banks.
// All taps of a point lie at fixed offsets from its first tap, so it is enough that the first taps
// are in different banks.
#pragma once

#include "cuda/grid/tile_loads.cuh"
#include "cuda/points/binning.hpp"

namespace texwarp::detail::cuda {

constexpr int banks = 32;
constexpr int points_at_once = 2 * tile_threads;

/// A point in a tile.
struct alignas(16) Placed {
  float fraction[max_rank];
  /// The offset of the first tap in the tile; -1 if the point cannot be sampled from the tile.
  short offset;
  /// The point's number among those of the block whose first tap is in the same bank.
  short rank;
};

/// Copies a batch of points to shared memory asynchronously, while the block does other work. Each
/// thread fetches its own points by calling `ask_for_numbers`, `ask_for_points` and `take`.
struct Arrivals {
  /// The points' indices in the sorted copy.
  unsigned numbers[points_at_once];

  template <class Visit>
  __device__ __forceinline__ static void for_each_own(unsigned count, const Visit& visit) {
#pragma unroll 1
    for (unsigned i = threadIdx.x; i < min(count, points_at_once); i += tile_threads) {
      visit(i);
    }
  }

  __device__ __forceinline__ void ask_for_numbers(const unsigned* order, unsigned count) {
    for_each_own(count, [&](unsigned i) {
      __pipeline_memcpy_async(numbers + i, order + i, sizeof(unsigned));
    });
    __pipeline_commit();
  }

  /// A float point is copied to the slot that its `Placed` will later take. Double points do not
  /// fit there, so `take` reads them from global memory.
  __device__ __forceinline__ void ask_for_points(const Array& copy, unsigned count,
                                                 Placed* room) const {
    using Point = SortedPoint<float>;
    static_assert(sizeof(Point) == sizeof(Placed));
    __pipeline_wait_prior(0);
    for_each_own(copy.type == ElementType::float32 ? count : 0, [&](unsigned i) {
      __pipeline_memcpy_async(room + i, static_cast<const Point*>(copy.data) + numbers[i],
                              sizeof(Point));
    });
    __pipeline_commit();
  }

  /// Calls `visit(i, point)`.
  template <class Visit>
  __device__ __forceinline__ void take(const Array& copy, unsigned count, const Placed* room,
                                       const Visit& visit) const {
    __pipeline_wait_prior(0);
    for_each_own(count, [&](unsigned i) {
      const Placed held = room[i];
      if (copy.type == ElementType::float32) {
        visit(i, Triple<float>{{held.fraction[0], held.fraction[1], held.fraction[2]}});
      } else {
        visit(i, static_cast<const SortedPoint<double>*>(copy.data)[numbers[i]].point());
      }
    });
  }
};

/// A counting sort of a block's points by bank. They are then sampled in R rounds of one warp each,
/// and round r takes entries r, r + R, r + 2R and so on. So a bank with at most R points occurs at
/// most once per round.
struct Deal {
  int counts[banks];
  Placed given[points_at_once];
  /// Indices into `given`, sorted by bank, of the points that can be sampled from the tile.
  unsigned short sorted[points_at_once];

  struct Rounds {
    int count;
    int points;
  };

  /// `counts` must be 0 before the first point is added. `sort` resets it.
  __device__ __forceinline__ void add(unsigned number, Placed placed) {
    if (placed.offset >= 0) {
      placed.rank = static_cast<short>(atomicAdd(counts + placed.offset % banks, 1));
    }
    given[number] = placed;
  }

  /// All threads must call this, after adding their points. `added` is the block's total.
  __device__ __forceinline__ Rounds sort(unsigned added) {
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
    for (unsigned number = threadIdx.x; number - lane < added; number += tile_threads) {
      const int offset = number < added ? given[number].offset : -1;
      const int start = __shfl_sync(~0U, through - count, max(offset, 0) % banks);
      if (offset >= 0) {
        sorted[start + given[number].rank] = static_cast<unsigned short>(number);
      }
    }
    __syncthreads();
    if (threadIdx.x < banks) {
      counts[threadIdx.x] = 0;
    }
    // Use at most 1.5 times the minimum number of rounds. Beyond that, idle lanes cost more than
    // bank conflicts.
    const int points = __shfl_sync(~0U, through, banks - 1);
    return {min(most, (3 * points / 2 + banks - 1) / banks), points};
  }
};

}  // namespace texwarp::detail::cuda
