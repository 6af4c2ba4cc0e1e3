// A counting sort of points by brick. The sampler then reads the sorted copy and writes a sorted
// result, both in order, and a last pass puts the values back. A probe on the device decides
// whether any of it runs, so that the host never waits to learn that a batch was in order already.
#include <cub/block/block_scan.cuh>

#include "core/arrays.hpp"
#include "cuda/binning.hpp"
#include "cuda/launch.cuh"
#include "cuda/occupancy.cuh"

namespace texwarp::detail::cuda {
namespace {

/// So that little is launched for a batch that is in order.
constexpr int points_a_block = 4 * threads_a_block;
constexpr int scan_threads = 1024;
constexpr int counts_a_load = 4;

__global__ void probe(const __grid_constant__ Task task, Sort sort, BinWhen when) {
  const int apart = __syncthreads_count(
      pair_is_apart(sort.bricks, task.domain, task.mapping, sort.points, threadIdx.x) ? 1 : 0);
  if (threadIdx.x == 0) {
    *sort.binned = when == BinWhen::always || 2 * apart > scatter_probes ? 1 : 0;
  }
}

template <class Visit>
__device__ __forceinline__ void for_each_point(const Sort& sort, const Visit& visit) {
  if (*sort.binned != 0) {
    const Index first = Index{blockIdx.x} * points_a_block;
    const Index end = min_of(first + points_a_block, sort.points);
    for (Index i = first + threadIdx.x; i < end; i += threads_a_block) {
      visit(i);
    }
  }
}

__global__ void __launch_bounds__(threads_a_block, resident_blocks(threads_a_block, 8))
    count_points(const __grid_constant__ Task task, Sort sort) {
  for_each_point(sort, [&](Index i) {
    atomicAdd(sort.next + sort.brick_of(task, task.mapping.point(i)), 1U);
  });
}

__global__ void __launch_bounds__(scan_threads) find_starts(Sort sort) {
  using Scan = cub::BlockScan<unsigned, scan_threads, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ Scan::TempStorage storage;
  auto* quads = reinterpret_cast<uint4*>(sort.next) + threadIdx.x;
  unsigned before = 0;
  for (int done = 0; *sort.binned != 0 && done < sort.bricks.total();
       done += scan_threads * counts_a_load, quads += scan_threads) {
    const uint4 n = *quads;
    unsigned start = 0;
    unsigned total = 0;
    Scan(storage).ExclusiveSum(n.x + n.y + n.z + n.w, start, total);
    start += before;
    *quads = {start, start + n.x, start + n.x + n.y, start + n.x + n.y + n.z};
    before += total;
    __syncthreads();
  }
}

template <class E>
__global__ void __launch_bounds__(threads_a_block, resident_blocks(threads_a_block, 8))
    place_points(const __grid_constant__ Task task, Sort sort, unsigned* places, E* sorted) {
  struct alignas(16) Point {
    E at[padded_rank];
  };
  for_each_point(sort, [&](Index i) {
    const Triple<double> p = task.mapping.point(i);
    const unsigned place = atomicAdd(sort.next + sort.brick_of(task, p), 1U);
    __stcs(places + i, place);
    reinterpret_cast<Point*>(sorted)[place] = {
        {static_cast<E>(p[0]), static_cast<E>(p[1]), static_cast<E>(p[2])}};
  });
}

__global__ void __launch_bounds__(threads_a_block, resident_blocks(threads_a_block, 8))
    list_points(const __grid_constant__ Task task, Sort sort, unsigned* numbers) {
  for_each_point(sort, [&](Index i) {
    numbers[atomicAdd(sort.next + sort.brick_of(task, task.mapping.point(i)), 1U)] =
        static_cast<unsigned>(i);
  });
}

enum class Direction { to_sorted, from_sorted };

__global__ void __launch_bounds__(threads_a_block)
    move_values(Array given, void* sorted, Direction direction, Sort sort, const unsigned* places) {
  with_element(given.type, [&](auto element) {
    using E = typename decltype(element)::Type;
    for_each_point(sort, [&](Index i) {
      E* own = static_cast<E*>(given.data) + i * given.stride[0];
      E* other = static_cast<E*>(sorted) + __ldcs(places + i) * given.channels;
#pragma unroll 1
      for (Index c = 0; c < given.channels; ++c, own += given.channel_stride, ++other) {
        if (direction == Direction::to_sorted) {
          *other = *own;
        } else {
          *own = *other;
        }
      }
    });
  });
}

Index padded_count(const Bricks& bricks) {
  return round_up(bricks.total(), scan_threads * counts_a_load);
}

unsigned blocks_for(const Sort& sort) {
  return static_cast<unsigned>(divide_up(sort.points, points_a_block));
}

}  // namespace

Binner::Binner(const Task& task, const Bricks& bricks, BinWhen when, const Queue& queue)
    : queue_(queue),
      sort_{bricks, task.writer.array.size[0]},
      counts_((padded_count(bricks) + 1) * sizeof(unsigned), queue) {
  sort_.next = counts_.get<unsigned>();
  sort_.binned = counts_.get<int>() + padded_count(bricks);
  check(cudaMemsetAsync(sort_.next, 0, padded_count(bricks) * sizeof(unsigned), queue.stream),
        "binning the points");
  probe<<<1, scatter_probes, 0, queue.stream>>>(task, sort_, when);
  count_points<<<blocks_for(sort_), threads_a_block, 0, queue.stream>>>(task, sort_);
  find_starts<<<1, scan_threads, 0, queue.stream>>>(sort_);
  check_launch("binning the points");
}

BinnedOrder::BinnedOrder(const Task& task, const Bricks& bricks, BinWhen when, const Queue& queue)
    : Binner(task, bricks, when, queue), numbers_(sort_.points * sizeof(unsigned), queue) {
  list_points<<<blocks_for(sort_), threads_a_block, 0, queue.stream>>>(task, sort_,
                                                                       numbers_.get<unsigned>());
  check_launch("binning the points");
}

BinnedBatch::BinnedBatch(const Task& task, const Bricks& bricks, BinWhen when, const Queue& queue)
    : Binner(task, bricks, when, queue),
      given_(task.writer.array),
      places_(sort_.points * sizeof(unsigned), queue),
      points_(sort_.points * padded_rank * size_of(task.mapping.points[0].type), queue),
      values_(bytes_of(given_), queue) {
  const unsigned blocks = blocks_for(sort_);
  auto* places = places_.get<unsigned>();
  if (task.mapping.points[0].type == ElementType::float32) {
    place_points<<<blocks, threads_a_block, 0, queue.stream>>>(task, sort_, places,
                                                               points_.get<float>());
  } else {
    place_points<<<blocks, threads_a_block, 0, queue.stream>>>(task, sort_, places,
                                                               points_.get<double>());
  }
  if (task.domain.outside == Outside::keep) {
    move_values<<<blocks, threads_a_block, 0, queue.stream>>>(given_, values_.get(),
                                                              Direction::to_sorted, sort_, places);
  }
  check_launch("binning the points");
}

void BinnedBatch::aim_at_sorted(Task& task) const {
  for (int a = 0; a < task.mapping.point_rank; ++a) {
    Array& axis = task.mapping.points[a];
    axis.data = points_.get<std::byte>() + a * size_of(axis.type);
    axis.stride[0] = padded_rank;
  }
  Array& output = task.writer.array;
  output.data = values_.get();
  output.stride[0] = output.channels;
  output.channel_stride = 1;
}

void BinnedBatch::put_back() const {
  move_values<<<blocks_for(sort_), threads_a_block, 0, queue_.stream>>>(
      given_, values_.get(), Direction::from_sorted, sort_, places_.get<unsigned>());
  check_launch("putting binned values back");
}

}  // namespace texwarp::detail::cuda
