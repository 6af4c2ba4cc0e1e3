// What the sampling kernels share: covering an output with blocks, and settling hard outputs.
#pragma once

#include <algorithm>
#include <texwarp/math/general_sampler.hpp>

#include "cuda/kernels.hpp"

namespace texwarp::detail::cuda {

constexpr int threads_a_block = 256;

inline void check_launch(std::string_view what) { check(cudaGetLastError(), what); }

/// Calls `launch(origin, grid)` for as many grids as it takes to cover `size` with blocks of
/// `block` outputs.
template <class Launch>
void cover(const Triple<Index>& size, const Triple<int>& block, const Launch& launch) {
  constexpr Index most_blocks[] = {Index{1} << 22, 65535, 65535};
  const auto blocks = [&](int a, Index from) {
    return static_cast<unsigned>(std::min(divide_up(size[a] - from, block[a]), most_blocks[a]));
  };
  for (Index z = 0; z < size[2]; z += most_blocks[2] * block[2]) {
    for (Index y = 0; y < size[1]; y += most_blocks[1] * block[1]) {
      for (Index x = 0; x < size[0]; x += most_blocks[0] * block[0]) {
        launch(Triple<Index>{{x, y, z}}, dim3(blocks(0, x), blocks(1, y), blocks(2, z)));
        check_launch("launching a sampler");
      }
    }
  }
}

/// Compact, so that the taps of a block share cache lines at any angle.
inline Triple<int> compact_block(const Triple<Index>& size) {
  if (size[2] >= 4) {
    return {{8, 8, 4}};
  }
  return size[1] >= 4 ? Triple<int>{{16, 16, 1}} : Triple<int>{{threads_a_block, 1, 1}};
}

/// Runs `kernel(arguments..., origin)` with a thread for each output.
template <class Kernel, class... Arguments>
void launch_each(Kernel kernel, const Triple<Index>& size, const Triple<int>& block,
                 const Queue& queue, const Arguments&... arguments) {
  cover(size, block, [&](const Triple<Index>& origin, dim3 grid) {
    kernel<<<grid, dim3(block[0], block[1], block[2]), 0, queue.stream>>>(arguments..., origin);
  });
}

/// The output of this thread under `launch_each`. False past the end.
__device__ __forceinline__ bool own_output(const Triple<Index>& origin, const Triple<Index>& size,
                                           Triple<Index>& at) {
  at = {{origin[0] + (blockIdx.x * blockDim.x + threadIdx.x),
         origin[1] + (blockIdx.y * blockDim.y + threadIdx.y),
         origin[2] + (blockIdx.z * blockDim.z + threadIdx.z)}};
  return at[0] < size[0] && at[1] < size[1] && at[2] < size[2];
}

/// The same behind a gate.
__device__ __forceinline__ bool own_output(const Gate& gate, const Triple<Index>& origin,
                                           const Triple<Index>& size, Triple<Index>& at) {
  const bool binned = gate.binned != nullptr && *gate.binned != 0;
  if (gate.runs == (binned ? Gate::Runs::in_order : Gate::Runs::binned) ||
      !own_output(origin, size, at)) {
    return false;
  }
  if (binned) {
    at[0] = __ldcs(gate.order + at[0]);
  }
  return true;
}

/// Out of line, so that the quick kernels pay nothing until they need it. An empty range of
/// channels asks for the outside rule alone.
template <class Job>
__device__ __noinline__ void settle_channels(const Job& sampling, Index x, Index y, Index z,
                                             Index begin, Index end) {
  const Task& task = sampling.task;
  if (begin == end && task.domain.fills()) {
    task.writer.write_fill(task.writer.array.offset({{x, y, z}}));
  } else if (begin < end || task.domain.outside == Outside::nearest) {
    sample_general<0>(sampling.task, sampling.texels, {{x, y, z}}, begin,
                      begin < end ? end : task.domain.channels, nullptr);
  }
}

/// Hands channels [begin, end) of an output to the general sampler.
template <class Job>
__device__ __forceinline__ void settle(const Job& sampling, const Triple<Index>& at, Index begin,
                                       Index end) {
  settle_channels(sampling, at[0], at[1], at[2], begin, end);
}

/// For an output whose position the domain does not hold.
template <class Job>
__device__ __forceinline__ void settle_outside(const Job& sampling, const Triple<Index>& at) {
  settle_channels(sampling, at[0], at[1], at[2], 0, 0);
}

template <class T>
Triple<QuickAxis> quick_axes(const SplineTask<T>& task) {
  const auto axis = [&](int a) { return quick_axis(task.domain, a, task.kernel[a], task.width); };
  return {{axis(0), axis(1), axis(2)}};
}

/// The texels of one kind of storage.
template <class Storage>
__device__ __forceinline__ const Storage& texels_as(const Texels& texels) {
  if constexpr (is_same<Storage, LinearTexels>) {
    return texels.linear;
  } else {
    return texels.texture;
  }
}
template <class Storage>
__device__ __forceinline__ const ImageTexels& texels_as(const ImageTexels& texels) {
  return texels;  // NOLINT(bugprone-return-const-ref-from-parameter): it is a kernel's parameter
}

/// The element types that are computed in float.
template <class E>
constexpr bool fits_a_float = sizeof(E) <= 2 || is_same<E, float>;

/// Calls `visit(std::integral_constant<int, value>)`, for a value that is one of `Values`.
template <int... Values, class Visit>
void with_constant(int value, const Visit& visit) {
  ((value == Values ? visit(std::integral_constant<int, Values>{}) : void()), ...);
}

}  // namespace texwarp::detail::cuda
