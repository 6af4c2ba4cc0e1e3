// The kernel in which each thread fetches the taps of its own output, through any stencil.
#pragma once

#include <texwarp/device/stencils.hpp>

#include "cuda/sampler.cuh"

namespace texwarp::detail::cuda {

template <class Stencil, class T>
__device__ __forceinline__ void sample_output(const Sampling<T>& sampling,
                                              const Triple<QuickAxis>& quick,
                                              const Triple<Index>& at, int item) {
  const SplineTask<T>& task = sampling.task;
  const Triple<double> p = task.position(at, item);
  const Locator<T> locator{task.domain, task.kernel, quick};
  if (!locator.template is_quick<Stencil::rank>(p) &&
      !task.domain.template holds<Stencil::rank>(p)) {
    settle_outside(sampling, at, item);
    return;
  }
  const auto& texels = texels_as<typename Stencil::Texels>(sampling.texels);
  const int image = task.items.image_of(item);
  const Stencil stencil(locator.template footprint<Stencil::rank, Stencil::width>(p), texels,
                        image);
  PixelWriter<T> pixel(task.writer, task.pixel(at, item), image);
#pragma unroll 1
  for (Index channel = 0; channel < task.domain.channels; ++channel) {
    const T value = stencil(texels, task.first_channel(item) + channel);
    if (!is_finite(value)) {
      settle(sampling, at, item, 0, task.domain.channels);
      return;
    }
    pixel.put(channel, value);
  }
  pixel.close();
}

template <class Stencil, Serves Whom, class T = typename Stencil::Value>
__global__ void __launch_bounds__(threads_a_block, sizeof(T) == sizeof(float) ? 4 : 2)
    sample_stencil(const __grid_constant__ Sampling<T> sampling,
                   const __grid_constant__ Triple<QuickAxis> quick, Gate gate, Origin origin) {
  if (Triple<Index> at; own_output(gate, origin, sampling.task.writer.array.size, at)) {
    sample_output<Stencil>(sampling, quick, at, own_item<Whom>(origin, sampling.task));
  }
}

template <class Stencil, class T>
void run_stencil(const Sampling<T>& sampling, Index items, const Gate& gate, const Queue& queue) {
  const Triple<Index>& size = sampling.task.writer.array.size;
  with_serving<taps_in_all(Stencil::rank, Stencil::width) * sizeof(T) / sizeof(float)>(
      items, [&](auto whom) {
        cover(sample_stencil<Stencil, decltype(whom)::value>, size, items, compact_blocks(size),
              queue, sampling, quick_axes(sampling.task), gate);
      });
}

}  // namespace texwarp::detail::cuda
