// Arg-max over the channels of a volume, on an axis-aligned grid with the linear kernel. A thread
// moves along z with two planes of a few channels in registers, and reads the image in place.
#include <climits>
#include <cmath>

#include "cuda/separable/columns.cuh"

namespace texwarp::detail::cuda {
namespace {

/// The two samples on an axis that an output blends.
struct alignas(16) Span {
  int offset[2];
  float fraction;
  int inside;

  __device__ __forceinline__ static Span of(const ImageSampling& sampling, int a, Index at) {
    const SplineTask<float>& task = sampling.task;
    const auto& m = task.mapping.affine.m[a];
    const double x = m[a] * static_cast<double>(at) + m[3];
    const Cell<float> cell = lattice_cell(x, task.domain.axis[a], task.kernel[a], 2, 0.0);
    const auto offset = [&](int k) {
      return static_cast<int>(sampling.texels.offset(a, cell.first + k));
    };
    return {{offset(0), offset(1)}, cell.fraction, task.domain.inside[a].holds(x) ? 1 : 0};
  }
};

/// The four samples of a plane that a thread blends.
template <class E>
struct Corners {
  int offset[4];
  float weight[4];

  __device__ __forceinline__ Corners(const Span& x, const Span& y) {
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      offset[i] = x.offset[i % 2] + y.offset[i / 2];
      weight[i] = (i % 2 == 1 ? x.fraction : 1 - x.fraction) *  //
                  (i / 2 == 1 ? y.fraction : 1 - y.fraction);
    }
  }

  /// `probe` stays 0 while every result is finite.
  template <int Group>
  __device__ __forceinline__ void blend(const E* image, const int (&channel)[Group], int plane,
                                        float (&value)[Group], float& probe) const {
    const E* corner[4];
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      corner[i] = image + (plane + offset[i]);
      // Hides the sum from the compiler, so that each load's address takes one addition instead of
      // several.
      asm("" : "+l"(corner[i]));
      __builtin_assume(__isGlobal(corner[i]));
    }
#pragma unroll
    for (int c = 0; c < Group; ++c) {
      value[c] = weight[0] * convert<float>(corner[0][channel[c]]);
#pragma unroll
      for (int i = 1; i < 4; ++i) {
        value[c] += weight[i] * convert<float>(corner[i][channel[c]]);
      }
      probe += value[c] * 0;
    }
  }
};

struct alignas(8) Best {
  float value;
  int channel;
};

