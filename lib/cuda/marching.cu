// Axis-aligned 3-D grids with the three passes fused, so that nothing is stored between them. A
// thread makes a run of outputs along z: it samples x and y once in each plane that the run reads,
// and then blends those planes. With arg-max, no channel ever reaches memory.
#include <cmath>
#include <texwarp/device/stencils.hpp>

#include "cuda/launch.cuh"

namespace texwarp::detail::cuda {
namespace {

constexpr int run_outputs = 16;
constexpr int most_planes = 40;
constexpr int block_width = 32;
constexpr int block_height = threads_a_block / block_width;

int planes_for(double scale, int width) {
  return static_cast<int>(std::abs(scale) * (run_outputs - 1)) + 2 + width;
}

/// The z taps, which all threads of a block share.
template <int Width>
struct Depths {
  struct alignas(Width * sizeof(float)) Weights {
    float at[Width];
  };
  Weights weight[run_outputs];
  /// Of each output's first plane, in a thread's column.
  int first[run_outputs];
  int stored[most_planes];
  int planes;
  /// A bit for each output.
  unsigned inside;

  /// By the first warp.
  __device__ __forceinline__ void find(const SplineTask<float>& task, Index z, int outputs) {
    const auto lane = static_cast<int>(threadIdx.x);
    const Axis& axis = task.domain.axis[2];
    const double x = task.mapping.affine.row(2, to_double({{0, 0, z + min(lane, outputs - 1)}}));
    const Cell<float> cell = lattice_cell(x, axis, task.kernel[2], Width, 0.0);
    const auto here = static_cast<int>(cell.first);
    const int start = __shfl_sync(~0U, here, 0);
    const int stop = __shfl_sync(~0U, here, run_outputs - 1);
    const int count = abs(stop - start) + Width;
    const unsigned held = __ballot_sync(~0U, lane < outputs && task.domain.inside[2].holds(x));
    if (lane < run_outputs) {
      task.kernel[2].weights(cell.fraction, weight[lane].at);
      first[lane] = (here - min(start, stop)) * threads_a_block;
    }
    for (int p = lane; p < count; p += 32) {
      stored[p] = static_cast<int>(axis.stored_at(min(start, stop) + p));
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

template <int Width, class Storage, bool Argmax>
__global__ void __launch_bounds__(threads_a_block, Argmax ? 2 : 4)
    march(const __grid_constant__ Sampling<float> sampling, Triple<Index> origin) {
  extern __shared__ float columns[];
  __shared__ Depths<Width> depths;
  const SplineTask<float>& task = sampling.task;
  const Array& output = task.writer.array;
  Triple<Index> at{{origin[0] + (blockIdx.x * block_width + threadIdx.x),
                    origin[1] + (blockIdx.y * block_height + threadIdx.y),
                    origin[2] + blockIdx.z * run_outputs}};
  const auto outputs = static_cast<int>(min_of<Index>(output.size[2] - at[2], run_outputs));
  if (threadIdx.y == 0) {
    depths.find(task, at[2], outputs);
  }
  __syncthreads();
  if (at[0] >= output.size[0] || at[1] >= output.size[1]) {
    return;
  }
  float* column = columns + threadIdx.y * block_width + threadIdx.x;
  const Triple<double> p = task.mapping.affine(to_double(at));
  const unsigned inside = task.domain.template holds<2>(p) ? depths.inside : 0;
  const Footprint<float, 2, Width> footprint(task.domain, task.kernel, p);
  const Index pixel = output.offset(at);

  BestChannel<float> best[run_outputs];
  // It stays 0 while every plane is finite.
  float probe = 0;
  for (Index channel = 0; inside != 0 && channel < task.domain.channels; ++channel) {
#pragma unroll 4
    for (int k = 0; k < depths.planes; ++k) {
      const float value = sum_plane(texels_as<Storage>(sampling.texels), footprint, depths.stored[k], channel);
      column[k * threads_a_block] = value;
      probe += value * 0;
    }
    if constexpr (Argmax) {
#pragma unroll
      for (int i = 0; i < run_outputs; ++i) {
        best[i].offer(depths.blend(column, i), channel);
      }
    } else {
      const Finish<float> finish = task.writer.finish<float>();
      Index offset = pixel + channel * output.channel_stride;
#pragma unroll 2
      for (int i = 0; i < outputs; ++i, offset += output.stride[2]) {
        if ((inside >> i & 1U) != 0) {
          task.writer.write(offset, depths.blend(column, i), finish);
        }
      }
    }
  }
  if constexpr (Argmax) {
    // By way of the column, since a loop that is not unrolled cannot index registers.
#pragma unroll
    for (int i = 0; i < run_outputs; ++i) {
      column[i * threads_a_block] = __int_as_float(best[i].channel);
    }
#pragma unroll 1
    for (int i = 0; i < outputs; ++i) {
      if ((inside >> i & 1U) != 0) {
        task.writer.write_plain(pixel + i * output.stride[2], __float_as_int(column[i * threads_a_block]));
      }
    }
  }
  for (int i = 0; (probe != 0 || inside != (1U << outputs) - 1) && i < outputs; ++i, ++at[2]) {
    if ((inside >> i & 1U) == 0) {
      settle_outside(sampling, at);
    } else if (probe != 0) {
      settle(sampling, at, 0, task.domain.channels);
    }
  }
}

template <int Width, class Storage>
void launch(const Sampling<float>& sampling, const Queue& queue) {
  const SplineTask<float>& task = sampling.task;
  const auto kernel = task.writer.argmax ? march<Width, Storage, true> : march<Width, Storage, false>;
  const int planes = std::max(planes_for(task.mapping.affine.m[2][2], Width), run_outputs);
  cover(task.writer.array.size, {{block_width, block_height, run_outputs}},
        [&](const Triple<Index>& origin, dim3 grid) {
          kernel<<<grid, dim3(block_width, block_height),
                   sizeof(float) * planes * threads_a_block, queue.stream>>>(sampling, origin);
        });
}

}  // namespace

bool can_march(const Spec& spec, const Separable& plan) {
  const Pass& z = plan.pass[2];
  return spec.domain.rank == 3 && !spec.is_wide() && spec.width <= 4 && !plan.required &&
         std::abs(z.offset) + std::abs(z.position(z.outputs)) < farthest_block_position &&
         planes_for(z.scale, spec.width) <= most_planes;
}

void run_marching(const Sampling<float>& sampling, const Queue& queue) {
  with_constant<2, 4>(sampling.task.width, [&](auto width) {
    constexpr int Width = decltype(width)::value;
    const auto chosen = sampling.texels.in_texture() ? launch<Width, TextureTexels> : launch<Width, LinearTexels>;
    chosen(sampling, queue);
  });
}

}  // namespace texwarp::detail::cuda
