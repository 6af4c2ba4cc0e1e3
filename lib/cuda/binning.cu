// A counting sort of points by brick. A probe on the device decides whether it runs, so that the
// host never waits to learn that a batch was in order already.
#include <cub/block/block_scan.cuh>
#include <texwarp/math/bricks.hpp>

#include "cuda/launch.cuh"

namespace texwarp::detail::cuda {
namespace {

constexpr int most_bricks = 1 << 16;
constexpr int scan_threads = 1024;
constexpr int counts_a_load = 4;

struct Sort {
  Bricks bricks;
  Index points;
  /// Of each brick: first its count of points, then where they start.
  unsigned* starts;
  unsigned* order;
  /// Of each point.
  unsigned* place_in_brick;
  int* binned;
  unsigned short* brick;
};

__global__ void probe(const __grid_constant__ Task task, Sort sort, BinWhen when) {
  const int apart = __syncthreads_count(
      pair_is_apart(sort.bricks, task.domain, task.mapping, sort.points, threadIdx.x) ? 1 : 0);
  if (threadIdx.x == 0) {
    *sort.binned = when == BinWhen::always || 2 * apart > scatter_probes ? 1 : 0;
  }
}

/// A few blocks loop over the points, so that little is launched for a batch that is in order.
template <class Visit>
__device__ __forceinline__ void for_each_point(const Sort& sort, const Visit& visit) {
  if (*sort.binned != 0) {
    const Index step = Index{gridDim.x} * threads_a_block;
    for (Index i = blockIdx.x * threads_a_block + threadIdx.x; i < sort.points; i += step) {
      visit(i);
    }
  }
}

__global__ void __launch_bounds__(threads_a_block, 8)
    count_points(const __grid_constant__ Task task, Sort sort) {
  for_each_point(sort, [&](Index i) {
    const Triple<double> p = task.mapping.affine(task.mapping.point(i));
    const int brick = sort.bricks.number(sort.bricks.of(task.domain, p));
    sort.brick[i] = static_cast<unsigned short>(brick);
    sort.place_in_brick[i] = atomicAdd(sort.starts + brick, 1U);
  });
}

__global__ void __launch_bounds__(scan_threads) find_starts(Sort sort) {
  using Scan = cub::BlockScan<unsigned, scan_threads, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ Scan::TempStorage storage;
  auto* quads = reinterpret_cast<uint4*>(sort.starts) + threadIdx.x;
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

__global__ void __launch_bounds__(threads_a_block) place_points(Sort sort) {
  for_each_point(sort, [&](Index i) {
    sort.order[sort.starts[__ldcs(sort.brick + i)] + __ldcs(sort.place_in_brick + i)] =
        static_cast<unsigned>(i);
  });
}

}  // namespace

BinnedPoints bin_points(const Task& task, BinWhen when, const Queue& queue) {
  Sort sort{Bricks::covering(task.domain, most_bricks), task.writer.array.size[0]};
  const Index words = most_bricks + 2 * sort.points + 1;
  BinnedPoints result{Buffer(words * sizeof(unsigned) + sort.points * sizeof(short), queue)};
  sort.starts = result.memory.get<unsigned>();
  sort.order = sort.starts + most_bricks;
  sort.place_in_brick = sort.order + sort.points;
  sort.binned = reinterpret_cast<int*>(sort.place_in_brick + sort.points);
  sort.brick = reinterpret_cast<unsigned short*>(sort.binned + 1);
  result.order = {sort.binned, sort.order};

  const auto blocks = static_cast<unsigned>(std::min<Index>(
      divide_up(sort.points, threads_a_block), 16 * queue.gpu.properties.multiProcessorCount));
  check(cudaMemsetAsync(sort.starts, 0, most_bricks * sizeof(unsigned), queue.stream),
        "binning the points");
  probe<<<1, scatter_probes, 0, queue.stream>>>(task, sort, when);
  count_points<<<blocks, threads_a_block, 0, queue.stream>>>(task, sort);
  find_starts<<<1, scan_threads, 0, queue.stream>>>(sort);
  place_points<<<blocks, threads_a_block, 0, queue.stream>>>(sort);
  check_launch("binning the points");
  return result;
}

}  // namespace texwarp::detail::cuda
