// Samples values, or the gradients with respect to positions, by walks (see walk.hpp). It serves
// PyTorch's operators, and some coordinate maps.
#include "cuda/adjoint/walker.cuh"
#include "cuda/sampler.cuh"
#include "plan/adjoint.hpp"

namespace texwarp::detail::cuda {
namespace {

/// The data to sample: coefficients, or a float image that needs no prefilter.
struct Floats {
  const float* data;
  Triple<int> stride;
  int channel_stride;
  /// For each axis, 1 if the task's lattice has an extra zero at each end that the image does not
  /// store, and otherwise 0.
  Triple<int> rim;
  /// The lattice index of the first stored entry, and the number of entries.
  Triple<int> first;
  Triple<int> count;
  bool is_image;
};

struct Reading {
  SplineTask<float> task;
  Floats from;
  Triple<AxisKernel<float>> slopes;
  PositionGradients gradients;
  /// `gradients.scale`, in float.
  Triple<float> scale;

  [[nodiscard]] __device__ __forceinline__ const float* first_channel(int item) const {
    return from.data + (from.is_image ? task.items.image_offset(item)
                                      : task.first_channel(item) * from.channel_stride);
  }
};

/// Gives the general samplers access to one item's data.
struct ItemFloats {
  const Reading& reading;
  int item;

  template <class T>
  [[nodiscard]] __device__ T load(const Triple<Index>& at, Index channel) const {
    const Floats& from = reading.from;
    Index offset = channel * from.channel_stride;
    for (int a = 0; a < max_rank; ++a) {
      if (at[a] < from.rim[a] || at[a] >= from.rim[a] + from.count[a]) {
        return 0;
      }
      offset += (at[a] - from.rim[a]) * from.stride[a];
    }
    return reading.first_channel(item)[offset];
  }
};

template <bool Slopes>
__device__ __noinline__ void settle_walked(const Reading& reading, Index x, Index y, Index z,
                                           int item) {
  const ItemFloats texels{reading, item};
  if constexpr (Slopes) {
    write_position_gradient(reading.task, texels, reading.gradients, {{x, y, z}}, item);
  } else {
    sample_general<0>(reading.task, texels, {{x, y, z}}, 0, reading.task.domain.channels, nullptr,
                      item);
  }
}

template <int Rank, int Width, bool Slopes>
class Stencil {
 public:
  __device__ __forceinline__ Stencil(const Reading& reading, const WalkCell<Rank>& cell) {
    weigh(reading.task.kernel.at, cell.fraction, weight_);
    if constexpr (Slopes) {
      weigh(reading.slopes.at, cell.fraction, slope_);
    }
    const Floats& from = reading.from;
#pragma unroll
    for (int a = 0; a < Rank; ++a) {
      const int first = cell.first[a] - from.first[a];
#pragma unroll
      for (int k = 0; k < Width; ++k) {
        offset_[a][k] = static_cast<int>(static_cast<unsigned>(first + k) * from.stride[a]);
      }
      if (first < 0 || first > from.count[a] - Width) {
        fold(reading.task.domain.axis[a], from, a, first);
      }
    }
  }

  /// Without `Slopes`, puts the value in `sums[0]`. With it, puts the derivative along each axis in
  /// `sums`. `channel` is an offset from `data`.
  __device__ __forceinline__ void sum(const float* data, int channel,
                                      float (&sums)[max_rank]) const {
    sums[0] = sums[1] = sums[2] = 0;
#pragma unroll(Width <= 2 ? Width : 1)
    for (int k = 0; k < (Rank == 3 ? Width : 1); ++k) {
      const int plane = channel + (Rank == 3 ? select(offset_[Rank - 1], k) : 0);
      float value = 0;
      float across = 0;
      float down = 0;
#pragma unroll
      for (int j = 0; j < Width; ++j) {
        float row = 0;
        float row_slope = 0;
#pragma unroll
        for (int i = 0; i < Width; ++i) {
          const float tap = __ldg(data + (plane + offset_[1][j] + offset_[0][i]));
          row += weight_[0][i] * tap;
          row_slope += Slopes ? slope_[0][i] * tap : 0;
        }
        value += weight_[1][j] * row;
        across += Slopes ? weight_[1][j] * row_slope : 0;
        down += Slopes ? slope_[1][j] * row : 0;
      }
      const float deep = Rank == 3 ? select(weight_[Rank - 1], k) : 1;
      sums[0] += deep * (Slopes ? across : value);
      if constexpr (Slopes) {
        sums[1] += deep * down;
        sums[2] += Rank == 3 ? select(slope_[Rank - 1], k) * value : 0;
      }
    }
  }

