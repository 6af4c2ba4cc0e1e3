// The prefilter, in two passes over memory: z, then y and x together. The filter is recursive, but
// a sample's influence falls below rounding error after a fixed distance, the horizon. So each
// thread filters its own stretch of a line in registers, with a margin that covers the horizon.
#include <cuda_fp16.h>

#include "core/arrays.hpp"
#include "cuda/prefilter/stored.hpp"
#include "cuda/runtime/launch.cuh"

namespace texwarp::detail::cuda {
namespace {

template <class T>
__device__ __noinline__ void bridge(T* line, int length) {
  bridge_gaps(line, length, 1);
}

/// `core` outputs, with `Margin` more samples on each side.
template <class T, int Margin>
struct Stretch {
  static constexpr int core = sizeof(T) == sizeof(float) ? 32 : 16;
  static constexpr int length = core + 2 * Margin;
  T at[length];

  /// Fills `offsets` with the memory offset of each sample of the stretch whose core starts at
  /// lattice index `first`. All threads of the block must call it.
  __device__ static void find_offsets(const Axis& axis, Index first, Index stride, Index* offsets) {
    for (int i = static_cast<int>(threadIdx.x); i < length; i += static_cast<int>(blockDim.x)) {
      offsets[i] = max_of<Index>(axis.sample_at(first - Margin + i), 0) * stride;
    }
    __syncthreads();
  }

  __device__ __forceinline__ void read(const Array& from, Index line, const Index* offsets) {
    with_element(from.type, [&](auto element) {
      const auto* data = static_cast<const typename decltype(element)::Type*>(from.data) + line;
#pragma unroll
      for (int i = 0; i < length; ++i) {
        at[i] = convert<T>(data[offsets[i]]);
      }
    });
  }

  /// Sets the entries whose lattice index is outside [0, size) to `fill`. The core starts at
  /// `first`.
  __device__ __forceinline__ void fill_outside(Index first, Index size, T fill) {
    const auto begin = static_cast<int>(clamp_to<Index>(Margin - first, 0, length));
    const auto end = static_cast<int>(clamp_to<Index>(size + Margin - first, 0, length));
#pragma unroll
    for (int i = 0; i < length; ++i) {
      at[i] = i >= begin && i < end ? at[i] : fill;
    }
  }

  __device__ __forceinline__ void filter(const Poles& poles) {
    if (Margin == 0 || poles.count == 0) {
      return;
    }
    T probe = 0;
#pragma unroll
    for (int i = 0; i < length; ++i) {
      probe += at[i] * 0;
    }
    const unsigned gaps = probe == 0 ? 0 : close_gaps();
    if (poles.count == 2) {
      filter_pole(at, length, static_cast<T>(poles.at[1]));
    }
    filter_pole(at, length, static_cast<T>(poles.at[0]));
    if (gaps != 0) {
#pragma unroll
      for (int i = 0; i < core; ++i) {
        at[Margin + i] = (gaps >> i & 1U) != 0 ? not_a_number<T>() : at[Margin + i];
      }
    }
  }

 private:
  /// Replaces non-finite samples (gaps) by nearby finite ones, and returns a bit for each gap in
  /// the core. It works on a copy, so that `at` can stay in registers.
  __device__ __forceinline__ unsigned close_gaps() {
    unsigned gaps = 0;
    T copy[length];
#pragma unroll
    for (int i = 0; i < length; ++i) {
      copy[i] = at[i];
      if (i >= Margin && i < Margin + core && !is_finite(at[i])) {
        gaps |= 1U << (i - Margin);
      }
    }
    bridge(copy, length);
#pragma unroll
    for (int i = 0; i < length; ++i) {
      at[i] = copy[i];
    }
    return gaps;
  }
};

struct Filtering {
  Array from;
  /// Lattice indices are relative to the start of `from`.
  Triple<Axis> axis;
  Triple<Poles> poles;
  FillValues fill;
  /// The channels per image. The kernels number the channels of all images consecutively.
  Index channels;
  Items items;

