// Axis-aligned 3-D grids with the three passes fused, so that no intermediate arrays are stored. A
// thread computes a column of outputs along z. It interpolates in x and y once in each input plane
// that they need, and then blends those results. With arg-max, only the winning channel's index is
// written.
#include <cmath>
#include <texwarp/device/stencils.hpp>

#include "cuda/runtime/quick_store.cuh"
#include "cuda/separable/columns.cuh"
#include "plan/batch.hpp"

namespace texwarp::detail::cuda {
namespace {

constexpr int most_planes = 40;
/// The planes whose loads are in flight at once.
__host__ __device__ constexpr int planes_at_once(int width) { return width == 2 ? 5 : 2; }

int planes_for(double scale, int width) {
  const double cells = std::min<double>(std::abs(scale) * (column_outputs - 1), most_planes);
  return static_cast<int>(round_up(static_cast<int>(cells) + 2 + width, planes_at_once(width)));
}

/// The z taps, which all threads of a block share.
template <int Width>
struct Depths {
  struct alignas(Width * sizeof(float)) Weights {
    float at[Width];
  };
  Weights weight[column_outputs];
  /// For each output, the offset of its first plane in a thread's column of shared memory.
  int first[column_outputs];
  /// Each plane's index in a texture, or its offset in linear memory.
  Index stored[most_planes];
  int planes;
  /// A bit for each output whose z is inside the image.
  unsigned inside;

  /// The block's whole first warp must call this.
  __device__ __forceinline__ void find(const SplineTask<float>& task, int item, Index z,
                                       int outputs, Index stride) {
    const auto lane = static_cast<int>(threadIdx.x);
    const Axis& axis = task.domain.axis[2];
    const double x = task.affine_position({{0, 0, z + min(lane, outputs - 1)}}, item)[2];
    const Cell<float> cell = lattice_cell(x, axis, task.kernel[2], Width, 0.0);
    const auto here = static_cast<int>(cell.first);
    const int start = __shfl_sync(~0U, here, 0);
    const int stop = __shfl_sync(~0U, here, column_outputs - 1);
    const auto count = static_cast<int>(round_up(abs(stop - start) + Width, planes_at_once(Width)));
    const unsigned held = __ballot_sync(~0U, lane < outputs && task.domain.inside[2].holds(x));
    if (lane < column_outputs) {
      float own[1][Width];
      weigh(&task.kernel[2], {cell.fraction}, own);
#pragma unroll
      for (int k = 0; k < Width; ++k) {
        weight[lane].at[k] = own[0][k];
      }
      first[lane] = (here - min(start, stop)) * threads_a_block;
    }
    for (int p = lane; p < count; p += 32) {
      // The last group of planes is padded with repeats of the last plane that is needed.
      stored[p] = axis.stored_at(min(start, stop) + min(p, abs(stop - start) + Width - 1)) * stride;
    }
    if (lane == 0) {
      planes = count;
      inside = held;
    }
  }

