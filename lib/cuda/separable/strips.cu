// Shrinks an image with a low-pass filter, reading it in place. A warp computes a strip of one
// output row. It first sums down the columns into shared memory, with 16-byte loads, and then sums
// along the strip. The warps of a block take neighbouring rows, so the L1 cache holds the input
// that they share. A volume is first summed along z, in a separate launch.
#include "cuda/runtime/quick_store.cuh"
#include "cuda/sampler.cuh"
#include "cuda/separable/row_sums.cuh"
#include "plan/batch.hpp"

namespace texwarp::detail::cuda {
namespace {

/// The most elements of the input that a strip reads in a row.
constexpr int strip_elements = 1024;
/// The elements of a row that one warp sums along z.
constexpr int slice_elements = 512;

struct Stage {
  Array from;
  /// The elements from one item's data to the next, or 0 to read the task's own images.
  Index from_pitch;
  Triple<RunTable> tables;
  bool own_tables;
  /// The number of interleaved channels. Other channels are treated as separate planes.
  int together;
  bool in_words;

  template <class E>
  [[nodiscard]] __device__ __forceinline__ Rows<E> rows(const Task& task, int item, Index first,
                                                        int a, Index output) const {
    const RunTable table = tables[a].of_item(own_tables ? item : 0);
    first += from_pitch != 0 ? item * from_pitch : task.items.image_offset(item);
    return {static_cast<const E*>(from.data) + first,
            from.stride[a],
            task.domain.axis[a],
            table.runs[output],
            table.weights + output,
            table.outputs};
  }
};

/// The pass along z. `to` is laid out like the image, with rows padded to whole words. The warps of
/// a block compute neighbouring slices of it.
template <class E>
__global__ void __launch_bounds__(threads_a_block, 4)
    sum_slices(const __grid_constant__ ImageSampling sampling, const __grid_constant__ Stage stage,
               const __grid_constant__ Array to, Index to_pitch, Origin origin) {
  const Index z = origin[1] + blockIdx.y * warps_a_block + threadIdx.y;
  const auto line = static_cast<unsigned>(origin[2] + origin.block_z());
  const auto y = static_cast<int>(line % static_cast<unsigned>(to.size[1]));
  const auto channel = static_cast<int>(line / static_cast<unsigned>(to.size[1]));
  const auto start = static_cast<int>(origin[0] + blockIdx.x * slice_elements);
  const int end = min(start + slice_elements, static_cast<int>(to.size[0]) * stage.together);
  if (z >= to.size[2] || channel * stage.together >= to.channels) {
    return;
  }
  const Rows<E> rows =
      stage.rows<E>(sampling.task, origin.item(),
                    y * stage.from.stride[1] + channel * stage.from.channel_stride, 2, z);
  float* sums = static_cast<float*>(to.data) + origin.item() * to_pitch + z * to.stride[2] +
                y * to.stride[1] + channel * to.channel_stride;
  rows.sum_span(start, end, stage.in_words, sums);
  const float on_fill = rows.weight_on_fill();
  __syncwarp();
  for (int i = start + static_cast<int>(threadIdx.x); on_fill != 0 && i < end; i += warp_lanes) {
    sums[i] += on_fill * static_cast<float>(sampling.texels.fill[channel + i % stage.together]);
  }
}

template <int Channels>
__device__ __forceinline__ void sum_along(const float* first, const float* weight, int stride,
                                          int taps, float (&sum)[4]) {
#pragma unroll 4
  for (int k = 0; k < taps; ++k) {
    const float w = __ldg(weight + k * stride);
#pragma unroll
    for (int c = 0; c < Channels; ++c) {
      sum[c] += w * first[k * Channels + c];
    }
  }
}

/// Recomputes one channel of an output whose rows include the fill value, or whose sum was not
/// finite. It skips weights of 0, which must not spread a NaN.
__device__ __forceinline__ float sum_with_care(const float* first, int apart, const float* weight,
                                               int stride, int taps, float filled) {
  float sum = 0;
#pragma unroll 1
  for (int k = 0; k < taps; ++k) {
    const float w = weight[k * stride];
    sum += w != 0 ? w * (first[k * apart] + filled) : 0;
  }
  return sum;
}

/// Writes the vertical sums of the lattice columns [low, high) to `strip`, which is indexed by
/// element of the input row.
template <class E>
__device__ __forceinline__ void sum_down(const Stage& stage, const Axis& axis, const Rows<E>& rows,
                                         int low, int high, float* strip, const auto& fill_column) {
  const auto lane = static_cast<int>(threadIdx.x);
  const auto size = static_cast<int>(axis.size);
  const int begin = clamp_to(low, 0, size) * stage.together;
  const int end = clamp_to(high, 0, size) * stage.together;
  rows.sum_span(begin, end, stage.in_words, strip);
  __syncwarp();
  const int before = max(min(high, 0) - low, 0);
  const int after = max(high - max(low, size), 0);
#pragma unroll 1
  for (int i = lane; i < (before + after) * stage.together; i += warp_lanes) {
    const int channel = i % stage.together;
    const int past = i / stage.together;
    const int lattice = past < before ? low + past : high - 1 - (past - before);
    const int from = sample_at(axis, lattice) * stage.together + channel;
    float* to = strip + (lattice * stage.together + channel);
    if (from < 0) {
      *to = fill_column(channel);
    } else if (from >= begin && from < end) {
      *to = strip[from];
    } else {
      rows.template sum_columns<1>(from, from + 1, to);
    }
  }
  __syncwarp();
}

template <class E>
__global__ void __launch_bounds__(threads_a_block, 4)
    sum_strips(const __grid_constant__ ImageSampling sampling, const __grid_constant__ Stage stage,
               QuickStore store, int strip_outputs, Origin origin) {
  __shared__ alignas(word_bytes) float strips[warps_a_block][strip_elements];
  const Task& task = sampling.task;
  const Array& to = task.writer.array;
  const int item = origin.item();
  const Index y = origin[1] + blockIdx.y * warps_a_block + threadIdx.y;
  const auto plane = static_cast<unsigned>(origin[2] + origin.block_z());
  const auto z = static_cast<int>(plane % static_cast<unsigned>(to.size[2]));
  const auto channel = static_cast<int>(plane / static_cast<unsigned>(to.size[2]));
  if (y >= to.size[1] || channel * stage.together >= to.channels) {
    return;
  }
  const int own = stage.own_tables ? item : 0;
  const RunTable across = stage.tables[0].of_item(own);
  const auto first_x = static_cast<int>(origin[0] + blockIdx.x * strip_outputs);
  const int last_x = min(first_x + strip_outputs, static_cast<int>(to.size[0])) - 1;
  const int ends[] = {across.runs[first_x].first, across.runs[last_x].first};
  const int low = min(ends[0], ends[1]);
  const int high = max(ends[0], ends[1]) + across.taps;

  const Rows<E> rows = stage.rows<E>(
      task, item, z * stage.from.stride[2] + channel * stage.from.channel_stride, 1, y);
  const float on_fill = rows.weight_on_fill();
  const auto fill = [&](int c) { return static_cast<float>(sampling.texels.fill[channel + c]); };
  // Offset the pointer by whole words, so that a word of the input stays aligned in the strip.
  float* strip = strips[threadIdx.y] - (low * stage.together & -Rows<E>::word_elements);
  sum_down(stage, task.domain.axis[0], rows, low, high, strip, [&](int c) {
    float total = -on_fill;
    for (int k = 0; k < rows.run.count; ++k) {
      total += rows.weights[k * rows.weight_stride];
    }
    return total * fill(c);
  });

  const bool row_inside = rows.run.count > 0 &&
                          (task.domain.rank == 2 || stage.tables[2].of_item(own).runs[z].count > 0);
  const Index row = task.pixel({{0, y, z}}, item) + channel * to.channel_stride;
  bool strays = false;
  for (int x = first_x + static_cast<int>(threadIdx.x); x <= last_x; x += warp_lanes) {
    const TapRun run = across.runs[x];
    if (!row_inside || run.count == 0) {
      strays = true;
      continue;
    }
    float sum[4] = {};
    const float* first = strip + run.first * stage.together;
    if (stage.together == 1) {
      sum_along<1>(first, across.weights + x, across.outputs, run.count, sum);
    } else if (stage.together == 2) {
      sum_along<2>(first, across.weights + x, across.outputs, run.count, sum);
    } else if (stage.together == 3) {
      sum_along<3>(first, across.weights + x, across.outputs, run.count, sum);
    } else {
      sum_along<4>(first, across.weights + x, across.outputs, run.count, sum);
    }
    const bool plain = on_fill == 0 && is_finite(sum[0] + sum[1] + sum[2] + sum[3]);
    if (plain && stage.together == 1) {
      store(task.writer, row + x * to.stride[0], sum[0], task.items.image_of(item));
      continue;
    }
#pragma unroll 1
    for (int c = 0; c < stage.together; ++c) {
      float value = select(sum, c);
      if (!plain) {
        const float filled = on_fill != 0 ? on_fill * fill(c) : 0;
        value = sum_with_care(first + c, stage.together, across.weights + x, across.outputs,
                              run.count, filled);
      }
      store(task.writer, row + x * to.stride[0] + c * to.channel_stride, value,
            task.items.image_of(item));
    }
  }
  for (int x = first_x + static_cast<int>(threadIdx.x); strays && channel == 0 && x <= last_x;
       x += warp_lanes) {
    if (!row_inside || across.runs[x].count == 0) {
      settle_outside(sampling, {{x, y, z}}, item);
    }
  }
}

/// The number of interleaved channels (1 if planar), or 0 if this path cannot read the image's
/// layout.
int channels_together(const Array& image) {
  if (image.stride[0] == 1) {
    return 1;
  }
  return image.stride[0] == image.channels && image.channel_stride == 1 && image.channels <= 4
             ? static_cast<int>(image.channels)
             : 0;
}

/// The outputs per strip: at most as many as have their input columns fit in shared memory, and
/// chosen so that the strips of a row are about equally long. 0 if none fit.
int outputs_a_strip(const Spec& spec, std::span<const Separable> plans, int together) {
  double step = 0;
  int taps = 0;
  for (const Separable& plan : plans) {
    step = std::max(step, std::abs(plan.pass[0].scale));
    taps = std::max(taps, plan.pass[0].taps);
  }
  const int columns = (strip_elements - 2 * word_bytes) / together - taps -
                      2 * Response::reach_of(spec.poles[0]) - 1;
  const auto most = static_cast<int>(std::clamp(columns / step, 0.0, double{strip_elements}));
  const int lanes = most < warp_lanes ? 1 : warp_lanes;
  const Index outputs = plans[0].pass[0].outputs;
  return most == 0 ? 0
                   : static_cast<int>(round_up(
                         divide_up(outputs, divide_up(outputs, most / lanes * lanes)), lanes));
}

/// Whether the weights can be applied directly to the samples, with the fill value added to the sum
/// afterwards.
bool sums_samples(const Spec& spec) {
  const auto is_raw = [](const Kernel& kernel) {
    return kernel.family() == Kernel::Family::sinc && kernel.normalisation() == Normalisation::none;
  };
  // The prefilter can be merged into the weights only for small integer types, because non-finite
  // samples need the real prefilter. So does `Outside::nearest`.
  const auto folds = [&](const Poles& poles) {
    return poles.count == 0 ||
           (size_of(spec.image_type) <= 2 && spec.image_type != ElementType::float16 &&
            spec.domain.outside != Outside::nearest && poles.horizon <= Response::longest);
  };
  return !spec.is_wide() && !spec.argmax && spec.precision != Precision::hardware &&
         spec.image_type != ElementType::int8 && std::ranges::all_of(spec.poles.at, folds) &&
         std::ranges::none_of(spec.kernel, is_raw) &&
         std::ranges::all_of(spec.fill, [](double fill) { return std::abs(fill) < 1e30; });
}

Fit fit(const Request& request, const Backend& /*backend*/) {
  const Spec& spec = request.spec;
  const int rank = spec.domain.rank;
  const Array& image = request.image();
  const int together = channels_together(image);
  if (!request.must_be_separable() || request.store != nullptr || request.overwrites_image ||
      rank == 1 || together == 0 || !sums_samples(spec) ||
      std::max(image.size[1], request.output.size[2]) * image.channels > 1 << 30) {
    return Fit::cannot;
  }
  const std::vector<Separable> plans = aligned_plans(request);
  const auto is_near = [&](const Separable& plan) {
    constexpr double farthest = 0x1p26;
    return std::ranges::is_sorted(plan.output_axis.at) &&
           (rank == 3 ||
            (plan.pass[2].outputs == 1 && spec.domain.inside[2].holds(plan.pass[2].offset))) &&
           std::ranges::all_of(plan.pass.at, [](const Pass& pass) {
             return std::abs(pass.offset) +
                        static_cast<double>(pass.outputs) * (std::abs(pass.scale) + 1) +
                        static_cast<double>(pass.axis.size) <
                    farthest;
           });
  };
  // The pass along z processes whole slices, which is wasteful if little of each is used.
  const auto is_dense = [&](const Separable& plan) {
    return rank == 2 ||
           (4 * plan.pass[0].count * plan.pass[1].count >= image.size[0] * image.size[1] &&
            plan.pass[2].outputs <= 2 * image.size[2]);
  };
  return fit_if(!plans.empty() && std::ranges::all_of(plans, is_near) &&
                    outputs_a_strip(request.spec, plans, together) > 0,
                std::ranges::all_of(plans, is_dense));
}

bool lies_in_words(const Request& request, const Array& image, int together) {
  const auto bytes = static_cast<Index>(size_of(image.type));
  Index bits = image.size[0] * together * bytes | image.stride[1] * bytes |
               (image.size[2] > 1 ? image.stride[2] * bytes : 0) |
               (image.channels > together ? image.channel_stride * bytes : 0);
  for (Index i = 0; i < request.images(); ++i) {
    bits |= reinterpret_cast<std::intptr_t>(request.item(i).image.data);
  }
  return bits % word_bytes == 0;
}

/// Calls `visit` with a value of the element type.
template <class Visit>
void with_summed_type(ElementType type, const Visit& visit) {
  with_element(type, [&](auto element) {
    using E = typename decltype(element)::Type;
    if constexpr (fits_a_float<E> && !is_same<E, signed char>) {
      visit(E{});
    }
  });
}

/// Runs the pass along z, and returns the stage that reads its result.
Stage run_slices(const ImageSampling& sampling, Stage stage, Index items, const Queue& queue) {
  const Array& image = stage.from;
  const Index planes = image.channels / stage.together;
  const Index row = image.size[0] * stage.together;
  const Triple<Index> size{
      {round_up(row, word_bytes), image.size[1], sampling.task.writer.array.size[2]}};
  Array sums = queue.scratch->take(planar_array(ElementType::float32, size, planes * items));
  const Index pitch = size[0] * size[1] * size[2] * planes;
  sums.size[0] = image.size[0];
  sums.channels = image.channels;
  with_summed_type(image.type, [&]<class E>(E) {
    cover(sum_slices<E>, {{row, size[2], size[1] * planes}}, items,
          {{{slice_elements, warps_a_block, 1}}, dim3(warp_lanes, warps_a_block)}, queue, sampling,
          stage, sums, pitch);
  });
  stage.from = sums;
  stage.from_pitch = pitch;
  stage.in_words = row % (word_bytes / sizeof(float)) == 0;
  return stage;
}

std::string_view run(const Request& request, const Queue& queue) {
  const std::vector<Separable> plans = aligned_plans(request);
  const ImageSampling sampling = sampling_in_place(request, queue);
  const int together = channels_together(request.image());
  Stage stage{.from = request.image(),
              .tables = make_run_tables(request.spec, plans, queue),
              .own_tables = plans.size() > 1,
              .together = together,
              .in_words = lies_in_words(request, request.image(), together)};
  if (request.spec.domain.rank == 3) {
    stage = run_slices(sampling, stage, request.size(), queue);
  }
  const Array& to = request.output;
  const int outputs = outputs_a_strip(request.spec, plans, together);
  with_summed_type(stage.from.type, [&]<class E>(E) {
    cover(sum_strips<E>, {{to.size[0], to.size[1], to.size[2] * to.channels / together}},
          request.size(), {{{outputs, warps_a_block, 1}}, dim3(warp_lanes, warps_a_block)}, queue,
          sampling, stage, QuickStore(sampling.task.writer), outputs);
  });
  return {};
}

}  // namespace

const Path strips{"separable, in strips, in place", fit, run, Likeness::alike, Suits::some_numbers};

}  // namespace texwarp::detail::cuda
