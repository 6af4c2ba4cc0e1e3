// Values and gradients at points, for kernels of up to four taps in float. Each coefficient is read
// once. A point near an edge or a knot, or with a result that is not finite, goes to the general
// sampler.
#include <texwarp/device/stencils.hpp>

#include "cuda/points/binning.hpp"
#include "cuda/sampler.cuh"

namespace texwarp::detail::cuda {
namespace {

struct GradientTask {
  Derivatives derivatives;
  Triple<QuickAxis> quick;
  FloatPoints points;
  /// The derivative of the image's index `a` along the points' axis `j`, at [j][a].
  float chain[max_rank][max_rank];
};

/// A weight, or a sum, and its derivative.
struct Sloped {
  float value;
  float slope;
};

template <int Width>
__device__ __forceinline__ void weigh_with_slopes(const AxisKernel<float>& kernel, float t,
                                                  Sloped (&weight)[Width]) {
#pragma unroll
  for (int k = 0; k < Width; ++k) {
    weight[k] = {kernel.power[Width - 1][k], 0};
#pragma unroll
    for (int d = Width - 2; d >= 0; --d) {
      weight[k] = {weight[k].value * t + kernel.power[d][k], weight[k].slope * t + weight[k].value};
    }
  }
}

template <int Width>
__device__ __forceinline__ void read_plane(const LinearTexels& texels, const Triple<Index>& first,
                                           Index channel, float (&tap)[Width][Width]) {
  const float* row = texels.address<float>(first, channel);
#pragma unroll
  for (int j = 0; j < Width; ++j, row += texels.row) {
#pragma unroll
    for (int i = 0; i < Width; ++i) {
      tap[j][i] = __ldg(row + i);
    }
  }
}

template <int Width>
__device__ __forceinline__ void read_plane(const TextureTexels& texels, const Triple<Index>& first,
                                           Index channel, float (&tap)[Width][Width]) {
  const int layer = texels.layer(static_cast<int>(first[2]), channel);
#pragma unroll
  for (int j = 0; j < Width; j += 2) {
#pragma unroll
    for (int i = 0; i < Width; i += 2) {
      const TextureTexels::Quad quad =
          texels.gather(static_cast<float>(static_cast<int>(first[0])) + i,
                        static_cast<float>(static_cast<int>(first[1])) + j, layer);
#pragma unroll
      for (int corner = 0; corner < 4; ++corner) {
        tap[j + corner / 2][i + corner % 2] = quad.at[corner / 2][corner % 2];
      }
    }
  }
}

/// The value, and then the derivatives along the image's axes.
template <int Rank, int Width, class Form>
__device__ __forceinline__ void sum_with_slopes(const Form& texels, const Triple<Index>& first,
                                                const Sloped (&weight)[Rank][Width], Index channel,
                                                float (&sum)[max_rank + 1]) {
#pragma unroll
  for (int k = 0; k < (Rank == 3 ? Width : 1); ++k) {
    float tap[Width][Width];
    read_plane(texels, {{first[0], first[1], first[2] + k}}, channel, tap);
    float plane[max_rank] = {};
#pragma unroll
    for (int j = 0; j < Width; ++j) {
      Sloped row{};
#pragma unroll
      for (int i = 0; i < Width; ++i) {
        row.value += weight[0][i].value * tap[j][i];
        row.slope += weight[0][i].slope * tap[j][i];
      }
      plane[0] += weight[1][j].value * row.value;
      plane[1] += weight[1][j].value * row.slope;
      plane[2] += weight[1][j].slope * row.value;
    }
    const Sloped z = Rank == 3 ? weight[Rank - 1][k] : Sloped{1, 0};
#pragma unroll
    for (int i = 0; i < max_rank; ++i) {
      sum[i] += z.value * plane[i];
    }
    sum[max_rank] += z.slope * plane[0];
  }
}

__device__ __noinline__ void settle_point(const Sampling<float>& sampling,
                                          const Derivatives& derivatives, Index point) {
  sample_general<1>(sampling.task, texels_of(sampling, 0), {{point, 0, 0}}, 0,
                    sampling.task.domain.channels, &derivatives);
}

/// Returns false if the point must go to the general sampler.
template <int Width, int Rank>
__device__ __forceinline__ bool find_cells(const SplineTask<float>& task, const GradientTask& own,
                                           Index point, Cell<float> (&cell)[Rank]) {
  if (own.points.serves()) {
    const auto where = own.points.locate(FloatPoints::read<Rank>(task.mapping, point), cell);
    bool clear = where == FloatPoints::Where::quick;
#pragma unroll
    for (const Cell<float>& each : cell) {
      clear &= fabsf(each.fraction - 0.5F) < 0.5F - 2 * FloatPoints::accuracy;
    }
    if (clear || where == FloatPoints::Where::outside) {
      return clear;
    }
  }
  const Triple<double> p = task.mapping.start({{point, 0, 0}});
  const Locator<float> locator{task.domain, task.kernel, own.quick};
  if (!locator.is_quick<Rank>(p) && !task.domain.holds<Rank>(p)) {
    return false;
  }
  locator.find_cells<Width>(p, cell);
  bool plain = true;
#pragma unroll
  for (int a = 0; a < Rank; ++a) {
    const Boundary boundary = task.domain.axis[a].boundary;
    // Reflection at the boundary reverses the sign of a slope.
    const bool turned =
        !own.quick[a].range.holds(p[a]) && is_periodic(boundary) && boundary != Boundary::wrap;
    // A slope may jump at a knot, and a position just short of one counts as on it.
    plain &= !turned && cell[a].fraction <= 1 - 1e-6F;
  }
  return plain;
}

/// Returns false if the point must go to the general sampler.
template <int Rank, int Width, class Form>
__device__ __forceinline__ bool sample_point(const Sampling<float>& sampling,
                                             const GradientTask& own, Index point) {
  const SplineTask<float>& task = sampling.task;
  Cell<float> cell[Rank];
  if (!find_cells<Width>(task, own, point, cell)) {
    return false;
  }
  Triple<Index> first{};
  Sloped weight[Rank][Width];
#pragma unroll
  for (int a = 0; a < Rank; ++a) {
    first[a] = cell[a].first;
    weigh_with_slopes(task.kernel[a], cell[a].fraction, weight[a]);
  }
  const Array& gradients = own.derivatives.gradients;
#pragma unroll 1
  for (Index channel = 0; channel < task.domain.channels; ++channel) {
    float sum[max_rank + 1] = {};
    sum_with_slopes(texels_as<Form>(sampling.texels), first, weight, channel, sum);
    if (!is_finite(sum[0] + sum[1] + sum[2] + sum[3])) {
      return false;
    }
    const Array& values = task.writer.array;
    task.writer.write(point * values.stride[0] + channel * values.channel_stride, sum[0],
                      task.writer.finish<float>());
    float* gradient = static_cast<float*>(gradients.data) + point * gradients.stride[1] +
                      channel * gradients.channel_stride;
#pragma unroll
    for (int j = 0; j < Rank; ++j) {
      gradient[j * gradients.stride[0]] =
          own.chain[j][0] * sum[1] + own.chain[j][1] * sum[2] + own.chain[j][2] * sum[3];
    }
  }
  return true;
}

template <int Rank, int Width, class Form>
__global__ void __launch_bounds__(threads_a_block, 3)
    sample_gradients(const __grid_constant__ Sampling<float> sampling,
                     const __grid_constant__ GradientTask own, Gate gate, Origin origin) {
  if (Triple<Index> at; own_output(gate, origin, sampling.task.writer.array.size, at) &&
                        !sample_point<Rank, Width, Form>(sampling, own, at[0])) {
    settle_point(sampling, own.derivatives, at[0]);
  }
}

Fit fit(const Request& request, const Backend& /*backend*/) {
  const Spec& spec = request.spec;
  const auto is_cubic_at_most = [](const Kernel& kernel) {
    return kernel.taps() > 1 && kernel.family() != Kernel::Family::sinc;
  };
  return fit_if(
      request.derivatives.order == 1 &&
      request.derivatives.gradients.type == ElementType::float32 && request.steps.empty() &&
      spec.method == Method::spline && spec.precision != Precision::hardware &&
      spec.domain.rank > 1 && spec.width <= 4 && !spec.is_wide() && !spec.argmax &&
      std::ranges::all_of(std::span(spec.kernel).first(spec.domain.rank), is_cubic_at_most));
}

Fit fit_binned(const Request& request, const Backend& backend) {
  return fit(request, backend) == Fit::pays ? fit_binning(request) : Fit::cannot;
}

template <bool Binned>
std::string_view run(const Request& request, const Queue& queue) {
  return with_coefficients<float>(request, queue, [&](const Sampling<float>& sampling) {
    const Gate gate = Binned ? BinnedOrder(sampling.task, queue).gate() : Gate{};
    const Triple<QuickAxis> quick = quick_axes(sampling.task);
    GradientTask own{request.derivatives, quick, FloatPoints(sampling.task, quick)};
    for (int j = 0; j < max_rank; ++j) {
      for (int a = 0; a < request.spec.domain.rank; ++a) {
        own.chain[j][a] = static_cast<float>(request.mapping.affine.m[a][j]);
      }
    }
    with_constant<2, 3>(request.spec.domain.rank, [&](auto rank) {
      with_constant<2, 4>(request.spec.width, [&](auto width) {
        constexpr int axes = decltype(rank)::value;
        constexpr int taps = decltype(width)::value;
        cover(sampling.texels.in_texture() ? sample_gradients<axes, taps, TextureTexels>
                                           : sample_gradients<axes, taps, LinearTexels>,
              request.output.size, 1, compact_blocks(request.output.size), queue, sampling, own,
              gate);
      });
    });
  });
}

}  // namespace

const Path binned_gradients{"gather with slopes, binned if scattered", fit_binned, run<true>};
const Path gradients{"gather with slopes", fit, run<false>};

}  // namespace texwarp::detail::cuda