  [[nodiscard]] __device__ int image_of(Index channel) const {
    return channel < channels ? 0 : static_cast<int>(channel / channels);
  }
  [[nodiscard]] __device__ double fill_of(Index channel) const {
    return fill[channel - image_of(channel) * channels];
  }
  [[nodiscard]] __device__ Index start_of(Index channel) const {
    const int image = items.list != nullptr ? image_of(channel) : 0;
    return items.image_offset(image) + (channel - image * channels) * from.channel_stride;
  }
};

constexpr int z_threads = 128;

/// Consecutive blocks take successive stretches of the same lines, so their overlapping margins are
/// shared in L2.
template <class T, int Margin>
__global__ void __launch_bounds__(z_threads, sizeof(T) == sizeof(float) ? 4 : 2)
    filter_z(const __grid_constant__ Filtering filtering, Array to, Origin origin) {
  using S = Stretch<T, Margin>;
  __shared__ Index offsets[S::length];
  const Axis& axis = filtering.axis[2];
  const Index z = origin[0] + Index{blockIdx.x} * S::core;
  const Index line = origin[1] + blockIdx.y * z_threads + threadIdx.x;
  const Index channel = origin[2] + blockIdx.z;
  S::find_offsets(axis, axis.first + z, filtering.from.stride[2], offsets);
  if (line >= to.stride[2]) {
    return;
  }
  S stretch;
  const Index y = line / to.size[0];
  stretch.read(filtering.from,
               filtering.from.offset({{line - y * to.size[0], y, 0}}) + filtering.start_of(channel),
               offsets);
  if (axis.boundary == Boundary::constant) {
    stretch.fill_outside(axis.first + z, axis.size, static_cast<T>(filtering.fill_of(channel)));
  }
  stretch.filter(filtering.poles[2]);
  T* out = static_cast<T*>(to.data) + (line + z * to.stride[2] + channel * to.channel_stride);
  const auto count = static_cast<int>(min_of<Index>(axis.count - z, S::core));
#pragma unroll
  for (int i = 0; i < S::core; ++i, out += to.stride[2]) {
    if (i < count) {
      *out = stretch.at[Margin + i];
    }
  }
}

/// A patch of one plane of one channel, in shared memory.
template <class T>
struct Patch {
  T* values;
  int pitch;
  int columns;
  int rows;
  Triple<Index> at;
  Index channel;
};

template <class T>
__device__ __forceinline__ void write_array(const Patch<T>& patch, const Array& to) {
  if (const auto x = static_cast<int>(threadIdx.x); x < patch.columns) {
    T* out = static_cast<T*>(to.data) +
             (to.offset(patch.at) + patch.channel * to.channel_stride + x * to.stride[0]);
#pragma unroll 8
    for (int y = 0; y < patch.rows; ++y) {
      out[y * to.stride[1]] = patch.values[y * patch.pitch + x];
    }
  }
}

/// Each store writes four texels, and a warp covers 32 x 4 texels, because a memory sector of a
/// CUDA array spans two rows.
__device__ __forceinline__ void write_surface(const Patch<float>& patch, const Stored& sink,
                                              int image) {
  const auto lane = static_cast<int>(threadIdx.x % 32);
  const int column = static_cast<int>(threadIdx.x) - lane + lane % 8 * 4;
  if (column >= patch.columns) {
    return;
  }
  const TextureTexels& layout = sink.texels.texture;
  const float middle = layout.middle(image);
  const int x = static_cast<int>(patch.at[0]) + column;
  const auto z = static_cast<int>(patch.at[2]);
  const auto store = [&](auto texels, int y) {
    const int byte = x / 4 * static_cast<int>(sizeof texels);
    if (layout.volume) {
      surf3Dwrite(texels, sink.surface, byte, y, layout.layer(z, patch.channel));
    } else {
      surf2DLayeredwrite(texels, sink.surface, byte, y, layout.layer(z, patch.channel));
    }
  };
  for (int row = lane / 8; row < patch.rows; row += 4) {
    const int y = static_cast<int>(patch.at[1]) + row;
    const float* in = patch.values + row * patch.pitch + column;
    const float even = layout.sign(0, y, z);
    const float odd = layout.sign(1, y, z);
    const float4 v{(in[0] - middle) * even, (in[1] - middle) * odd, (in[2] - middle) * even,
                   (in[3] - middle) * odd};
    if (sink.half) {
      const auto bits = [](float value) { return __half_as_ushort(__float2half(value)); };
      store(ushort4{bits(v.x), bits(v.y), bits(v.z), bits(v.w)}, y);
    } else {
      store(v, y);
    }
  }
}

template <class T, int Margin>
constexpr int most_yx_threads = sizeof(T) == sizeof(double) ? 256 : (Margin > 16 ? 352 : 320);

/// First each thread filters one column along y, into shared memory. Then each filters one stretch
/// of a row along x.
template <class T, int Margin>
__global__ void __launch_bounds__((most_yx_threads<T, Margin>), sizeof(T) == sizeof(double) ? 1 : 2)
    filter_yx(const __grid_constant__ Filtering filtering, const __grid_constant__ Stored sink,
              int columns, Origin origin) {
  using S = Stretch<T, Margin>;
  // Odd, so that the rows of a column fall in different banks.
  constexpr int pitch = most_yx_threads<T, Margin> + 1;
  __shared__ T values[S::core * pitch];
  __shared__ Index offsets[S::length];
  const Triple<Axis>& axis = filtering.axis;
  const Index plane = origin[2] + blockIdx.z;
  const Index channel = plane / axis[2].count;
  const Triple<Index> at{{origin[0] + Index{blockIdx.x} * columns, origin[1] + blockIdx.y * S::core,
                          plane - channel * axis[2].count}};
  const auto thread = static_cast<int>(threadIdx.x);
  const auto used = static_cast<int>(min_of<Index>(axis[0].count - at[0], columns));
  const auto stretches = static_cast<int>(divide_up(used, S::core));
  S::find_offsets(axis[1], axis[1].first + at[1], filtering.from.stride[1], offsets);

  S stretch;
  if (thread < stretches * S::core + 2 * Margin) {
    const Index x = axis[0].sample_at(axis[0].first + at[0] - Margin + thread);
    const Index z = axis[2].sample_at(axis[2].first + at[2]);
    const bool filled = x < 0 || z < 0;
    stretch.read(filtering.from,
                 filled ? 0 : filtering.from.offset({{x, 0, z}}) + filtering.start_of(channel),
                 offsets);
    if (filled || axis[1].boundary == Boundary::constant) {
      stretch.fill_outside(axis[1].first + at[1], filled ? 0 : axis[1].size,
                           static_cast<T>(filtering.fill_of(channel)));
    }
    stretch.filter(filtering.poles[1]);
#pragma unroll
    for (int i = 0; i < S::core; ++i) {
      values[i * pitch + thread] = stretch.at[Margin + i];
    }
  }
  __syncthreads();

  if constexpr (Margin > 0) {
    T* line = values + thread % S::core * pitch + thread / S::core * S::core;
    const bool busy = thread < stretches * S::core;
    if (busy) {
#pragma unroll
      for (int i = 0; i < S::length; ++i) {
        stretch.at[i] = line[i];
      }
      stretch.filter(filtering.poles[0]);
    }
    __syncthreads();
    if (busy) {
#pragma unroll
      for (int i = 0; i < S::core; ++i) {
        line[i] = stretch.at[Margin + i];
      }
    }
    __syncthreads();
  }

  const auto rows = static_cast<int>(min_of<Index>(axis[1].count - at[1], S::core));
  const Patch<T> patch{values, pitch, used, rows, at, channel};
  if constexpr (is_same<T, float>) {
    if (sink.surface != 0) {
      write_surface(patch, sink, filtering.image_of(channel));
      return;
    }
  }
  write_array(patch, sink.array);
}

template <class T, int Margin>
void run(Filtering filtering, Index channels, const Stored& sink, const Queue& queue) {
  constexpr int core = Stretch<T, Margin>::core;
  const Scratch::Scope temporary(*queue.scratch);
  // If input and output overlap, run the z pass even without poles, as a copy.
  if (filtering.poles[2].count > 0 || overlap(filtering.from, sink.array)) {
    const Index planes = filtering.axis[2].count;
    const Array between = queue.scratch->take(
        planar_array(element_type_of<T>(),
                     {{filtering.from.size[0], filtering.from.size[1], planes}}, channels));
    cover(filter_z<T, Margin>, {{planes, between.stride[2], channels}}, 1,
          {{{core, z_threads, 1}}, z_threads}, queue, filtering, between);
    filtering.from = between;
    filtering.items = {};
    filtering.axis[2] = {planes, Boundary::clamp, 0, planes};
  }
  const Index stretches = divide_up(filtering.axis[0].count, core);
  const Index blocks = divide_up(stretches, (most_yx_threads<T, Margin> - 2 * Margin) / core);
  const auto columns = static_cast<int>(divide_up(stretches, blocks) * core);
  const auto threads = static_cast<unsigned>(round_up(columns + 2 * Margin, 32));
  cover(filter_yx<T, Margin>,
        {{filtering.axis[0].count, filtering.axis[1].count, filtering.axis[2].count * channels}}, 1,
        {{{columns, core, 1}}, threads}, queue, filtering, sink, columns);
}

/// Returns `run` for the smallest margin that covers the horizon.
template <class T, int Short, int Long>
auto with_margin(int horizon) {
  return horizon == 0 ? run<T, 0> : (horizon <= Short ? run<T, Short> : run<T, Long>);
}

}  // namespace

void prefilter(const Request& request, const Items& items, const Stored& to, const Queue& queue) {
  const Spec& spec = request.spec;
  Filtering filtering{request.image(), {}, spec.poles, to.fill, spec.domain.channels, items};
  for (int a = 0; a < max_rank; ++a) {
    filtering.axis[a] = request.source.axis(a, spec.domain.axis[a]);
  }
  const int horizon = std::ranges::max(spec.poles.at, {}, &Poles::horizon).horizon;
  const auto chosen =
      spec.is_wide() ? with_margin<double, 23, 36>(horizon) : with_margin<float, 12, 20>(horizon);
  chosen(filtering, spec.domain.channels * request.images(), to, queue);
}

}  // namespace texwarp::detail::cuda
