// The kernel in which each thread fetches the taps of its own output, through any stencil.
#pragma once

#include <texwarp/device/stencils.hpp>

#include "cuda/positions/float_points.hpp"
#include "cuda/sampler.cuh"

namespace texwarp::detail::cuda {

struct NoFloatPoints {};

/// `Points` is `FloatPoints` if the task's points may be located without double, and otherwise
/// `NoFloatPoints`.
template <class Stencil, class T, class Points>
__device__ __forceinline__ void sample_output(const Sampling<T>& sampling,
                                              const Triple<QuickAxis>& quick, const Points& points,
                                              const Triple<Index>& at, int item) {
  constexpr int rank = Stencil::rank;
  using Where = FloatPoints::Where;
  const SplineTask<T>& task = sampling.task;
  Cell<T> cell[rank];
  Where where = Where::unsure;
  if constexpr (is_same<Points, FloatPoints>) {
    if (points.serves()) {
      where = points.locate(FloatPoints::read<rank>(task.mapping, at[0]), cell);
    }
  }
  if (where == Where::unsure) {
    const Triple<double> p = task.position(at, item);
    const Locator<T> locator{task.domain, task.kernel, quick};
    if (locator.template is_quick<rank>(p) || task.domain.template holds<rank>(p)) {
      locator.template find_cells<Stencil::width>(p, cell);
    } else {
      where = Where::outside;
    }
  }
  if (where == Where::outside) {
    settle_outside(sampling, at, item);
    return;
  }
  const auto& texels = texels_as<typename Stencil::Texels>(sampling.texels);
  const int image = task.items.image_of(item);
  const Stencil stencil(footprint_of<Stencil::width>(task.kernel, cell), texels, image);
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

template <class Stencil, Serves Whom, class Points, class T = typename Stencil::Value>
__global__ void __launch_bounds__(threads_a_block, sizeof(T) == sizeof(float) ? 4 : 2)
    sample_stencil(const __grid_constant__ Sampling<T> sampling,
                   const __grid_constant__ Triple<QuickAxis> quick,
                   const __grid_constant__ Points points, Gate gate, Origin origin) {
  if (Triple<Index> at; own_output(gate, origin, sampling.task.writer.array.size, at)) {
    sample_output<Stencil>(sampling, quick, points, at, own_item<Whom>(origin, sampling.task));
  }
}

template <class Stencil, class T>
void run_stencil(const Sampling<T>& sampling, Index items, const Gate& gate, const Queue& queue) {
  const Triple<Index>& size = sampling.task.writer.array.size;
  const Triple<QuickAxis> quick = quick_axes(sampling.task);
  if constexpr (is_same<T, float>) {
    if (const FloatPoints points(sampling.task, quick); points.serves()) {
      return cover(sample_stencil<Stencil, Serves::one_item, FloatPoints>, size, 1,
                   compact_blocks(size), queue, sampling, quick, points, gate);
    }
  }
  with_serving<taps_in_all(Stencil::rank, Stencil::width) * sizeof(T) / sizeof(float)>(
      items, [&](auto whom) {
        cover(sample_stencil<Stencil, decltype(whom)::value, NoFloatPoints>, size, items,
              compact_blocks(size), queue, sampling, quick, NoFloatPoints{}, gate);
      });
}

}  // namespace texwarp::detail::cuda
