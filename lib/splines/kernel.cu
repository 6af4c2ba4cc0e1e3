// One CUDA kernel evaluates single splines, splines with several channels, and sets. Each thread
// strides down the rows of one output column, so that its `Curve` stays in registers.
#include <algorithm>
#include <cstdlib>
#include <texwarp/math/writer.hpp>

#include "cuda/runtime/launch.cuh"
#include "splines/kernel.hpp"

namespace texwarp::detail::cuda {
namespace {

/// The threads per multiprocessor. They form one block if the table is in shared memory.
constexpr int resident_threads = 1024;
constexpr int small_block = 256;
constexpr int warp_size = 32;

/// How threads are assigned to outputs. Consecutive threads take `run` consecutive rows of one
/// column, then the same rows of the next column, and after the last column the next `run` rows.
struct Walk {
  unsigned run;
  unsigned columns;
  /// The number of rows that all threads cover at once, which is each thread's stride.
  Index step;
};

/// Queries and values are touched only once, so streaming loads and stores keep them from evicting
/// the table from the caches.
template <class T, bool Native>
__device__ __forceinline__ T read(const Array& array, Index at) {
  if constexpr (Native) {
    return __ldcs(static_cast<const T*>(array.data) + at);
  } else {
    return array.load<T>(at);
  }
}

template <class T, bool Native>
__device__ __forceinline__ void write(const Array& array, Index at, T value) {
  if constexpr (Native) {
    __stcs(static_cast<T*>(array.data) + at, value);
  } else {
    Writer{array}.write(at, value, Finish<T>{});
  }
}

/// To hide memory latency, each thread loads its next `Ahead` queries while it evaluates the
/// current ones.
template <class T, bool Native, bool Shared, int Ahead>
__global__ void __launch_bounds__(resident_threads)
    sample_splines(const SplineLookup lookup, const Walk walk) {
  extern __shared__ uint4 shared_table[];
  if constexpr (Shared) {
    const int words = static_cast<int>(lookup.table_bytes / sizeof(uint4));
    for (int i = threadIdx.x; i < words; i += blockDim.x) {
      shared_table[i] = reinterpret_cast<const uint4*>(lookup.table)[i];
    }
    __syncthreads();
  }
  const char* table = Shared ? reinterpret_cast<const char*>(shared_table) : lookup.table;

  const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
  const int column = static_cast<int>(thread / walk.run % walk.columns);
  const Index row = thread / walk.run / walk.columns * walk.run + thread % walk.run;
  const Index rows = lookup.queries.size[0];
  if (row >= min_of(walk.step, rows)) {
    return;
  }
  const int spline = column / lookup.channels;
  const int channel = column % lookup.channels;
  const Curve<T> curve = lookup.curve<T>(spline);
  Index from = row * lookup.queries.stride[0] + spline * lookup.queries.channel_stride;
  Index to =
      row * lookup.values.stride[0] + (curve.target + channel) * lookup.values.channel_stride;
  const Index from_step = walk.step * lookup.queries.stride[0];
  const Index to_step = walk.step * lookup.values.stride[0];

  T coming[Ahead] = {};
  const auto fetch = [&](int wanted) {
    TEXWARP_UNROLL
    for (int k = 0; k < Ahead; ++k, from += from_step) {
      if (k < wanted) {
        coming[k] = read<T, Native>(lookup.queries, from);
      }
    }
  };
  int left = static_cast<int>(divide_up(rows - row, walk.step));
  fetch(left);
  TEXWARP_NO_UNROLL
  for (; left > 0; left -= Ahead) {
    T x[Ahead];
    TEXWARP_UNROLL
    for (int k = 0; k < Ahead; ++k) {
      x[k] = coming[k];
    }
    fetch(left - Ahead);
    TEXWARP_UNROLL
    for (int k = 0; k < Ahead; ++k, to += to_step) {
      if (k < left) {
        write<T, Native>(lookup.values, to, curve.at(table, x[k], channel, lookup.derivative));
      }
    }
  }
}

using Kernel = void (*)(SplineLookup, Walk);

template <class T, bool Shared>
Kernel kernel_for(const SplineLookup& line) {
  return line.is_native() ? sample_splines<T, true, Shared, 16 / sizeof(T)>
                          : sample_splines<T, false, Shared, 1>;
}

template <class T>
Kernel kernel_for(const SplineLookup& line, bool shared) {
  return shared ? kernel_for<T, true>(line) : kernel_for<T, false>(line);
}

constexpr std::string_view in_shared_memory = "table in shared memory";
constexpr std::string_view in_global_memory = "table in global memory";

bool shares_table(const SplineLookup& line, Index outputs, const Queue& queue) {
  const cudaDeviceProp& device = gpu_of(queue).properties;
  // Each block copies the whole table to shared memory, which is worthwhile once the block has at
  // least one output for every 16 bytes of the table.
  const bool repays = outputs / device.multiProcessorCount >= line.table_bytes / 16;
  return line.table_bytes <= static_cast<Index>(device.sharedMemPerBlockOptin) &&
         (queue.favours(in_shared_memory) == Favour::prefer ||
          (repays && queue.favours(in_global_memory) != Favour::prefer &&
           queue.favours(in_shared_memory) != Favour::avoid));
}

}  // namespace

std::string_view launch_splines(const SplineLookup& line, const Queue& queue) {
  const cudaDeviceProp& device = gpu_of(queue).properties;
  const Index rows = line.queries.size[0];
  const Index columns = static_cast<Index>(line.splines) * line.channels;
  const bool shared = shares_table(line, rows * columns, queue);
  const Index threads = Index{device.multiProcessorCount} * resident_threads;
  // Neighbouring threads write neighbouring elements, whether the output is planar or interleaved.
  const bool planar = std::abs(line.values.stride[0]) < std::abs(line.values.channel_stride);
  const Index run = planar && rows >= warp_size && columns <= (1 << 24) ? warp_size : 1;
  const Index step = run * std::clamp<Index>(threads / (run * columns), 1, divide_up(rows, run));

  const Kernel kernel = line.type == ElementType::float32 ? kernel_for<float>(line, shared)
                                                          : kernel_for<double>(line, shared);
  const Index bytes = shared ? line.table_bytes : 0;
  if (bytes > static_cast<Index>(device.sharedMemPerBlock)) {
    allow_shared_bytes(kernel, device.sharedMemPerBlockOptin, queue);
  }
  const int block = shared ? resident_threads : small_block;
  launch(kernel,
         {static_cast<unsigned>(divide_up(step * columns, block)), static_cast<unsigned>(block),
          static_cast<std::size_t>(bytes)},
         queue, line, Walk{static_cast<unsigned>(run), static_cast<unsigned>(columns), step});
  return shared ? in_shared_memory : in_global_memory;
}

}  // namespace texwarp::detail::cuda