  [[nodiscard]] __device__ __forceinline__ float blend(const float* column, int i) const {
    const Weights w = weight[i];
    float sum = 0;
#pragma unroll
    for (int k = 0; k < Width; ++k) {
      sum += w.at[k] * column[first[i] + k * threads_a_block];
    }
    return sum;
  }
};

template <int Width, class Form, bool Argmax>
__global__ void __launch_bounds__(threads_a_block, Argmax ? 3 : 4)
    march(const __grid_constant__ Sampling<float> sampling,
          const __grid_constant__ Triple<QuickAxis> quick, QuickStore store, Origin origin) {
  extern __shared__ float columns[];
  __shared__ Depths<Width> depths;
  const SplineTask<float>& task = sampling.task;
  const Array& output = task.writer.array;
  const Column own(origin, output.size);
  const Triple<Index>& at = own.first;
  const int outputs = own.outputs;
  const int item = origin.item();
  if (outputs <= 0) {
    return;
  }
  if (threadIdx.y == 0) {
    depths.find(task, item, at[2], outputs,
                is_same<Form, LinearTexels> ? sampling.texels.linear.plane : 1);
  }
  __syncthreads();
  if (!own.is_within(output.size)) {
    return;
  }
  float* column = columns + threadIdx.y * block_width + threadIdx.x;
  const Triple<double> p = task.affine_position(at, item);
  const unsigned inside = task.domain.template holds<2>(p) ? depths.inside : 0;
  const auto footprint = Locator<float>{task.domain, task.kernel, quick}.footprint<2, Width>(p);
  Form texels = texels_as<Form>(sampling.texels);
  if constexpr (is_same<Form, LinearTexels>) {
    texels.plane = 1;  // `depths.stored` already holds offsets.
  }
  const Index pixel = task.pixel(at, item);

  // This does not use `BestChannel`, because the general sampler recomputes any output with a NaN.
  float best[column_outputs] = {};
  int winner[column_outputs] = {};
  // It stays 0 while every plane is finite.
  float probe = 0;
  for (Index channel = 0; inside != 0 && channel < task.domain.channels; ++channel) {
#pragma unroll 1
    for (int k = 0; k < depths.planes; k += planes_at_once(Width)) {
      float values[planes_at_once(Width)];
#pragma unroll
      for (int b = 0; b < planes_at_once(Width); ++b) {
        values[b] =
            sum_plane(texels, footprint, depths.stored[k + b], task.first_channel(item) + channel);
      }
#pragma unroll
      for (int b = 0; b < planes_at_once(Width); ++b) {
        column[(k + b) * threads_a_block] = values[b];
        probe += values[b] * 0;
      }
    }
    if constexpr (Argmax) {
#pragma unroll
      for (int i = 0; i < column_outputs; ++i) {
        const float value = depths.blend(column, i);
        if (value > best[i] || channel == 0) {
          best[i] = value;
          winner[i] = static_cast<int>(channel);
        }
      }
    } else {
      Index offset = pixel + channel * output.channel_stride;
      if (store.takes_floats() && inside == (1U << column_outputs) - 1) {
#pragma unroll
        for (int i = 0; i < column_outputs; ++i, offset += output.stride[2]) {
          static_cast<float*>(output.data)[offset] = depths.blend(column, i);
        }
        continue;
      }
#pragma unroll 1
      for (int i = 0; i < outputs; ++i, offset += output.stride[2]) {
        if ((inside >> i & 1U) != 0) {
          store(task.writer, offset, depths.blend(column, i), task.items.image_of(item));
        }
      }
    }
  }
  if constexpr (Argmax) {
    // Pass the winners through shared memory, because the loop in `write_winners` is not unrolled
    // and so cannot index registers.
#pragma unroll
    for (int i = 0; i < column_outputs; ++i) {
      column[i * threads_a_block] = __int_as_float(winner[i]);
    }
    own.write_winners(task, item, inside,
                      [&](int i) { return __float_as_int(column[i * threads_a_block]); });
  }
  own.settle_rest(sampling, item, inside, probe);
}

template <int Width, class Form>
auto kernel_for(const Spec& spec) {
  return spec.argmax ? march<Width, Form, true> : march<Width, Form, false>;
}

Fit fit(const Request& request, const Backend& /*backend*/) {
  const Spec& spec = request.spec;
  if (!request.is_plain_sum() || spec.domain.rank != 3 || spec.is_wide() || spec.width > 4) {
    return Fit::cannot;
  }
  const std::vector<Separable> plans = aligned_plans(request);
  const auto can_march = [&](const Separable& plan) {
    const Pass& z = plan.pass[2];
    return std::abs(z.offset) + std::abs(z.position(z.outputs)) < farthest_block_position &&
           planes_for(z.scale, spec.width) <= most_planes;
  };
  return !plans.empty() && std::ranges::all_of(plans, can_march) ? fit_columns(plans[0])
                                                                 : Fit::cannot;
}

std::string_view run(const Request& request, const Queue& queue) {
  const Spec& spec = request.spec;
  const std::vector<Separable> plans = aligned_plans(request);
  int planes = column_outputs;
  for (const Separable& plan : plans) {
    planes = std::max(planes, planes_for(plan.pass[2].scale, spec.width));
  }
  return with_coefficients<float>(request, queue, [&](Sampling<float>& sampling) {
    plans[0].align(sampling.task);
    with_constant<2, 4>(spec.width, [&](auto width) {
      constexpr int Width = decltype(width)::value;
      launch_columns(sampling.texels.in_texture() ? kernel_for<Width, TextureTexels>(spec)
                                                  : kernel_for<Width, LinearTexels>(spec),
                     sampling, request.size(), sizeof(float) * planes * threads_a_block, queue,
                     quick_axes(sampling.task), QuickStore(sampling.task.writer));
    });
  });
}

}  // namespace

const Path marching{"separable, marching", fit, run, Likeness::alike, Suits::some_numbers};

}  // namespace texwarp::detail::cuda
