// A counting sort of points by brick. The sampler then reads the sorted copy and writes a sorted
// result, both in order, and a last pass puts the values back. A probe on the device decides
// whether any of it runs, so that the host never waits to learn that a batch was in order already.
#include <cub/block/block_scan.cuh>

#include "core/arrays.hpp"
#include "cuda/binning.hpp"
#include "cuda/launch.cuh"

namespace texwarp::detail::cuda {
namespace {

constexpr int most_bricks = 1 << 16;
constexpr int scan_threads = 1024;
constexpr int counts_a_load = 4;
/// A sorted point is padded to this many coordinates, so that it is written in whole vectors.
constexpr int padded_rank = 4;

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
    sort.place[i] = atomicAdd(sort.starts + brick, 1U);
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

template <class E>
__global__ void __launch_bounds__(threads_a_block)
    place_points(const __grid_constant__ Mapping mapping, Sort sort, E* sorted) {
  struct alignas(16) Point {
    E at[padded_rank];
  };
  for_each_point(sort, [&](Index i) {
    const unsigned place = __ldg(sort.starts + __ldcs(sort.brick + i)) + __ldcs(sort.place + i);
    __stcs(sort.place + i, place);
    Point point{};
#pragma unroll
    for (int a = 0; a < max_rank; ++a) {
      const Array& axis = mapping.points[a];
      point.at[a] =
          a < mapping.point_rank ? static_cast<const E*>(axis.data)[i * axis.stride[0]] : 0;
    }
    reinterpret_cast<Point*>(sorted)[place] = point;
  });
}

__global__ void __launch_bounds__(threads_a_block) list_points(Sort sort, unsigned* numbers) {
  for_each_point(sort, [&](Index i) {
    numbers[sort.starts[sort.brick[i]] + sort.place[i]] = static_cast<unsigned>(i);
  });
}

enum class Direction { to_sorted, from_sorted };

__global__ void __launch_bounds__(threads_a_block)
    move_values(Array given, void* sorted, Direction direction, Sort sort) {
  with_element(given.type, [&](auto element) {
    using E = typename decltype(element)::Type;
    for_each_point(sort, [&](Index i) {
      E* own = static_cast<E*>(given.data) + i * given.stride[0];
      E* other = static_cast<E*>(sorted) + __ldcs(sort.place + i) * given.channels;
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

unsigned blocks_for(const Sort& sort, const Queue& queue) {
  return static_cast<unsigned>(std::min<Index>(divide_up(sort.points, threads_a_block),
                                               8 * queue.gpu.properties.multiProcessorCount));
}

}  // namespace

Binner::Binner(const Task& task, BinWhen when, const Queue& queue)
    : queue_(queue),
      sort_{Bricks::covering(task.domain, most_bricks), task.writer.array.size[0]},
      keys_((most_bricks + sort_.points + 1) * sizeof(unsigned) + sort_.points * sizeof(short),
            queue) {
  sort_.starts = keys_.get<unsigned>();
  sort_.place = sort_.starts + most_bricks;
  sort_.binned = reinterpret_cast<int*>(sort_.place + sort_.points);
  sort_.brick = reinterpret_cast<unsigned short*>(sort_.binned + 1);

  cudaStream_t stream = queue.stream;
  check(cudaMemsetAsync(sort_.starts, 0, most_bricks * sizeof(unsigned), stream),
        "binning the points");
  probe<<<1, scatter_probes, 0, stream>>>(task, sort_, when);
  count_points<<<blocks_for(sort_, queue), threads_a_block, 0, stream>>>(task, sort_);
  find_starts<<<1, scan_threads, 0, stream>>>(sort_);
  check_launch("binning the points");
}

BinnedOrder::BinnedOrder(const Task& task, BinWhen when, const Queue& queue)
    : Binner(task, when, queue), numbers_(sort_.points * sizeof(unsigned), queue) {
  list_points<<<blocks_for(sort_, queue), threads_a_block, 0, queue.stream>>>(
      sort_, numbers_.get<unsigned>());
  check_launch("binning the points");
}

BinnedBatch::BinnedBatch(const Task& task, BinWhen when, const Queue& queue)
    : Binner(task, when, queue),
      given_(task.writer.array),
      points_(sort_.points * padded_rank * size_of(task.mapping.points[0].type), queue),
      values_(bytes_of(given_), queue) {
  const unsigned blocks = blocks_for(sort_, queue);
  cudaStream_t stream = queue.stream;
  if (task.mapping.points[0].type == ElementType::float32) {
    place_points<<<blocks, threads_a_block, 0, stream>>>(task.mapping, sort_, points_.get<float>());
  } else {
    place_points<<<blocks, threads_a_block, 0, stream>>>(task.mapping, sort_,
                                                         points_.get<double>());
  }
  if (task.domain.outside == Outside::keep) {
    move_values<<<blocks, threads_a_block, 0, stream>>>(given_, values_.get(), Direction::to_sorted,
                                                        sort_);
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
  move_values<<<blocks_for(sort_, queue_), threads_a_block, 0, queue_.stream>>>(
      given_, values_.get(), Direction::from_sorted, sort_);
  check_launch("putting binned values back");
}

}  // namespace texwarp::detail::cuda
