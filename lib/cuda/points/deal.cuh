// Deals a block's points to its warps. All taps of a point lie at fixed offsets from its first, so
// a warp whose points start in different banks of shared memory meets no conflict.
#pragma once

#include "cuda/grid/tile_loads.cuh"
#include "cuda/points/binning.hpp"

namespace texwarp::detail::cuda {

constexpr int banks = 32;
constexpr int points_at_once = 2 * tile_threads;

/// A point in a tile.
struct alignas(16) Placed {
  float fraction[max_rank];
  /// Of the first tap; -1 if the tile does not serve.
  short offset;
  /// Among the block's points that start in its bank.
  short rank;
};

/// Brings the points of a deal into shared memory while the block does other things. Each thread
/// gets its own, in three steps.
struct Arrivals {
  /// In the sorted copy.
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

  /// Points in float wait where their `Placed` will be. Those in double are too large for that.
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

/// A counting sort of a block's points by bank. Round r of R then takes every R-th from r, so that
/// a bank with at most R points comes up once at most.
struct Deal {
  int counts[banks];
  Placed given[points_at_once];
  /// The numbers of those that the tile serves.
  unsigned short sorted[points_at_once];

  struct Rounds {
    int count;
    int points;
  };

  /// With `counts` at 0 before the first, as `sort` leaves them.
  __device__ __forceinline__ void add(unsigned number, Placed placed) {
    if (placed.offset >= 0) {
      placed.rank = static_cast<short>(atomicAdd(counts + placed.offset % banks, 1));
    }
    given[number] = placed;
  }

  /// By all threads, once each has added its share of `added` points.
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
    // Past half as many rounds again, idle lanes cost more than conflicts.
    const int points = __shfl_sync(~0U, through, banks - 1);
    return {min(most, (3 * points / 2 + banks - 1) / banks), points};
  }
};

}  // namespace texwarp::detail::cuda
