// What the sampling kernels share: access to coefficients, and the fallback for hard outputs. To
// "settle" an output is to hand it to the general sampler, which optimised kernels do when its
// position is outside the image or its result is not finite.
#pragma once

#include <texwarp/math/general_sampler.hpp>

#include "cuda/prefilter/stored.hpp"
#include "cuda/runtime/launch.cuh"

namespace texwarp::detail::cuda {

/// With this few taps, looking up the batch item costs a CUDA kernel a tenth of its time. Such
/// kernels are compiled a second time, specialised for a single item.
constexpr int most_taps_of_a_short_kernel = 16;

enum class Serves { one_item, any_items };

/// Calls `visit` with the `Serves` variant to launch, as a compile-time constant. `Taps` is the
/// total number of taps per output.
template <int Taps, class Visit>
void with_serving(Index items, const Visit& visit) {
  if constexpr (Taps <= most_taps_of_a_short_kernel) {
    if (items == 1) {
      return visit(std::integral_constant<Serves, Serves::one_item>{});
    }
  }
  visit(std::integral_constant<Serves, Serves::any_items>{});
}

template <Serves Whom>
__device__ __forceinline__ int own_item(const Origin& origin, const Task& task) {
  if constexpr (Whom == Serves::one_item) {
    __builtin_assume(task.items.list == nullptr);
    __builtin_assume(!task.items.own_transforms);
    return 0;
  } else {
    return origin.item();
  }
}

constexpr int taps_in_all(int rank, int width) {
  return width * (rank > 1 ? width : 1) * (rank > 2 ? width : 1);
}

/// Like `own_output`, but false if the gate disables this launch, and in sorted order if the points
/// were binned.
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
template <class T>
struct ItemTexels {
  const Sampling<T>& sampling;
  int item;

  template <class Value>
  [[nodiscard]] __device__ Value load(const Triple<Index>& at, Index channel) const {
    const Task& task = sampling.task;
    return sampling.texels.template load<Value>(at, task.first_channel(item) + channel,
                                                task.items.image_of(item));
  }
};

// These return references rather than copies. Copies would take registers, and make the code for a
// transform's steps spill.

template <class T>
__device__ __forceinline__ ItemTexels<T> texels_of(const Sampling<T>& sampling, int item) {
  return {sampling, item};
}
__device__ __forceinline__ ItemImage texels_of(const ImageSampling& sampling, int item) {
  return {sampling, item};
}

/// Not inlined, so that optimised kernels pay nothing for it until they call it. An empty range of
/// channels applies only the outside rule.
template <class AnySampling>
__device__ __noinline__ void settle_channels(const AnySampling& sampling, Index x, Index y, Index z,
                                             int item, Index begin, Index end) {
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
                                       int item, Index begin, Index end) {
  settle_channels(sampling, at[0], at[1], at[2], item, begin, end);
}

/// Applies the outside rule to an output whose position is outside the image.
template <class AnySampling>
__device__ __forceinline__ void settle_outside(const AnySampling& sampling, const Triple<Index>& at,
                                               int item) {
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
