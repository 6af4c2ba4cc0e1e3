// Antialiases any transform in software. An output is a Gaussian-weighted sum of probes, which are
// samples of one pyramid level at a grid of points. One thread sums all the probes of an output.
#include "cuda/antialias/levels.hpp"
#include "cuda/sampler.cuh"

namespace texwarp::detail::cuda {
namespace {

/// The number of channels that are summed together, sharing each probe's weights.
constexpr int together = 4;

/// Sums the probes with unrolled tap loops. `load(x, i, y, z, c)` returns the coefficient of
/// channel c at (x + i, y, z).
template <int Rank, int Width, class Load>
__device__ __forceinline__ void sum_probes(const Footprint& footprint,
                                           const Triple<AxisKernel<float>>& kernel,
                                           const Triple<Axis>& given, int channels,
                                           const Load& load, float (&sums)[together]) {
  const Triple<Axis> axis = given;
  // A volume may have so many probes that a sum in float would lose accuracy.
  std::conditional_t<Rank == 3, double, float> totals[together] = {};
  footprint.for_each_probe([&](const Triple<double>& p, double share) {
    int first[max_rank] = {};
    float fraction[Rank];
#pragma unroll
    for (int a = 0; a < Rank; ++a) {
      const Cell<float> cell = stored_cell(p[a], axis[a], kernel[a], Width);
      first[a] = static_cast<int>(cell.first);
      fraction[a] = cell.fraction;
    }
    float weight[Rank][Width];
    weigh(kernel.at, fraction, weight);
#pragma unroll 1
    for (int k = 0; k < (Rank == 3 ? Width : 1); ++k) {
      const float deep = static_cast<float>(share) * (Rank == 3 ? select(weight[Rank - 1], k) : 1);
#pragma unroll
      for (int c = 0; c < together; ++c) {
        if (c >= channels) {
          break;
        }
        float plane = 0;
#pragma unroll
        for (int j = 0; j < Width; ++j) {
          float row = 0;
#pragma unroll
          for (int i = 0; i < Width; ++i) {
            row += weight[0][i] * load(first[0], i, first[1] + j, first[2] + k, c);
          }
          plane += weight[1][j] * row;
        }
        totals[c] += deep * plane;
      }
    }
  });
#pragma unroll
  for (int c = 0; c < together; ++c) {
    sums[c] = static_cast<float>(totals[c]);
  }
}

template <class T>
__device__ __noinline__ T any_mean(const Sampling<T>& sampling, const Probing<T>& probing,
                                   const Footprint& footprint, int item, Index channel) {
  return probing.mean(sampling.task, texels_of(sampling, item), footprint, channel,
                      sampling.task.first_channel(item) + channel);
}

/// Returns false if there is no unrolled code for the level's kernel, that is, above 4 taps.
template <int Rank>
__device__ __forceinline__ bool sum_quickly(const Sampling<float>& sampling,
                                            const Probing<float>& probing,
                                            const Footprint& footprint, Index plane, int channels,
                                            float (&sums)[together]) {
  const SplineTask<float>& task = sampling.task;
  const bool is_own = footprint.level == 0;
  const Level& level = probing.pyramid.levels[footprint.level];
  if (is_own && task.width > 4) {
    return false;
  }
  const auto sum = [&](const auto& load) {
    if (is_own && task.width == 2) {
      sum_probes<Rank, 2>(footprint, task.kernel, level.axis, channels, load, sums);
    } else {
      sum_probes<Rank, 4>(footprint, is_own ? task.kernel : probing.coarse, level.axis, channels,
                          load, sums);
    }
  };
  if (is_own && sampling.texels.in_texture()) {
    sum([&](int x, int i, int y, int z, int c) {
      return sampling.texels.texture.load<float>({{x + i, y, z}}, plane + c);
    });
  } else {
    const LinearTexels texels = level.texels;
    sum([&](int x, int i, int y, int z, int c) {
      return __ldg(texels.address<float>({{x, y, z}}, plane + c) + i);
    });
  }
  return true;
}

/// A `Rank` of 0 selects the general code, which serves any rank and type.
template <class T, int Rank>
__global__ void __launch_bounds__(threads_a_block, 2)
    probe_outputs(const __grid_constant__ Sampling<T> sampling,
                  const __grid_constant__ Probing<T> probing, Origin origin) {
  const SplineTask<T>& task = sampling.task;
  const int item = origin.item();
  Triple<Index> at;
  if (!own_output(origin, task.writer.array.size, at)) {
    return;
  }
  const Triple<double> p = task.position(at, item);
  if (!task.domain.holds(p)) {
    settle_outside(sampling, at, item);
    return;
  }
  const Footprint footprint = probing.footprint(task, at, item, p, Verdict::sample);
  if (footprint.level > 0 && probing.pyramid.levels[footprint.level].texels.data == nullptr) {
    return;
  }
  PixelWriter<T> pixel(task.writer, task.pixel(at, item), task.items.image_of(item));
  for (Index first = 0; first < task.domain.channels; first += together) {
    const auto channels = static_cast<int>(min_of<Index>(task.domain.channels - first, together));
    float sums[together] = {};
    bool is_summed = false;
    if constexpr (Rank > 0) {
      is_summed = sum_quickly<Rank>(sampling, probing, footprint, task.first_channel(item) + first,
                                    channels, sums);
    }
#pragma unroll 1
    for (int c = 0; c < channels; ++c) {
      const float sum = select(sums, c);
      // Where nothing shrinks, a NaN or infinity with zero weight must not spoil the result, so the
      // general code computes it again.
      const bool holds = is_summed && (is_finite(sum) || !footprint.is_a_point());
      pixel.put(first + c,
                holds ? sum : any_mean(sampling, probing, Footprint(footprint), item, first + c));
    }
  }
  pixel.close();
}

Fit fit(const Request& request, const Backend& /*backend*/) {
  return fit_if(request.spec.precision != Precision::hardware);
}

std::string_view run(const Request& request, const Queue& queue) {
  return with_any_coefficients(request, queue, [&]<class T>(const Sampling<T>& sampling) {
    const std::vector<Array> arrays = take_levels(request, queue);
    const Probing<T> probing =
        make_levels(sampling, request, arrays, take_list(arrays, queue), queue);
    auto kernel = probe_outputs<T, 0>;
    if constexpr (is_same<T, float>) {
      const int rank = request.spec.domain.rank;
      kernel = rank == 1 ? kernel : (rank == 2 ? probe_outputs<T, 2> : probe_outputs<T, 3>);
    }
    cover(kernel, request.output.size, request.size(), compact_blocks(request.output.size), queue,
          sampling, probing);
  });
}

}  // namespace

const Path probes{.name = "probes of a pyramid",
                  .fit = fit,
                  .run = run,
                  .needs = Likeness::alike,
                  .purpose = Purpose::antialias};

}  // namespace texwarp::detail::cuda
