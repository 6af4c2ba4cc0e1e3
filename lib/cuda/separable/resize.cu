// Resizes frames in place, without a low-pass filter. A thread walks down a column of outputs, and
// reuses its sums along x while the input rows stay the same. Such jobs are short, so the kernel is
// kept small and takes few arguments: it has no outside rule, and the items of a batch must be
// evenly spaced in memory.
#include "cuda/columns/edges.cuh"
#include "cuda/grid/byte_taps.cuh"
#include "cuda/paths.hpp"
#include "cuda/positions/walks.cuh"
#include "cuda/runtime/quick_store.cuh"

namespace texwarp::detail::cuda {
namespace {

constexpr int block_width = 64;
constexpr int block_rows = threads_a_block / block_width;

template <int Width>
struct ResizedAxis {
  Edges edges;
  /// The first position and the step, scaled by `fixed_one`. `rest` holds 32 more fraction bits of
  /// the step.
  long long start;
  long long step;
  unsigned rest;
  /// A bit for each tap that is not padding.
  unsigned taps;
  float power[max_degree<float> + 1][Width];
  bool is_sinc;

  ResizedAxis(const Spec& spec, int a, const Pass& pass) : edges(spec.domain, a, 0, 0, 0) {
    const double scaled = pass.scale * fixed_one;
    start = std::llround((pass.offset + tie_tolerance) * fixed_one);
    step = static_cast<long long>(std::floor(scaled));
    rest = static_cast<unsigned>(std::min((scaled - std::floor(scaled)) * 0x1p32, 0x1p32 - 1));
    const AxisKernel<float> kernel = polynomials_of<float>(spec.kernel[a], Width);
    taps = (1U << kernel.end) - (1U << kernel.begin);
    is_sinc = kernel.degree >= Width;
    for (int d = 0; d <= max_degree<float>; ++d) {
      std::copy_n(kernel.power[d], Width, power[d]);
    }
  }
};

/// The taps of one output along one axis.
template <int Width>
struct Taps {
  int first;
  float fraction;
  float weight[Width] = {};

  __device__ __forceinline__ Taps(const ResizedAxis<Width>& axis, unsigned output) {
    split(axis.start + axis.step * output + __umulhi(axis.rest, output), first, fraction);
    first -= lead_of(Width);
    if (Width > 2 && axis.is_sinc) {
      horner<max_degree<float>, Width>(axis);
    }
    horner<Width - 1, 0>(axis);
  }

  /// If the sum is not finite, it is computed again without the taps that have no weight, so that
  /// they do not spread a NaN.
  template <bool MayBeNan, class Value>
  __device__ __forceinline__ float sum(const ResizedAxis<Width>& axis, const Value& value) const {
    float total = weight[0] * value(0);
#pragma unroll
    for (int k = 1; k < Width; ++k) {
      total += weight[k] * value(k);
    }
    if (MayBeNan && !is_finite(total)) {
      total = 0;
#pragma unroll
      for (int k = 0; k < Width; ++k) {
        const bool counts = weight[k] != 0 || (fraction != 0 && (axis.taps >> k & 1U) != 0);
        total += counts ? (weight[k] != 0 ? weight[k] : 1e-30F) * value(k) : 0;
      }
    }
    return total;
  }