/// `Group` is the number of channels whose loads are in flight at once.
template <class E, int Group>
__global__ void __launch_bounds__(threads_a_block, 4)
    best_class(const __grid_constant__ ImageSampling sampling, Origin origin) {
  constexpr int lengths[] = {block_width, block_height, column_outputs};
  __shared__ Span spans[max_rank][block_width];
  __shared__ Best best[column_outputs][threads_a_block];
  const Writer& writer = sampling.task.writer;
  const Array& image = sampling.texels.image;
  const Triple<Index> corner = block_corner(origin);
#pragma unroll
  for (int a = 0; a < max_rank; ++a) {
    if (threadIdx.y == a && threadIdx.x < lengths[a]) {
      spans[a][threadIdx.x] =
          Span::of(sampling, a, min_of(corner[a] + threadIdx.x, writer.array.size[a] - 1));
    }
  }
  // A bit for each output of a column.
  __shared__ unsigned inside_on_z;
  if (threadIdx.y == 2) {
    const unsigned bits =
        __ballot_sync(~0U, threadIdx.x < column_outputs && spans[2][threadIdx.x].inside != 0);
    if (threadIdx.x == 0) {
      inside_on_z = bits;
    }
  }
  __syncthreads();
  const Column own(origin, writer.array.size);
  if (!own.is_within(writer.array.size)) {
    return;
  }
  unsigned thread = threadIdx.y * block_width + threadIdx.x;
  asm("" : "+r"(thread));
  const int outputs = own.outputs;
  const Corners<E> corners(spans[0][threadIdx.x], spans[1][threadIdx.y]);
  const auto channels = static_cast<int>(image.channels);
  float probe = 0;
  for (int i = 0; i < outputs; ++i) {
    best[i][thread] = {-HUGE_VALF, 0};
  }
  for (int first = 0; first < channels; first += Group) {
    const E* data = static_cast<const E*>(image.data) +
                    sampling.task.items.image_offset(origin.item()) + first * image.channel_stride;
    int channel[Group];
#pragma unroll
    for (int c = 0; c < Group; ++c) {
      // The last group is padded with repeats of the last channel, which cannot win against the
      // original.
      channel[c] = min(c, channels - 1 - first) * static_cast<int>(image.channel_stride);
      // `threadIdx.z` is 0. Adding it keeps the offset out of the uniform registers, which would
      // cost one more addition per load.
      channel[c] += static_cast<int>(threadIdx.z);
      asm("" : "+r"(channel[c]));
    }
    float low[Group];
    float high[Group] = {};
    int held[2] = {INT_MIN, INT_MIN};
#pragma unroll 1
    for (int i = 0; i < outputs; ++i) {
      const Span z = spans[2][i];
      if (z.offset[0] != held[0] || z.offset[1] != held[1]) {
        if (z.offset[0] != held[1]) {
          corners.blend(data, channel, z.offset[0], high, probe);
        }
        __builtin_memcpy(low, high, sizeof low);
        corners.blend(data, channel, z.offset[1], high, probe);
        held[0] = z.offset[0];
        held[1] = z.offset[1];
      }
      Best so_far = best[i][thread];
#pragma unroll
      for (int c = 0; c < Group; ++c) {
        const float value = (1 - z.fraction) * low[c] + z.fraction * high[c];
        so_far = value > so_far.value ? Best{value, first + c} : so_far;
      }
      best[i][thread] = so_far;
    }
  }

  const bool held = spans[0][threadIdx.x].inside != 0 && spans[1][threadIdx.y].inside != 0;
  const unsigned inside = held ? inside_on_z & ((1U << outputs) - 1) : 0;
  own.write_winners(sampling.task, origin.item(), inside,
                    [&](int i) { return best[i][thread].channel; });
  own.settle_rest(sampling, origin.item(), inside, probe);
}

Fit fit(const Request& request, const Backend& /*backend*/) {
  const Spec& spec = request.spec;
  const Array& image = request.image();
  bool can = spec.argmax && request.separable && can_sample_in_place(request) &&
             std::abs(image.channel_stride) < INT_MAX / 8 && image.channels < INT_MAX - 8 &&
             (image.type == ElementType::float32 || image.type == ElementType::float16);
  Index reach = 0;
  for (int a = 0; a < max_rank; ++a) {
    can = can && spec.kernel[a] == Kernel::linear() &&
          spec.domain.axis[a].boundary != Boundary::constant;
    reach += std::abs(image.stride[a]) * (image.size[a] - 1);
  }
  return can && reach < INT_MAX ? fit_columns(*request.separable) : Fit::cannot;
}

std::string_view run(const Request& request, const Queue& queue) {
  ImageSampling sampling = sampling_in_place(request, queue);
  request.separable->align(sampling.task);
  const Array& image = request.image();
  const bool fives = round_up(image.channels, 5) <= round_up(image.channels, 4);
  const auto of_floats = fives ? best_class<float, 5> : best_class<float, 4>;
  const auto of_halves = fives ? best_class<Half, 5> : best_class<Half, 4>;
  launch_columns(image.type == ElementType::float32 ? of_floats : of_halves, sampling,
                 request.size(), 0, queue);
  return {};
}

}  // namespace

const Path class_scores{"separable, marching, in place", fit, run, Likeness::alike,
                        Suits::some_numbers};

}  // namespace texwarp::detail::cuda
