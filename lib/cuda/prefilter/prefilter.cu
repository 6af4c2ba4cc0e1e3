// The prefilter in two passes over memory: z, then y and x together. Each thread filters a window
// of a line in registers.
#include <cuda_fp16.h>

#include "core/arrays.hpp"
#include "cuda/runtime/launch.cuh"

namespace texwarp::detail::cuda {
namespace {

template <class T>
__device__ __noinline__ void bridge(T* line, int length) {
  bridge_gaps(line, length, 1);
}

/// `core` outputs, with `Margin` more samples on each side.
template <class T, int Margin>
struct Window {
  static constexpr int core = sizeof(T) == sizeof(float) ? 32 : 16;
  static constexpr int length = core + 2 * Margin;
  T at[length];

  /// Fills `offsets` with those of the lattice entries that the window from `first` holds.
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

  /// Keeps the entries of the window from `first` that are in [0, size), and fills the rest.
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
  /// Returns a bit for each gap in the core. The copy keeps `at` in registers.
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
  /// Counted from the start of `from`.
  Triple<Axis> axis;
  Triple<Poles> poles;
  FillValues fill;
};

constexpr int z_threads = 128;

/// Blocks that follow each other take windows of the same lines, and so share margins in L2.
template <class T, int Margin>
__global__ void __launch_bounds__(z_threads, sizeof(T) == sizeof(float) ? 4 : 2)
    filter_z(const __grid_constant__ Filtering job, Array to, Triple<Index> origin) {
  using W = Window<T, Margin>;
  __shared__ Index offsets[W::length];
  const Axis& axis = job.axis[2];
  const Index z = origin[0] + Index{blockIdx.x} * W::core;
  const Index line = origin[1] + blockIdx.y * z_threads + threadIdx.x;
  const Index channel = origin[2] + blockIdx.z;
  W::find_offsets(axis, axis.first + z, job.from.stride[2], offsets);
  if (line >= to.stride[2]) {
    return;
  }
  W window;
  const Index y = line / to.size[0];
  window.read(job.from,
              job.from.offset({{line - y * to.size[0], y, 0}}) + channel * job.from.channel_stride,
              offsets);
  if (axis.boundary == Boundary::constant) {
    window.fill_outside(axis.first + z, axis.size, static_cast<T>(job.fill[channel]));
  }
  window.filter(job.poles[2]);
  T* out = static_cast<T*>(to.data) + (line + z * to.stride[2] + channel * to.channel_stride);
  const auto count = static_cast<int>(min_of<Index>(axis.count - z, W::core));
#pragma unroll
  for (int i = 0; i < W::core; ++i, out += to.stride[2]) {
    if (i < count) {
      *out = window.at[Margin + i];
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

/// Four texels a store, and 32 x 4 texels a warp: an array's sectors span two rows.
__device__ __forceinline__ void write_surface(const Patch<float>& patch, const Sink& sink) {
  const auto lane = static_cast<int>(threadIdx.x % 32);
  const int column = static_cast<int>(threadIdx.x) - lane + lane % 8 * 4;
  if (column >= patch.columns) {
    return;
  }
  const TextureTexels& layout = sink.layout;
  const float middle = layout.middle();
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

/// A thread a column filters y into shared memory; a thread a window of a row then filters x.
template <class T, int Margin>
__global__ void __launch_bounds__((most_yx_threads<T, Margin>), sizeof(T) == sizeof(double) ? 1 : 2)
    filter_yx(const __grid_constant__ Filtering job, const __grid_constant__ Sink sink, int columns,
              Triple<Index> origin) {
  using W = Window<T, Margin>;
  // Odd, so that the rows of a column fall in different banks.
  constexpr int pitch = most_yx_threads<T, Margin> + 1;
  __shared__ T values[W::core * pitch];
  __shared__ Index offsets[W::length];
  const Triple<Axis>& axis = job.axis;
  const Index plane = origin[2] + blockIdx.z;
  const Index channel = plane / axis[2].count;
  const Triple<Index> at{{origin[0] + Index{blockIdx.x} * columns, origin[1] + blockIdx.y * W::core,
                          plane - channel * axis[2].count}};
  const auto thread = static_cast<int>(threadIdx.x);
  const auto used = static_cast<int>(min_of<Index>(axis[0].count - at[0], columns));
  const auto windows = static_cast<int>(divide_up(used, W::core));
  W::find_offsets(axis[1], axis[1].first + at[1], job.from.stride[1], offsets);

  W window;
  if (thread < windows * W::core + 2 * Margin) {
    const Index x = axis[0].sample_at(axis[0].first + at[0] - Margin + thread);
    const Index z = axis[2].sample_at(axis[2].first + at[2]);
    const bool filled = x < 0 || z < 0;
    window.read(job.from,
                filled ? 0 : job.from.offset({{x, 0, z}}) + channel * job.from.channel_stride,
                offsets);
    if (filled || axis[1].boundary == Boundary::constant) {
      window.fill_outside(axis[1].first + at[1], filled ? 0 : axis[1].size,
                          static_cast<T>(job.fill[channel]));
    }
    window.filter(job.poles[1]);
#pragma unroll
    for (int i = 0; i < W::core; ++i) {
      values[i * pitch + thread] = window.at[Margin + i];
    }
  }
  __syncthreads();

  if constexpr (Margin > 0) {
    T* line = values + thread % W::core * pitch + thread / W::core * W::core;
    const bool busy = thread < windows * W::core;
    if (busy) {
#pragma unroll
      for (int i = 0; i < W::length; ++i) {
        window.at[i] = line[i];
      }
      window.filter(job.poles[0]);
    }
    __syncthreads();
    if (busy) {
#pragma unroll
      for (int i = 0; i < W::core; ++i) {
        line[i] = window.at[Margin + i];
      }
    }
    __syncthreads();
  }

  const auto rows = static_cast<int>(min_of<Index>(axis[1].count - at[1], W::core));
  const Patch<T> patch{values, pitch, used, rows, at, channel};
  if constexpr (is_same<T, float>) {
    if (sink.surface != 0) {
      write_surface(patch, sink);
      return;
    }
  }
  write_array(patch, sink.array);
}

template <class T, int Margin>
void run(Filtering job, const Sink& sink, const Queue& queue) {
  constexpr int core = Window<T, Margin>::core;
  const Index channels = job.from.channels;
  DeviceArray between;
  // With no poles the z pass is the copy that filtering in place needs.
  if (job.poles[2].count > 0 || overlap(job.from, sink.array)) {
    const Index planes = job.axis[2].count;
    between = {planar_array(element_type_of<T>(), {{job.from.size[0], job.from.size[1], planes}},
                            channels),
               queue};
    cover({{planes, between.array.stride[2], channels}}, {{core, z_threads, 1}},
          [&](const Triple<Index>& origin, dim3 grid) {
            filter_z<T, Margin><<<grid, z_threads, 0, queue.stream>>>(job, between.array, origin);
          });
    job.from = between.array;
    job.axis[2] = {planes, Boundary::clamp, 0, planes};
  }
  const Index windows = divide_up(job.axis[0].count, core);
  const Index blocks = divide_up(windows, (most_yx_threads<T, Margin> - 2 * Margin) / core);
  const auto columns = static_cast<int>(divide_up(windows, blocks) * core);
  const auto threads = static_cast<unsigned>(round_up(columns + 2 * Margin, 32));
  cover({{job.axis[0].count, job.axis[1].count, job.axis[2].count * channels}},
        {{columns, core, 1}}, [&](const Triple<Index>& origin, dim3 grid) {
          filter_yx<T, Margin><<<grid, threads, 0, queue.stream>>>(job, sink, columns, origin);
        });
}

/// Picks the least of the margins that covers the horizon.
template <class T, int Short, int Long>
void run_with_margin(const Filtering& job, const Sink& sink, const Queue& queue) {
  const int horizon = std::max({job.poles[0].horizon, job.poles[1].horizon, job.poles[2].horizon});
  const auto chosen = horizon == 0 ? run<T, 0> : (horizon <= Short ? run<T, Short> : run<T, Long>);
  chosen(job, sink, queue);
}

}  // namespace

void prefilter(const Spec& spec, const Source& source, const FillValues& fill, const Sink& sink,
               const Queue& queue) {
  Filtering job{source.array, {}, spec.poles, fill};
  for (int a = 0; a < max_rank; ++a) {
    job.axis[a] = source.axis(a, spec.domain.axis[a]);
  }
  if (spec.is_wide()) {
    run_with_margin<double, 23, 36>(job, sink, queue);
  } else {
    run_with_margin<float, 12, 20>(job, sink, queue);
  }
}

}  // namespace texwarp::detail::cuda
