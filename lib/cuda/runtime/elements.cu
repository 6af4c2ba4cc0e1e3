// Kernels that visit each element of an array once.
#include <cub/block/block_reduce.cuh>

#include "core/arrays.hpp"
#include "cuda/runtime/launch.cuh"

namespace texwarp::detail::cuda {
namespace {

constexpr int most_blocks = 2048;

int blocks_for(const Array& array) {
  return static_cast<int>(
      std::min<Index>(divide_up(array.elements(), threads_a_block), most_blocks));
}

template <class Visit>
__device__ __forceinline__ void for_each_element(const Array& array, const Runs& runs,
                                                 const Visit& visit) {
  const Index step = Index{gridDim.x} * threads_a_block;
  const Index count = array.elements();
  with_element(array.type, [&](auto element) {
    const auto* data = static_cast<const typename decltype(element)::Type*>(array.data);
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

__global__ void range_of_shares(Array array, const __grid_constant__ Runs runs, Range* shares) {
  Range own = Range::empty();
  for_each_element(array, runs,
                   [&](Index /*i*/, auto value) { own.include(convert<double>(value)); });
  merge_block(own, shares + blockIdx.x);
}

__global__ void merge_shares(const Range* shares, int count, Range own, Range* range) {
  for (int i = static_cast<int>(threadIdx.x); i < count; i += threads_a_block) {
    own.merge(shares[i]);
  }
  merge_block(own, range);
}

__global__ void pack_elements(Array array, const __grid_constant__ Runs runs, void* to) {
  for_each_element(array, runs,
                   [&](Index i, auto value) { static_cast<decltype(value)*>(to)[i] = value; });
}

}  // namespace

int oldest_architecture() { return std::min({__CUDA_ARCH_LIST__}) / 10; }

bool needs_ptx(int architecture) {
  // Machine code serves the later minor versions of its own major one.
  bool served = false;
  for (const int built : {__CUDA_ARCH_LIST__}) {
    served = served || (built / 100 == architecture / 10 && built / 10 <= architecture);
  }
  return !served;
}

void find_range(const Array& array, const Range& start, Range* range, const Queue& queue) {
  const int blocks = blocks_for(array);
  const Buffer shares(blocks * sizeof(Range), queue);
  range_of_shares<<<blocks, threads_a_block, 0, queue.stream>>>(array, runs_of(array),
                                                                shares.get<Range>());
  merge_shares<<<1, threads_a_block, 0, queue.stream>>>(shares.get<Range>(), blocks, start, range);
  check_launch("finding the range of the image");
}

void pack_on_device(const Array& from, void* to, const Queue& queue) {
  pack_elements<<<blocks_for(from), threads_a_block, 0, queue.stream>>>(from, runs_of(from), to);
  check_launch("copying the image");
}

}  // namespace texwarp::detail::cuda
