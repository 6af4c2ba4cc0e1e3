// A counting sort of points by brick (a small box of the image), so that neighbouring threads read
// the same memory. The first step copies the points into groups of bricks, and the second lists
// that copy's indices by brick. The sampler follows the list, so it reads points and writes values
// within one group at a time, which stays in L2. A last pass moves the values back to the original
// order.
//
// A probe kernel decides whether the points are scattered enough to sort. The other kernels read
// its flag on the device, so the host never waits for the answer.
#include <bit>
#include <climits>
#include <cmath>
#include <cub/block/block_scan.cuh>

#include "core/arrays.hpp"
#include "cuda/points/binning.hpp"
#include "cuda/points/partition.cuh"
#include "cuda/runtime/launch.cuh"
#include "cuda/runtime/occupancy.cuh"

namespace texwarp::detail::cuda {
namespace {

/// The same points as in a block of `group_points`, so that their values are read back in
/// contiguous runs.
constexpr int points_a_block = Partition<SortedPoint<float>>::records_a_block;
constexpr int count_threads = 1024;
constexpr int scan_threads = 1024;
constexpr int counts_a_load = 4;
constexpr int padded_rank = sizeof(SortedPoint<float>) / sizeof(float);

__global__ void probe(const __grid_constant__ Task task, Sort sort, bool always) {
  const int apart = __syncthreads_count(
      pair_is_apart(sort.bricks, task.domain, task.mapping, sort.points, threadIdx.x) ? 1 : 0);
  if (threadIdx.x == 0) {
    *sort.binned = always || 2 * apart > scatter_probes ? 1 : 0;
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

/// Counts the points in each brick. A block takes `length` points, fewer than 2^16. If `words` is
/// not 0, it counts in that many words of shared memory, with two 16-bit counts per word.
__global__ void __launch_bounds__(count_threads, resident_blocks(count_threads, 2))
    count_points(const __grid_constant__ Task task, Sort sort, Index length, int words) {
  extern __shared__ unsigned pairs[];
  if (*sort.binned == 0) {
    return;
  }
  const auto thread = static_cast<int>(threadIdx.x);
  for (int word = thread; word < words; word += count_threads) {
    pairs[word] = 0;
  }
  __syncthreads();
  const Index first = blockIdx.x * length;
  for (Index i = first + thread; i < min_of(first + length, sort.points); i += count_threads) {
    const unsigned brick = sort.brick_of(task, i);
    if (words > 0) {
      atomicAdd(pairs + brick / 2, 1U << (brick % 2 * 16));
    } else {
      atomicAdd(sort.next + brick, 1U);
    }
  }
  __syncthreads();
  for (int brick = thread; brick < 2 * words; brick += count_threads) {
    if (const unsigned count = reinterpret_cast<unsigned short*>(pairs)[brick]; count > 0) {
      atomicAdd(sort.next + brick, count);
    }
  }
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
    if (const unsigned brick = done + threadIdx.x * counts_a_load;
        brick % (1U << sort.group_shift) == 0) {
      sort.next_in_group[brick >> sort.group_shift] = start;
    }
    before += total;
    __syncthreads();
  }
}

template <class E>
__global__ void __launch_bounds__(partition_threads, 2)
    group_points(const __grid_constant__ Task task, Sort sort, SortedPoint<E>* grouped, int* bricks,
                 unsigned* places) {
  using Point = SortedPoint<E>;
  __shared__ Partition<Point> partition;
  if (*sort.binned == 0) {
    return;
  }
  // All loads are in flight before the first is used.
  Point own[Partition<Point>::records_a_thread];
  Partition<Point>::for_each_own(sort.points, [&](int k, Index i) {
#pragma unroll
    for (int a = 0; a < max_rank; ++a) {
      const Array& axis = task.mapping.points[a];
      own[k].at[a] =
          a < task.mapping.point_rank ? static_cast<const E*>(axis.data)[i * axis.stride[0]] : 0;
    }
  });
  Partition<Point>::for_each_own(
      sort.points, [&](int k, Index /*i*/) { own[k].brick = sort.brick_of(task, own[k].point()); });
  partition.run(
      own, sort.points, sort.next_in_group,
      [&](const Point& point) { return point.brick >> sort.group_shift; },
      [&](Index i, unsigned place) { __stcs(places + i, place); },
      [&](const Point& point, unsigned place) {
        grouped[place] = point;
        bricks[place] = point.brick;
      });
}

struct alignas(8) Entry {
  unsigned number;
  int key;
};

__global__ void __launch_bounds__(partition_threads, 2)
    order_groups(Sort sort, const int* bricks, unsigned* order) {
  __shared__ Partition<Entry> partition;
  if (*sort.binned == 0) {
    return;
  }
  const int lowest = bricks[Partition<Entry>::first_of_block()] >> sort.group_shift
                                                                       << sort.group_shift;
  Entry own[Partition<Entry>::records_a_thread];
  Partition<Entry>::for_each_own(sort.points, [&](int k, Index i) {
    own[k] = {static_cast<unsigned>(i), bricks[i] - lowest};
  });
  partition.run(
      own, sort.points, sort.next + lowest, [](const Entry& entry) { return entry.key; },
      [](Index /*i*/, unsigned /*place*/) {},
      [&](const Entry& entry, unsigned place) { order[place] = entry.number; });
}

template <class Record>
unsigned partition_blocks(const Sort& sort) {
  return static_cast<unsigned>(divide_up(sort.points, Partition<Record>::records_a_block));
}

__global__ void __launch_bounds__(threads_a_block, resident_blocks(threads_a_block, 8))
    list_points(const __grid_constant__ Task task, Sort sort, unsigned* numbers) {
  for_each_point(sort, [&](Index i) {
    numbers[atomicAdd(sort.next + sort.brick_of(task, i), 1U)] = static_cast<unsigned>(i);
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

LaunchShape shape_for(const Sort& sort) {
  return {partition_blocks<SortedPoint<float>>(sort), threads_a_block};
}

void count(const Task& task, const Sort& sort, const Queue& queue) {
  constexpr Index longest = 0xffff;
  const cudaDeviceProp& gpu = gpu_of(queue).properties;
  const Index wave = 2 * gpu.multiProcessorCount;
  const Index blocks = round_up(divide_up(sort.points, longest), wave);
  const Index length = divide_up(sort.points, blocks);
  // Counting in shared memory is quicker, unless clearing and merging the counts is most of the
  // work.
  const Index words = divide_up(sort.bricks.total(), 2);
  const bool shares = words <= length && words * sizeof(unsigned) <= gpu.sharedMemPerBlockOptin;
  allow_shared_bytes(count_points, gpu.sharedMemPerBlockOptin, queue);
  launch(count_points,
         {static_cast<unsigned>(blocks), count_threads, shares ? words * sizeof(unsigned) : 0},
         queue, task, sort, length, shares ? static_cast<int>(words) : 0);
}

}  // namespace

Fit fit_binning(const Request& request) {
  constexpr Index least_points = Index{1} << 18;
  // Fewer coefficients than this stay in L2 whatever the order of the points.
  constexpr Index least_texels = Index{1} << 22;
  const Domain& domain = request.spec.domain;
  const Index points = request.output.size[0];
  // With few taps, sorting costs more than it saves.
  const auto rows = [&] {
    return std::pow(request.spec.width, domain.rank - 1) * static_cast<double>(domain.channels);
  };
  return fit_if(request.has_points() && points <= INT_MAX,
                points >= least_points && stored_texels(domain) >= least_texels && rows() >= 8);
}

Binner::Binner(const Task& task, const Bricks& bricks, const Queue& queue)
    : queue_(queue), sort_{bricks, task.writer.array.size[0]} {
  sort_.floats = FloatPoints(task, {});
  sort_.next = queue.scratch->take<unsigned>(padded_count(bricks));
  sort_.next_in_group = queue.scratch->take<unsigned>(padded_count(bricks));
  // Use about as many groups as there are bricks in a group. A group has at least 4 bricks, so that
  // it starts at one of the 4-count loads of `find_starts`.
  sort_.group_shift = std::max(static_cast<int>(std::bit_width<unsigned>(bricks.total())) / 2, 2);
  sort_.binned = queue.scratch->take<int>(1);
  if (!queue.is_rehearsal()) {
    check(cudaMemsetAsync(sort_.next, 0, padded_count(bricks) * sizeof(unsigned), queue.stream),
          "binning the points");
  }
  launch(probe, {1, scatter_probes}, queue, task, sort_, queue.insists);
  count(task, sort_, queue);
  launch(find_starts, {1, scan_threads}, queue, sort_);
}

BinnedOrder::BinnedOrder(const Task& task, const Queue& queue)
    : Binner(task, usual_bricks(task.domain), queue),
      numbers_(queue.scratch->take<unsigned>(sort_.points)) {
  launch(list_points, shape_for(sort_), queue, task, sort_, numbers_);
}

BinnedPoints::BinnedPoints(const Task& task, const Bricks& bricks, const Queue& queue)
    : Binner(task, bricks, queue),
      given_(task.writer.array),
      places_(queue.scratch->take<unsigned>(sort_.points)),
      order_(queue.scratch->take<unsigned>(sort_.points)),
      points_(
          queue.scratch->take(sort_.points * padded_rank * size_of(task.mapping.points[0].type))),
      values_(queue.scratch->take(bytes_of(given_))) {
  auto* keys = queue.scratch->take<int>(sort_.points);
  const auto group = [&]<class E>(SortedPoint<E>* grouped) {
    launch(group_points<E>, {partition_blocks<SortedPoint<E>>(sort_), partition_threads}, queue,
           task, sort_, grouped, keys, places_);
  };
  if (task.mapping.points[0].type == ElementType::float32) {
    group(reinterpret_cast<SortedPoint<float>*>(points_));
  } else {
    group(reinterpret_cast<SortedPoint<double>*>(points_));
  }
  launch(order_groups, {partition_blocks<Entry>(sort_), partition_threads}, queue, sort_, keys,
         order_);
  if (task.domain.outside == Outside::keep) {
    launch(move_values, shape_for(sort_), queue, given_, values_, Direction::to_sorted, sort_,
           places_);
  }
}

void BinnedPoints::aim_at_sorted(Task& task) const {
  for (int a = 0; a < task.mapping.point_rank; ++a) {
    Array& axis = task.mapping.points[a];
    axis.data = points_ + a * size_of(axis.type);
    axis.stride[0] = padded_rank;
  }
  Array& output = task.writer.array;
  output.data = values_;
  output.stride[0] = output.channels;
  output.channel_stride = 1;
}

void BinnedPoints::put_back() const {
  launch(move_values, shape_for(sort_), queue_, given_, values_, Direction::from_sorted, sort_,
         places_);
}

}  // namespace texwarp::detail::cuda
