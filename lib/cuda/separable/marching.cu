// Axis-aligned 3-D grids with the three passes fused, so that nothing is stored between them. A
// thread makes a run of outputs along z: it samples x and y once in each plane that the run reads,
// and then blends those planes. With arg-max, no channel ever reaches memory.
#include <cmath>
#include <texwarp/device/stencils.hpp>

#include "cuda/grid/quick_store.cuh"
#include "cuda/runtime/launch.cuh"

namespace texwarp::detail::cuda {
namespace {

constexpr int run_outputs = 16;
constexpr int most_planes = 40;
/// The planes whose loads are in flight at once.
__host__ __device__ constexpr int batch_of(int width) { return width == 2 ? 5 : 2; }
constexpr int block_width = 32;
constexpr int block_height = threads_a_block / block_width;

int planes_for(double scale, int width) {
  const double cells = std::min<double>(std::abs(scale) * (run_outputs - 1), most_planes);
  return static_cast<int>(round_up(static_cast<int>(cells) + 2 + width, batch_of(width)));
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
  /// The plane, or in linear memory its offset.
  Index stored[most_planes];
  int planes;
  /// A bit for each output.
  unsigned inside;

  /// By the first warp.
  __device__ __forceinline__ void find(const SplineTask<float>& task, Index z, int outputs,
                                       Index stride) {
    const auto lane = static_cast<int>(threadIdx.x);
    const Axis& axis = task.domain.axis[2];
    const double x = task.mapping.affine.row(2, to_double({{0, 0, z + min(lane, outputs - 1)}}));
    const Cell<float> cell = lattice_cell(x, axis, task.kernel[2], Width, 0.0);
    const auto here = static_cast<int>(cell.first);
    const int start = __shfl_sync(~0U, here, 0);
    const int stop = __shfl_sync(~0U, here, run_outputs - 1);
    const auto count = static_cast<int>(round_up(abs(stop - start) + Width, batch_of(Width)));
    const unsigned held = __ballot_sync(~0U, lane < outputs && task.domain.inside[2].holds(x));
    if (lane < run_outputs) {
      float own[1][Width];
      weigh(&task.kernel[2], {cell.fraction}, own);
#pragma unroll
      for (int k = 0; k < Width; ++k) {
        weight[lane].at[k] = own[0][k];
      }
      first[lane] = (here - min(start, stop)) * threads_a_block;
    }
    for (int p = lane; p < count; p += 32) {
      // The planes that fill up the last batch repeat one that is needed.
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

template <int Width, class Storage, bool Argmax>
__global__ void __launch_bounds__(threads_a_block, Argmax ? 3 : 4)
    march(const __grid_constant__ Sampling<float> sampling,
          const __grid_constant__ Triple<QuickAxis> quick, QuickStore store, Triple<Index> origin) {
  extern __shared__ float columns[];
  __shared__ Depths<Width> depths;
  const SplineTask<float>& task = sampling.task;
  const Array& output = task.writer.array;
  Triple<Index> at{{origin[0] + (blockIdx.x * block_width + threadIdx.x),
                    origin[1] + (blockIdx.y * block_height + threadIdx.y),
                    origin[2] + blockIdx.z * run_outputs}};
  const auto outputs = static_cast<int>(min_of<Index>(output.size[2] - at[2], run_outputs));
  if (threadIdx.y == 0) {
    depths.find(task, at[2], outputs,
                is_same<Storage, LinearTexels> ? sampling.texels.linear.plane : 1);
  }
  __syncthreads();
  if (at[0] >= output.size[0] || at[1] >= output.size[1]) {
    return;
  }
  float* column = columns + threadIdx.y * block_width + threadIdx.x;
  const Triple<double> p = task.mapping.affine(to_double(at));
  const unsigned inside = task.domain.template holds<2>(p) ? depths.inside : 0;
  const auto footprint = Locator<float>{task.domain, task.kernel, quick}.footprint<2, Width>(p);
  Storage texels = texels_as<Storage>(sampling.texels);
  if constexpr (is_same<Storage, LinearTexels>) {
    texels.plane = 1;  // `stored` is multiplied already.
  }
  const Index pixel = output.offset(at);

  // Not a BestChannel, since an output with a NaN is settled again anyway.
  float best[run_outputs] = {};
  int winner[run_outputs] = {};
  // It stays 0 while every plane is finite.
  float probe = 0;
  for (Index channel = 0; inside != 0 && channel < task.domain.channels; ++channel) {
#pragma unroll 1
    for (int k = 0; k < depths.planes; k += batch_of(Width)) {
      float values[batch_of(Width)];
#pragma unroll
      for (int b = 0; b < batch_of(Width); ++b) {
        values[b] = sum_plane(texels, footprint, depths.stored[k + b], channel);
      }
#pragma unroll
      for (int b = 0; b < batch_of(Width); ++b) {
        column[(k + b) * threads_a_block] = values[b];
        probe += values[b] * 0;
      }
    }
    if constexpr (Argmax) {
#pragma unroll
      for (int i = 0; i < run_outputs; ++i) {
        const float value = depths.blend(column, i);
        if (value > best[i] || channel == 0) {
          best[i] = value;
          winner[i] = static_cast<int>(channel);
        }
      }
    } else {
      Index offset = pixel + channel * output.channel_stride;
      if (store.takes_floats() && inside == (1U << run_outputs) - 1) {
#pragma unroll
        for (int i = 0; i < run_outputs; ++i, offset += output.stride[2]) {
          static_cast<float*>(output.data)[offset] = depths.blend(column, i);
        }
        continue;
      }
#pragma unroll 1
      for (int i = 0; i < outputs; ++i, offset += output.stride[2]) {
        if ((inside >> i & 1U) != 0) {
          store(task.writer, offset, depths.blend(column, i));
        }
      }
    }
  }
  if constexpr (Argmax) {
    // By way of the column, since a loop that is not unrolled cannot index registers.
#pragma unroll
    for (int i = 0; i < run_outputs; ++i) {
      column[i * threads_a_block] = __int_as_float(winner[i]);
    }
#pragma unroll 1
    for (int i = 0; i < outputs; ++i) {
      if ((inside >> i & 1U) != 0) {
        output.store(pixel + i * output.stride[2], __float_as_int(column[i * threads_a_block]));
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
  const auto kernel =
      task.writer.argmax ? march<Width, Storage, true> : march<Width, Storage, false>;
  const int planes = std::max(planes_for(task.mapping.affine.m[2][2], Width), run_outputs);
  cover(task.writer.array.size, {{block_width, block_height, run_outputs}},
        [&](const Triple<Index>& origin, dim3 grid) {
          kernel<<<grid, dim3(block_width, block_height), sizeof(float) * planes * threads_a_block,
                   queue.stream>>>(sampling, quick_axes(task), QuickStore(task.writer), origin);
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
    const auto chosen =
        sampling.texels.in_texture() ? launch<Width, TextureTexels> : launch<Width, LinearTexels>;
    chosen(sampling, queue);
  });
}

}  // namespace texwarp::detail::cuda
