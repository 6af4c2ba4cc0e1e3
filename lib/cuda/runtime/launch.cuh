// Launches kernels over outputs of any size and any number of items. In a rehearsal, the planner's
// dry run that measures memory, nothing is launched.
#pragma once

#include <algorithm>
#include <bit>

#include "cuda/runtime/gpu.hpp"

namespace texwarp::detail::cuda {

constexpr int threads_a_block = 256;

struct LaunchShape {
  dim3 grid;
  dim3 threads;
  std::size_t shared_bytes = 0;
};

template <class Kernel, class... Arguments>
void launch(Kernel kernel, const LaunchShape& shape, const Queue& queue,
            const Arguments&... arguments) {
  if (!queue.is_rehearsal()) {
    kernel<<<shape.grid, shape.threads, shape.shared_bytes, queue.stream>>>(arguments...);
    check(cudaGetLastError(), "launching a kernel");
  }
}

/// Sets a kernel's limit on dynamic shared memory. `most` must be the same for every job, because
/// other threads may be launching the same kernel.
template <class Kernel>
void allow_shared_bytes(Kernel kernel, std::size_t most, const Queue& queue) {
  if (!queue.is_rehearsal()) {
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               static_cast<int>(most)),
          "reserving shared memory");
  }
}

/// The first output and item of a launch. The low bits of `blockIdx.z` index an item's blocks, and
/// the high bits index the items, because a division would cost a short kernel a tenth of its time.
struct Origin {
  Triple<Index> at;
  int first_item;
  int z_bits;
  unsigned z_mask;

  __device__ __forceinline__ Index operator[](int a) const { return at[a]; }
  [[nodiscard]] __device__ __forceinline__ int item() const {
    return first_item + static_cast<int>(blockIdx.z >> z_bits);
  }
  /// Use this in place of `blockIdx.z`. In a batch it may be past the item's last block.
  [[nodiscard]] __device__ __forceinline__ unsigned block_z() const { return blockIdx.z & z_mask; }
};

struct Blocks {
  /// The outputs per block, along each axis.
  Triple<int> outputs;
  /// The default is one thread per output.
  dim3 threads = dim3(outputs[0], outputs[1], outputs[2]);
  std::size_t shared_bytes = 0;
};

/// Launches `kernel(arguments..., origin)` over `size` outputs for each item. This is a single
/// launch unless it exceeds CUDA's limits on a grid.
template <class Kernel, class... Arguments>
void cover(Kernel kernel, const Triple<Index>& size, Index items, const Blocks& blocks,
           const Queue& queue, const Arguments&... arguments) {
  constexpr Index most_blocks[] = {Index{1} << 22, 65535, 65535};
  const Triple<int>& block = blocks.outputs;
  const auto count = [&](int a, Index from) {
    return static_cast<unsigned>(std::min(divide_up(size[a] - from, block[a]), most_blocks[a]));
  };
  const auto z_bits = static_cast<int>(std::bit_width(count(2, 0) - 1));
  const Index most_items = std::max<Index>(most_blocks[2] >> z_bits, 1);
  for (Index item = 0; !queue.is_rehearsal() && item < items; item += most_items) {
    const auto together = static_cast<unsigned>(std::min(items - item, most_items));
    for (Index z = 0; z < size[2]; z += most_blocks[2] * block[2]) {
      for (Index y = 0; y < size[1]; y += most_blocks[1] * block[1]) {
        for (Index x = 0; x < size[0]; x += most_blocks[0] * block[0]) {
          launch(kernel,
                 {dim3(count(0, x), count(1, y), ((together - 1) << z_bits) + count(2, z)),
                  blocks.threads, blocks.shared_bytes},
                 queue, arguments...,
                 Origin{{{x, y, z}}, static_cast<int>(item), z_bits, (1U << z_bits) - 1});
        }
      }
    }
  }
}

/// Blocks that are nearly cubes or squares, so that their taps share cache lines under any
/// rotation.
inline Blocks compact_blocks(const Triple<Index>& size) {
  if (size[2] >= 4) {
    return {{{8, 8, 4}}};
  }
  return {size[1] >= 4 ? Triple<int>{{16, 16, 1}} : Triple<int>{{threads_a_block, 1, 1}}};
}

/// Sets `at` to this thread's output, in a launch with one thread per output. Returns false if that
/// is past the end.
__device__ __forceinline__ bool own_output(const Origin& origin, const Triple<Index>& size,
                                           Triple<Index>& at) {
  at = {{origin[0] + (blockIdx.x * blockDim.x + threadIdx.x),
         origin[1] + (blockIdx.y * blockDim.y + threadIdx.y),
         origin[2] + (origin.block_z() * blockDim.z + threadIdx.z)}};
  return at[0] < size[0] && at[1] < size[1] && at[2] < size[2];
}

/// The element types that are computed in float.
template <class E>
constexpr bool fits_a_float = sizeof(E) <= 2 || is_same<E, float>;

template <class E>
__device__ __forceinline__ float load_as_float(const E* sample) {
  if constexpr (is_same<E, Half>) {
    return convert<float>(Half{__ldg(&sample->bits)});
  } else {
    return static_cast<float>(__ldg(sample));
  }
}

/// Calls `visit(std::integral_constant<int, value>)`, for a value that is one of `Values`.
template <int... Values, class Visit>
void with_constant(int value, const Visit& visit) {
  ((value == Values ? visit(std::integral_constant<int, Values>{}) : void()), ...);
}

}  // namespace texwarp::detail::cuda