 private:
  /// Applies the boundary to the taps of axis `a`, which start at the entry `first`.
  __device__ __forceinline__ void fold(const Axis& axis, const Floats& from, int a, int first) {
    if (is_periodic(axis.boundary)) {
#pragma unroll
      for (int k = 0; k < Width; ++k) {
        offset_[a][k] = entry_of(axis, from.first[a] + first + k) * from.stride[a];
      }
      return;
    }
#pragma unroll
    for (int k = 0; k < Width; ++k) {
      const int entry = clamp_to(first + k, 0, from.count[a] - 1);
      offset_[a][k] = entry * from.stride[a];
      if (entry != first + k && from.rim[a] > 0) {
        weight_[a][k] = slope_[a][k] = 0;
      }
    }
  }

  int offset_[Rank][Width];
  float weight_[Rank][Width];
  float slope_[Rank][Width];
};

template <int Rank, int Width, bool Slopes>
__global__ void __launch_bounds__(threads_a_block, Width == 2 ? 4 : 3)
    walk_outputs(const __grid_constant__ Reading reading, const __grid_constant__ Walk walk,
                 Origin origin) {
  const SplineTask<float>& task = reading.task;
  const int item = origin.item();
  Positions ready;
  Walker<Rank> walker(walk, task, origin, item, ready);
  const Array& values = task.writer.array;
  const Array& gradients = reading.gradients.array;
  const float* const first_channel = reading.first_channel(item);
  float* value = static_cast<float*>(values.data) + task.pixel({}, item) + walker.offset_in(values);
  float* slope = static_cast<float*>(gradients.data) + reading.gradients.offset({}, item, 0) +
                 walker.offset_in(gradients);
  unsigned unsettled = 0;
#pragma unroll 1
  for (int l = 0; l < walker.count;
       ++l, value += values.stride[Rank - 1], slope += gradients.stride[Rank - 1]) {
    const Triple<double> p = walker.next(l);
    unsigned flat = 0;
    if (Slopes && reading.gradients.flat_ends) {
#pragma unroll
      for (int a = 0; a < Rank; ++a) {
        flat |= reading.gradients.is_flat(task.domain.axis[a], p[a]) ? 1U << a : 0;
      }
    }
    WalkCell<Rank> cell;
    const Found found = walker.split(p, cell);
    float gradient[max_rank] = {};
    bool is_done = found != Found::far;
    if (found == Found::cell) {
      const Stencil<Rank, Width, Slopes> stencil(reading, cell);
#pragma unroll(Rank* Width == 4 ? 4 : 1)
      for (int c = 0; c < static_cast<int>(task.domain.channels); ++c) {
        float sums[max_rank];
        const float given = Slopes ? __ldg(value + c * values.channel_stride) : 0;
        stencil.sum(first_channel, c * reading.from.channel_stride, sums);
        if constexpr (Slopes) {
#pragma unroll
          for (int a = 0; a < Rank; ++a) {
            gradient[a] += given * sums[a];
          }
        } else {
          value[c * values.channel_stride] = sums[0];
          is_done = is_done && is_finite(sums[0]);
        }
      }
    } else if (!Slopes) {
      for (int c = 0; c < static_cast<int>(task.domain.channels); ++c) {
        value[c * values.channel_stride] = static_cast<float>(task.writer.fill[c]);
      }
    }
    if constexpr (Slopes) {
      is_done = is_done && is_finite(gradient[0] + gradient[1] + gradient[2]);
#pragma unroll
      for (int a = 0; a < Rank; ++a) {
        slope[a * gradients.channel_stride] =
            (flat >> a & 1U) != 0 ? 0 : gradient[a] * reading.scale[a];
      }
    }
    unsettled |= is_done ? 0 : 1U << l;
  }
  for (; unsettled != 0; unsettled &= unsettled - 1) {
    const Triple<Index> at = walker.output(__ffs(static_cast<int>(unsettled)) - 1);
    settle_walked<Slopes>(reading, at[0], at[1], at[2], item);
  }
}

bool reads_image(const Request& request) {
  const Spec& spec = request.spec;
  const Range fill = spec.range_of_fill();
  return request.image().type == ElementType::float32 && !(fill.low < 0 || fill.high > 0) &&
         std::ranges::all_of(spec.fill, [](double value) { return is_finite(value); }) &&
         spec.poles[0].count + spec.poles[1].count + spec.poles[2].count == 0 &&
         !request.overwrites_image;
}

template <bool Slopes>
std::string_view run(const Request& request, const Queue& queue) {
  const Spec& spec = request.spec;
  const bool in_place = reads_image(request);
  const Input input(request, in_place ? Storage::image : Storage::linear, queue);
  const Array& array = input.stored.array;
  Reading reading{spline_task<float>(input.task, spec, queue),
                  {.data = static_cast<const float*>(array.data),
                   .channel_stride = static_cast<int>(array.channel_stride),
                   .is_image = in_place},
                  {},
                  request.gradients};
  reading.task.domain.axis = in_place ? summed_axes(spec) : spec.domain.axis;
  for (int a = 0; a < max_rank; ++a) {
    reading.from.stride[a] = array.size[a] > 1 ? static_cast<int>(array.stride[a]) : 0;
    const Axis& axis = reading.task.domain.axis[a];
    const int rim = reading.from.rim[a] = in_place ? -static_cast<int>(axis.first) : 0;
    reading.from.first[a] = static_cast<int>(axis.first) + rim;
    reading.from.count[a] = static_cast<int>(axis.count) - 2 * rim;
    reading.scale[a] = static_cast<float>(request.gradients.scale[a]);
    reading.slopes[a] = reading.task.kernel[a].derivative();
  }
  Walk walk = plan_walk(request, reading.task, queue);
  // With many channels one output is enough work for a thread, and shorter walks give more threads.
  walk.length = spec.domain.channels > 4 && walk.control.data == nullptr ? 1 : longest_walk;
  const WalkBlock block = walk_block(request, {{32, 8, 1}}, walk.length);
  with_walk_shape(spec, [&](auto rank, auto width) {
    cover(walk_outputs<decltype(rank)::value, decltype(width)::value, Slopes>, request.output.size,
          request.size(),
          {block.outputs, dim3(block.threads[0], block.threads[1], block.threads[2])}, queue,
          reading, walk);
  });
  return input.stored.name();
}

/// Whether offsets fit an int across all the channels of one image.
bool can_read(const Request& request) {
  const Triple<Index> stored = request.spec.domain.stored_size();
  return can_walk(request) && is_modest(request.image()) &&
         (stored[0] + 8) * stored[1] * stored[2] * request.spec.domain.channels < Index{1} << 31;
}

/// Whether the transform is a coordinate map that the column kernels do slowly: a single row of
/// points, or one whose unit is many samples, as that of `grid_sample` is. Float is too coarse for
/// the latter, so they would leave most outputs to the general sampler.
bool is_awkward_map(const Request& request) {
  if (!request.has_field() || request.steps[0].kind != MapStep::Kind::coordinates) {
    return false;
  }
  const MapStep& step = request.steps[0];
  double unit = 0;
  for (int a = 0; a < request.spec.domain.rank; ++a) {
    unit = std::max(unit, std::hypot(step.after.m[a][0], step.after.m[a][1], step.after.m[a][2]));
  }
  // The column kernels' error grows with the unit, and reaches their limit at about 200 samples.
  // Above this one, walks are about as quick.
  constexpr double large_unit = 32;
  return request.output.size[1] == 1 || (unit > large_unit && request.mapping.step_count == 1 &&
                                         step.arrays[0].type == ElementType::float32);
}

Fit fit_values(const Request& request, const Backend& /*backend*/) {
  const Spec& spec = request.spec;
  return fit_if((request.has_learnt_steps() || is_awkward_map(request)) && can_read(request) &&
                request.is_plain_sum() && request.store == nullptr && !request.smoothing &&
                !spec.argmax && !spec.clip);
}

Fit fit_gradients(const Request& request, const Backend& /*backend*/) {
  return fit_if(can_read(request) && request.gradients.array.type == ElementType::float32);
}

}  // namespace

const Path walked_values{"gather, by walks", fit_values, run<false>, Likeness::alike};
const Path walked_gradients{.name = "position gradients, by walks",
                            .fit = fit_gradients,
                            .run = run<true>,
                            .needs = Likeness::alike,
                            .purpose = Purpose::position_gradients};

}  // namespace texwarp::detail::cuda
