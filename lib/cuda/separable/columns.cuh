// Shared by the kernels in which a thread computes a column of outputs along z of an axis-aligned
// grid.
#pragma once

#include "cuda/sampler.cuh"

namespace texwarp::detail::cuda {

constexpr int block_width = 32;
constexpr int block_height = threads_a_block / block_width;
constexpr int column_outputs = 16;

/// The first output of the block.
__device__ __forceinline__ Triple<Index> block_corner(const Origin& origin) {
  return {{origin[0] + blockIdx.x * block_width, origin[1] + blockIdx.y * block_height,
           origin[2] + origin.block_z() * column_outputs}};
}

/// The outputs of this thread.
struct Column {
  Triple<Index> first;
  int outputs;

  __device__ __forceinline__ Column(const Origin& origin, const Triple<Index>& size)
      : first(block_corner(origin)) {
    first[0] += threadIdx.x;
    first[1] += threadIdx.y;
    outputs = static_cast<int>(min_of<Index>(size[2] - first[2], column_outputs));
  }

  [[nodiscard]] __device__ __forceinline__ bool is_within(const Triple<Index>& size) const {
    return first[0] < size[0] && first[1] < size[1] && outputs > 0;
  }

  /// Applies the outside rule, and recomputes non-finite results. `inside` has a bit for each
  /// output that is inside the image. `probe` is the sum of each value read times 0, so it is NaN
  /// if any was not finite. Then the general sampler computes the whole column again.
  template <class AnySampling>
  __device__ __forceinline__ void settle_rest(const AnySampling& sampling, int item,
                                              unsigned inside, float probe) const {
    for (int i = 0; (probe != 0 || inside != (1U << outputs) - 1) && i < outputs; ++i) {
      const Triple<Index> at{{first[0], first[1], first[2] + i}};
      if ((inside >> i & 1U) == 0) {
        settle_outside(sampling, at, item);
      } else if (probe != 0) {
        settle(sampling, at, item, 0, sampling.task.domain.channels);
      }
    }
  }

  /// Writes `winner(i)` to each output that is inside.
  template <class Winner>
  __device__ __forceinline__ void write_winners(const Task& task, int item, unsigned inside,
                                                const Winner& winner) const {
    const Array& output = task.writer.array;
    Index pixel = task.pixel(first, item);
#pragma unroll 1
    for (int i = 0; i < outputs; ++i, pixel += output.stride[2]) {
      if ((inside >> i & 1U) != 0) {
        output.store(pixel, winner(i));
      }
    }
  }
};

/// These kernels are the quickest if a warp writes along an output row, and the columns are not too
/// short.
inline Fit fit_columns(const Separable& plan) {
  return fit_if(true, plan.output_axis[0] == 0 && plan.pass[2].outputs >= 8);
}

/// The caller must have applied `Separable::align` to the sampling's task.
template <class Kernel, class AnySampling, class... More>
void launch_columns(Kernel kernel, const AnySampling& sampling, Index items,
                    std::size_t shared_bytes, const Queue& queue, const More&... more) {
  cover(kernel, sampling.task.writer.array.size, items,
        {{{block_width, block_height, column_outputs}},
         dim3(block_width, block_height),
         shared_bytes},
        queue, sampling, more...);
}

}  // namespace texwarp::detail::cuda
