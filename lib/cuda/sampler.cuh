// What the sampling kernels share: their texels, and settling hard outputs.
#pragma once

#include <texwarp/math/general_sampler.hpp>

#include "cuda/prefilter/stored.hpp"
#include "cuda/runtime/launch.cuh"

namespace texwarp::detail::cuda {

/// `own_output` behind a gate.
__device__ __forceinline__ bool own_output(const Gate& gate, const Origin& origin,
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

/// The coefficients of one item, for the general sampler.
struct ItemTexels {
  Texels texels;
  Index first_channel;

  template <class T>
  [[nodiscard]] __device__ T load(const Triple<Index>& at, Index channel) const {
    return texels.load<T>(at, first_channel + channel);
  }
};

template <class T>
__device__ __forceinline__ ItemTexels texels_of(const Sampling<T>& sampling, Index item) {
  ItemTexels own{sampling.texels, sampling.task.first_channel(item)};
  const Range*& range = own.texels.texture.range;
  range = range != nullptr ? range + sampling.task.items.image_of(item) : nullptr;
  return own;
}

__device__ __forceinline__ ItemImage texels_of(const ImageSampling& sampling, Index item) {
  return {sampling.texels, sampling.task.items.image_offset(item)};
}

/// Out of line, so that the quick kernels pay nothing until they need it. An empty range of
/// channels asks for the outside rule alone.
template <class AnySampling>
__device__ __noinline__ void settle_channels(const AnySampling& sampling, Index x, Index y, Index z,
                                             Index item, Index begin, Index end) {
  const Task& task = sampling.task;
  if (begin == end && task.domain.fills()) {
    task.writer.write_fill(task.pixel({{x, y, z}}, item));
  } else if (begin < end || task.domain.outside == Outside::nearest) {
    sample_general<0>(sampling.task, texels_of(sampling, item), {{x, y, z}}, begin,
                      begin < end ? end : task.domain.channels, nullptr, item);
  }
}

/// Hands channels [begin, end) of an output to the general sampler.
template <class AnySampling>
__device__ __forceinline__ void settle(const AnySampling& sampling, const Triple<Index>& at,
                                       Index item, Index begin, Index end) {
  settle_channels(sampling, at[0], at[1], at[2], item, begin, end);
}

/// For an output whose position the domain does not hold.
template <class AnySampling>
__device__ __forceinline__ void settle_outside(const AnySampling& sampling, const Triple<Index>& at,
                                               Index item) {
  settle_channels(sampling, at[0], at[1], at[2], item, 0, 0);
}

template <class T>
Triple<QuickAxis> quick_axes(const SplineTask<T>& task) {
  const auto axis = [&](int a) { return quick_axis(task.domain, a, task.kernel[a], task.width); };
  return {{axis(0), axis(1), axis(2)}};
}

/// The texels of one kind of storage.
template <class Form>
__device__ __forceinline__ const Form& texels_as(const Texels& texels) {
  if constexpr (is_same<Form, LinearTexels>) {
    return texels.linear;
  } else {
    return texels.texture;
  }
}
template <class Form>
__device__ __forceinline__ const ImageTexels& texels_as(const ImageTexels& texels) {
  return texels;  // NOLINT(bugprone-return-const-ref-from-parameter): it is a kernel's parameter
}

}  // namespace texwarp::detail::cuda
