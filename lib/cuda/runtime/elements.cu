// Kernels that visit each element of an array once.
#include <cstring>
#include <cub/block/block_reduce.cuh>

#include "core/arrays.hpp"
#include "cuda/runtime/census.hpp"
#include "cuda/runtime/launch.cuh"
#include "cuda/runtime/transfers.hpp"

namespace texwarp::detail::cuda {
namespace {

const Blocks row_of_threads{{{threads_a_block, 1, 1}}};

/// The number of threads per array, when one launch covers `arrays` arrays of this size.
Triple<Index> threads_for(const Array& array, Index arrays) {
  constexpr Index most_blocks = 2048;
  return {{std::min(divide_up(array.elements(), threads_a_block), divide_up(most_blocks, arrays)) *
               threads_a_block,
           1, 1}};
}

template <class Visit>
__device__ __forceinline__ void for_each_element(const Array& array, Index first, const Runs& runs,
                                                 const Visit& visit) {
  const Index step = Index{gridDim.x} * threads_a_block;
  const Index count = array.elements();
  with_element(array.type, [&](auto element) {
    auto* data = static_cast<typename decltype(element)::Type*>(array.data) + first;
    Index i = blockIdx.x * threads_a_block + threadIdx.x;
#pragma unroll 4
    for (; i < runs.size[0]; i += step) {
      visit(i, data[i * runs.stride[0]]);
    }
    for (; i < count; i += step) {
      visit(i, data[runs.offset_of(i)]);
    }
  });
}

__device__ void merge_block(Range own, Range* merged) {
  using Reduce = cub::BlockReduce<Range, threads_a_block>;
  __shared__ Reduce::TempStorage storage;
  own = Reduce(storage).Reduce(own, [](Range a, const Range& b) {
    a.merge(b);
    return a;
  });
  if (threadIdx.x == 0) {
    *merged = own;
  }
}

__global__ void range_of_shares(Array array, const __grid_constant__ Runs runs, Items items,
                                Range* shares, Origin origin) {
  Range own = Range::empty();
  // Most GPUs are slow at double.
  float low = HUGE_VALF;
  float high = -HUGE_VALF;
  for_each_element(array, items.image_offset(origin.item()), runs, [&](Index /*i*/, auto value) {
    if constexpr (fits_a_float<decltype(value)>) {
      const auto x = convert<float>(value);
      low = is_finite(x) ? fminf(low, x) : low;
      high = is_finite(x) ? fmaxf(high, x) : high;
    } else {
      own.include(convert<double>(value));
    }
  });
  own.include(low);
  own.include(high);
  merge_block(own, shares + Index{gridDim.x} * origin.item() + blockIdx.x);
}

__global__ void merge_shares(const Range* shares, Index count, Range own, Range* ranges,
                             Origin origin) {
  for (Index i = threadIdx.x; i < count; i += threads_a_block) {
    own.merge(shares[origin.item() * count + i]);
  }
  merge_block(own, ranges + origin.item());
}

__global__ void pack_elements(Array array, const __grid_constant__ Runs runs, Items items, void* to,
                              Origin origin) {
  const Index first = origin.item() * array.elements();
  for_each_element(array, items.image_offset(origin.item()), runs, [&](Index i, auto value) {
    static_cast<decltype(value)*>(to)[first + i] = value;
  });
}

__global__ void unpack_elements(const void* from, Array array, const __grid_constant__ Runs runs,
                                Origin /*origin*/) {
  for_each_element(array, 0, runs, [&](Index i, auto& value) {
    value = static_cast<const std::decay_t<decltype(value)>*>(from)[i];
  });
}

template <int Count>
struct Bytes {
  unsigned char at[Count];
};

template <int Count>
__global__ void copy_parameters(const __grid_constant__ Bytes<Count> bytes, unsigned count,
                                unsigned char* to) {
  if (const unsigned i = blockIdx.x * threads_a_block + threadIdx.x; i < count) {
    to[i] = bytes.at[i];
  }
}

template <int Count>
void write_in_parts(unsigned char* device, const unsigned char* host, std::size_t bytes,
                    const Queue& queue) {
  for (std::size_t done = 0; done < bytes; done += Count) {
    const auto count = static_cast<unsigned>(std::min<std::size_t>(Count, bytes - done));
    Bytes<Count> part{};
    std::memcpy(part.at, host + done, count);
    launch(copy_parameters<Count>,
           {static_cast<unsigned>(divide_up(count, threads_a_block)), threads_a_block}, queue, part,
           count, device + done);
  }
}

}  // namespace

int oldest_architecture() { return std::min({__CUDA_ARCH_LIST__}) / 10; }

bool needs_ptx(int architecture) {
  // Machine code also runs on later minor versions of the same major architecture.
  bool served = false;
  for (const int built : {__CUDA_ARCH_LIST__}) {
    served = served || (built / 100 == architecture / 10 && built / 10 <= architecture);
  }
  return !served;
}

void find_ranges(const Array& array, const Items& items, Index images, const Range& start,
                 Range* ranges, const Queue& queue) {
  const Triple<Index> threads = threads_for(array, images);
  const Index blocks = threads[0] / threads_a_block;
  const Scratch::Scope temporary(*queue.scratch);
  auto* shares = queue.scratch->take<Range>(blocks * images);
  cover(range_of_shares, threads, images, row_of_threads, queue, array, runs_of(array), items,
        shares);
  cover(merge_shares, {{1, 1, 1}}, images, row_of_threads, queue, shares, blocks, start, ranges);
}

void pack_on_device(const Array& from, const Items& items, Index images, void* to,
                    const Queue& queue) {
  cover(pack_elements, threads_for(from, images), images, row_of_threads, queue, from,
        runs_of(from), items, to);
}

void unpack_on_device(const void* from, const Array& to, const Queue& queue) {
  cover(unpack_elements, threads_for(to, 1), 1, row_of_threads, queue, from, to, runs_of(to));
}

void write_bytes(void* device, const void* host, std::size_t bytes, const Queue& queue) {
  // A launch copies all of its parameters, used or not, so small writes use a small buffer. The
  // limit is 32764 bytes.
  constexpr int few = 2000;
  constexpr int most = 32000;
  const auto write = bytes <= few ? write_in_parts<few> : write_in_parts<most>;
  write(static_cast<unsigned char*>(device), static_cast<const unsigned char*>(host), bytes, queue);
}

}  // namespace texwarp::detail::cuda