 private:
  template <int Highest, int Lowest>
  __device__ __forceinline__ void horner(const ResizedAxis<Width>& axis) {
#pragma unroll
    for (int d = Highest; d >= Lowest; --d) {
#pragma unroll
      for (int k = 0; k < Width; ++k) {
        weight[k] = weight[k] * fraction + axis.power[d][k];
      }
    }
  }
};

template <int Width>
struct Resize {
  Array image;
  Array output;
  QuickStore store;
  /// Elements from one item to the next.
  Index image_pitch;
  Index output_pitch;
  ResizedAxis<Width> axis[2];
  int length;
};

/// A thread computes `Channels` interleaved channels. Other channels are treated as separate
/// planes.
template <class E, int Channels, int Width>
__global__ void __launch_bounds__(threads_a_block)
    resize(const __grid_constant__ Resize<Width> task, Origin origin) {
  constexpr bool may_be_nan = !Element<E>::is_integer;
  const Array& image = task.image;
  const Array& output = task.output;
  const auto x = static_cast<int>(origin[0] + blockIdx.x * block_width + threadIdx.x);
  auto y = static_cast<int>(origin[1] + (blockIdx.y * block_rows + threadIdx.y) * task.length);
  const Index plane = origin[2] + origin.block_z();
  const int end = min(y + task.length, static_cast<int>(output.size[1]));
  if (x >= output.size[0] || y >= end || plane * Channels >= output.channels) {
    return;
  }
  const E* data = static_cast<const E*>(image.data) + origin.item() * task.image_pitch +
                  plane * image.channel_stride;
  Index pixel = origin.item() * task.output_pitch + plane * output.channel_stride +
                x * output.stride[0] + y * output.stride[1];
  const auto sample_of = [&](int a, int lattice) {
    const Edges& edges = task.axis[a].edges;
    return static_cast<unsigned>(lattice) < static_cast<unsigned>(edges.size)
               ? lattice
               : edges.sample_at(edges.nearby(lattice));
  };
  const Taps<Width> across(task.axis[0], x);
  int offset[Width];
#pragma unroll
  for (int i = 0; i < Width; ++i) {
    offset[i] = sample_of(0, across.first + i) * static_cast<int>(image.stride[0]);
  }
  const bool in_words =
      is_same<E, unsigned char> && image.stride[0] == Channels &&
      across.first * Channels >= bytes_before_taps &&
      (across.first + Width) * Channels + bytes_after_taps <= task.axis[0].edges.size * Channels;

  float sums[Width][Channels];
  // Computes `sums[j]` for each j from `first` on, where `sums[0]` belongs to lattice row `top`.
  const auto sum_rows = [&](int top, int first) {
    const E* rows[Width];
#pragma unroll
    for (int j = first; j < Width; ++j) {
      rows[j] = data + sample_of(1, top + j) * image.stride[1];
    }
    if (in_words) {
#pragma unroll
      for (int j = first; j < Width; ++j) {
        const ByteTaps<Channels, Width> taps(rows[j] + offset[0]);
#pragma unroll
        for (int c = 0; c < Channels; ++c) {
          sums[j][c] = taps.sum(across.weight, c) * byte_sum_scale;
        }
      }
      return;
    }
#pragma unroll
    for (int j = first; j < Width; ++j) {
#pragma unroll
      for (int c = 0; c < Channels; ++c) {
        sums[j][c] = across.template sum<may_be_nan>(
            task.axis[0], [&](int i) { return load_as_float(rows[j] + offset[i] + c); });
      }
    }
  };
#pragma unroll 1
  for (int top = -(1 << 30); y < end; ++y, pixel += output.stride[1]) {
    const Taps<Width> down(task.axis[1], y);
    if (down.first == top + 1) {
#pragma unroll
      for (int i = 0; i < (Width - 1) * Channels; ++i) {
        sums[i / Channels][i % Channels] = sums[i / Channels + 1][i % Channels];
      }
      sum_rows(down.first, Width - 1);
    } else if (down.first != top) {
      sum_rows(down.first, 0);
    }
    top = down.first;
    float value[Channels];
#pragma unroll
    for (int c = 0; c < Channels; ++c) {
      value[c] = down.template sum<may_be_nan>(task.axis[1], [&](int j) { return sums[j][c]; });
    }
    task.store.plainly(output, pixel, value);
  }
}

/// The largest kernel width that `resize` is compiled for with this type; 0 if the type is not
/// supported.
int widest_for(ElementType type) {
  return type == ElementType::uint8
             ? 8
             : (type == ElementType::int16 || type == ElementType::float32 ? 4 : 0);
}

QuickStore store_of(const Request& request) {
  return QuickStore(
      {.array = request.output, .rounding = request.spec.rounding, .clip = request.spec.clip});
}

/// The elements from each item's array to the next one's, if that is the same for all.
std::optional<Index> pitch_of(const Request& request, Array Item::* array) {
  const auto address = [&](Index i) {
    return static_cast<Index>(reinterpret_cast<std::uintptr_t>((request.items[i].*array).data));
  };
  if (request.items.empty()) {
    return 0;
  }
  const Index bytes = address(1) - address(0);
  for (Index i = 2; i < request.size(); ++i) {
    if (address(i) - address(i - 1) != bytes) {
      return std::nullopt;
    }
  }
  return bytes / static_cast<Index>(size_of((request.items[0].*array).type));
}

Fit fit(const Request& request, const Backend& /*backend*/) {
  const Spec& spec = request.spec;
  const Domain& domain = spec.domain;
  if (!request.separable || !request.is_plain_sum() || domain.rank != 2 ||
      request.store != nullptr || !request.one_transform || request.overwrites_image ||
      spec.is_wide() || spec.argmax || spec.poles[0].count + spec.poles[1].count > 0 ||
      spec.width > widest_for(spec.image_type) || !store_of(request).is_plain()) {
    return Fit::cannot;
  }
  const auto suits = [&](int a) {
    constexpr double farthest = 0x1p22;
    const Pass& pass = request.separable->pass[a];
    const auto holds = [&](double x) {
      return std::abs(x) < farthest && domain.inside[a].holds(x);
    };
    return request.separable->output_axis[a] == a && spec.kernel[a].taps() % 2 == 0 &&
           domain.axis[a].boundary != Boundary::constant && holds(pass.position(0)) &&
           holds(pass.position(pass.outputs - 1)) &&
           std::max({std::abs(pass.scale), static_cast<double>(pass.outputs),
                     static_cast<double>(pass.axis.size)}) < farthest;
  };
  const Array& image = request.image();
  // With more than 4 interleaved channels, a thread reads one channel of a pixel and wastes most of
  // each memory sector.
  const bool has_many_together =
      image.channels > 4 && std::abs(image.channel_stride) < std::abs(image.stride[0]);
  return fit_if(suits(0) && suits(1) && domain.inside[2].holds(request.separable->pass[2].offset) &&
                    std::abs(image.stride[0]) * image.size[0] < 1 << 30 &&
                    pitch_of(request, &Item::image) && pitch_of(request, &Item::output),
                !has_many_together);
}

template <class E, int Channels, int Width>
void run_kernel(const Request& request, const Queue& queue) {
  const Separable& plan = *request.separable;
  const Triple<Index> size{
      {request.output.size[0], request.output.size[1], request.output.channels / Channels}};
  const Index share = size[0] * size[1] * size[2] * request.size() /
                      (Index{2048} * gpu_of(queue).properties.multiProcessorCount);
  // When shrinking, the outputs of a column share only their setup, so long columns gain little.
  const auto length =
      static_cast<int>(std::clamp<Index>(share, 1, std::abs(plan.pass[1].scale) > 1 ? 2 : 16));
  cover(resize<E, Channels, Width>, size, request.size(),
        {{{block_width, block_rows * length, 1}}, dim3(block_width, block_rows)}, queue,
        Resize<Width>{request.image(),
                      request.output,
                      store_of(request),
                      pitch_of(request, &Item::image).value(),
                      pitch_of(request, &Item::output).value(),
                      {{request.spec, 0, plan.pass[0]}, {request.spec, 1, plan.pass[1]}},
                      length});
}

std::string_view run(const Request& request, const Queue& queue) {
  if (queue.is_rehearsal()) {
    return {};
  }
  const Array& image = request.image();
  const auto together =
      static_cast<int>(image.channel_stride == 1 && image.channels <= 4 ? image.channels : 1);
  with_element(image.type, [&](auto element) {
    with_constant<2, 4, 6, 8>(request.spec.width, [&](auto width) {
      with_constant<1, 2, 3, 4>(together, [&](auto channels) {
        using E = typename decltype(element)::Type;
        constexpr int taps = decltype(width)::value;
        if constexpr (is_same<E, unsigned char> ||
                      ((is_same<E, float> || is_same<E, short>) && taps <= 4)) {
          run_kernel<E, decltype(channels)::value, taps>(request, queue);
        }
      });
    });
  });
  return {};
}

}  // namespace

const Path resized_frames{"in place, resized", fit, run, Likeness::alike, Suits::some_numbers};

}  // namespace texwarp::detail::cuda
