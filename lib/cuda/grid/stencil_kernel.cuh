// The kernel in which each thread fetches the taps of its own output, through any stencil.
#pragma once

#include <texwarp/device/stencils.hpp>

#include "cuda/runtime/launch.cuh"

namespace texwarp::detail::cuda {

template <class Stencil, class T>
__device__ __forceinline__ void sample_output(const Sampling<T>& sampling,
                                              const Triple<QuickAxis>& quick,
                                              const Triple<Index>& at) {
  const SplineTask<T>& task = sampling.task;
  const Triple<double> p = task.mapping(at);
  const Locator<T> locator{task.domain, task.kernel, quick};
  if (!locator.template is_quick<Stencil::rank>(p) &&
      !task.domain.template holds<Stencil::rank>(p)) {
    settle_outside(sampling, at);
    return;
  }
  const auto& texels = texels_as<typename Stencil::Texels>(sampling.texels);
  const Stencil stencil(locator.template footprint<Stencil::rank, Stencil::width>(p), texels);
  PixelWriter<T> pixel(task.writer, at);
#pragma unroll 1
  for (Index channel = 0; channel < task.domain.channels; ++channel) {
    const T value = stencil(texels, channel);
    if (!is_finite(value)) {
      settle(sampling, at, 0, task.domain.channels);
      return;
    }
    pixel.put(channel, value);
  }
  pixel.close();
}

template <class Stencil, class T = typename Stencil::Value>
__global__ void __launch_bounds__(threads_a_block, sizeof(T) == sizeof(float) ? 4 : 2)
    sample_stencil(const __grid_constant__ Sampling<T> sampling,
                   const __grid_constant__ Triple<QuickAxis> quick, Gate gate,
                   Triple<Index> origin) {
  if (Triple<Index> at; own_output(gate, origin, sampling.task.writer.array.size, at)) {
    sample_output<Stencil>(sampling, quick, at);
  }
}

template <class Stencil, class T>
void run_stencil(const Sampling<T>& sampling, const Gate& gate, const Queue& queue) {
  const Triple<Index>& size = sampling.task.writer.array.size;
  launch_each(sample_stencil<Stencil>, size, compact_block(size), queue, sampling,
              quick_axes(sampling.task), gate);
}

}  // namespace texwarp::detail::cuda
