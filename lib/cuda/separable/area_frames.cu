// Area resampling of an interleaved frame that is read in place. Each output is the mean of its
// cell, the rectangle of pixels that it covers.
#include <bit>

#include "cuda/paths.hpp"
#include "cuda/runtime/launch.cuh"
#include "plan/frames.hpp"

namespace texwarp::detail::cuda {
namespace {

constexpr int block_width = 32;
constexpr int block_rows = threads_a_block / block_width;
/// One thread sums a whole cell, so larger cells are left to the separable passes.
constexpr int most_taps = 32;

/// The samples that a cell covers along one axis. All but the first and the last have weight
/// `unit`.
struct alignas(16) Cover {
  int first;
  /// The number of samples after the first.
  int more;
  float first_weight;
  float last_weight;

  __device__ static Cover of(const Pass& pass, float unit, Index output) {
    const double x = pass.position(min_of(output, pass.outputs - 1));
    const auto covered = [&](double sample) { return pass.covered(sample - x); };
    double first = max_of(floor_of(x - pass.spread / 2 + 0.5), 0.0);
    double last =
        min_of(floor_of(x + pass.spread / 2 + 0.5), static_cast<double>(pass.axis.size - 1));
    first += covered(first) == 0 ? 1 : 0;
    last -= covered(last) == 0 ? 1 : 0;
    return {static_cast<int>(first), static_cast<int>(last - first),
            unit * static_cast<float>(covered(first)),
            last > first ? unit * static_cast<float>(covered(last)) : 0};
  }

  [[nodiscard]] __device__ float weight(int i, float unit) const {
    return i == 0 ? first_weight : (i == more ? last_weight : unit);
  }
  [[nodiscard]] __device__ float total(float unit) const {
    return first_weight + unit * static_cast<float>(max(more - 1, 0)) + last_weight;
  }
};

struct AreaTask {
  Array image;
  Array output;
  Pass pass[2];
  /// The weight of a fully covered sample. It is a power of two, so that rounding ties stay exact,
  /// and small enough that a sum stays within the range of its samples.
  float unit[2];
};

template <class E, int Channels>
__global__ void __launch_bounds__(threads_a_block)
    average(const __grid_constant__ AreaTask task, Origin origin) {
  __shared__ Cover covers[2][block_width];
  if (const unsigned a = threadIdx.y; a < 2) {
    const Index first = a == 0 ? origin[0] + Index{blockIdx.x} * block_width
                               : origin[1] + Index{blockIdx.y} * block_rows;
    covers[a][threadIdx.x] = Cover::of(task.pass[a], task.unit[a], first + threadIdx.x);
  }
  __syncthreads();
  Triple<Index> at;
  if (!own_output(origin, task.output.size, at)) {
    return;
  }
  const Cover across = covers[0][threadIdx.x];
  const Cover down = covers[1][threadIdx.y];
  const E* row = static_cast<const E*>(task.image.data) + down.first * task.image.stride[1] +
                 Index{across.first} * Channels;
  float sum[Channels] = {};
#pragma unroll 1
  for (int j = 0; j <= down.more; ++j, row += task.image.stride[1]) {
    // Sum each row separately, because in one long sum the rounding errors of a flat region would
    // add up.
    float line[Channels] = {};
#pragma unroll 1
    for (int four = 0; four <= across.more; four += 4) {
#pragma unroll
      for (int k = 0; k < 4; ++k) {
        const int i = four + k;
#pragma unroll
        for (int c = 0; c < Channels; ++c) {
          if (i <= across.more) {
            line[c] += across.weight(i, task.unit[0]) * convert<float>(row[i * Channels + c]);
          }
        }
      }
    }
#pragma unroll
    for (int c = 0; c < Channels; ++c) {
      sum[c] += down.weight(j, task.unit[1]) * line[c];
    }
  }
  const float total = across.total(task.unit[0]) * down.total(task.unit[1]);
  E* pixel = static_cast<E*>(task.output.data) + at[1] * task.output.stride[1] + at[0] * Channels;
#pragma unroll
  for (int c = 0; c < Channels; ++c) {
    pixel[c] = Finish<float>{}.to<E>(sum[c] / total);
  }
}

Fit fit(const Request& request, const Backend& /*backend*/) {
  const auto suits = [&](int a) {
    const Pass& pass = request.separable->pass[a];
    return request.separable->output_axis[a] == a && pass.taps <= most_taps &&
           pass.meets_image(pass.position(0)) && pass.meets_image(pass.position(pass.outputs - 1));
  };
  const Spec& spec = request.spec;
  return fit_if(spec.area && request.separable && spec.precision != Precision::hardware &&
                spec.domain.outside == Outside::extend && can_read_in_place(request) &&
                request.image().is_interleaved() && request.output.is_interleaved() && suits(0) &&
                suits(1));
}

std::string_view run(const Request& request, const Queue& queue) {
  const Separable& plan = *request.separable;
  AreaTask task{request.image(), request.output, {plan.pass[0], plan.pass[1]}};
  for (int a = 0; a < 2; ++a) {
    task.unit[a] = 1 / static_cast<float>(std::bit_ceil<unsigned>(plan.pass[a].taps));
  }
  with_constant<1, 2, 3, 4>(static_cast<int>(task.image.channels), [&](auto channels) {
    with_element(task.image.type, [&](auto element) {
      using E = typename decltype(element)::Type;
      if constexpr (fits_a_float<E>) {
        cover(average<E, decltype(channels)::value>, task.output.size, 1,
              {{{block_width, block_rows, 1}}}, queue, task);
      }
    });
  });
  return {};
}

}  // namespace

const Path means_of_cells{"in place, means of cells", fit, run};

}  // namespace texwarp::detail::cuda
