// The steps of a GPU's adjoint that have files of their own.
#pragma once

#include "cuda/runtime/launch.cuh"
#include "plan/adjoint.hpp"

namespace texwarp::detail::cuda {

/// A `Destination` with what a kernel needs to write to it. A plane is one channel of one image.
struct Landing {
  Destination to;
  Items items;
  int channels;

  template <class T>
  __device__ __forceinline__ void put(const Triple<Index>& at, int plane, T value) const {
    const Array& array = to.array;
    const int image = to.is_image && items.list != nullptr ? plane / channels : 0;
    const Index offset = array.offset(at) + (plane - image * channels) * array.channel_stride +
                         items.image_offset(image);
    if (array.type == ElementType::float32) {
      float& sum = static_cast<float*>(array.data)[offset];
      sum = static_cast<float>(to.adds ? sum + value : value);
    } else {
      double& sum = static_cast<double*>(array.data)[offset];
      sum = to.adds ? sum + value : value;
    }
  }

  /// The index in the sums of the value that belongs at `at` in the destination.
  [[nodiscard]] __device__ __forceinline__ Triple<Index> entry(const Triple<Index>& at) const {
    return {{at[0] + to.skip[0], at[1] + to.skip[1], at[2] + to.skip[2]}};
  }
};

/// What the steps share.
struct Backward {
  const Request& request;
  const Queue& queue;
  /// Its transform steps and items are in device memory.
  Task task;

  [[nodiscard]] Index planes() const { return request.spec.domain.channels * request.images(); }
  [[nodiscard]] Landing landing(const Destination& to) const {
    return {to, task.items, static_cast<int>(request.spec.domain.channels)};
  }
};

/// Blocks for kernels that stream through rows with one thread per element.
inline Blocks row_blocks(const Triple<Index>& size) {
  const int width = size[1] == 1 ? threads_a_block : 32;
  return {{{width, threads_a_block / width, 1}}};
}

// These implement `AdjointSteps::scatter` and `AdjointSteps::spread`.
template <class T>
void scatter_values(const Backward& job, std::span<const Level> given,
                    std::span<const Destination> to);
template <class T>
void spread_pass(const Backward& job, const Array& from, bool is_values, const Pass& pass,
                 const Interval& inside, int axis, const Destination& to);

}  // namespace texwarp::detail::cuda
