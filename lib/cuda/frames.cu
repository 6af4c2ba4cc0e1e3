// Warps 2-D frames where they lie, many in one launch. Interleaved bytes have a path of their own.
#include <cstdint>
#include <texwarp/device/stencils.hpp>

#include "cuda/launch.cuh"
#include "cuda/staging.hpp"

namespace texwarp::detail::cuda {
namespace {

constexpr int block_width = 32;
constexpr int block_rows = threads_a_block / block_width;
constexpr int pixels_a_thread = 4;

/// A byte in the low bits of a float is a subnormal, 2^-149 times its value, and multiplies at full
/// speed. So the x weights take the first of these factors, the y weights the second, and no
/// conversion is needed.
constexpr float subnormal_scale[] = {0x1p100F, 0x1p49F};

/// Loads each row of taps as the aligned words that hold it.
template <int Channels, int Width>
__device__ __forceinline__ void sum_bytes(const unsigned char* first, Index pitch,
                                          const float (&weight)[2][Width],
                                          float (&sum)[most_frame_channels]) {
  constexpr int words = (Channels * Width + 3) / 4;
  constexpr float x_scale = subnormal_scale[0];
  constexpr float y_scale = subnormal_scale[1];
#pragma unroll
  for (int j = 0; j < Width; ++j, first += pitch) {
    const auto address = reinterpret_cast<std::uintptr_t>(first);
    const auto* aligned = reinterpret_cast<const unsigned*>(first - address % 4);
    unsigned word[words + 1];
#pragma unroll
    for (int w = 0; w <= words; ++w) {
      word[w] = __ldg(aligned + w);
    }
#pragma unroll
    for (int w = 0; w < words; ++w) {
      word[w] = __funnelshift_r(word[w], word[w + 1], static_cast<unsigned>(address) * 8);
    }
#pragma unroll
    for (int c = 0; c < Channels; ++c) {
      float row = 0;
#pragma unroll
      for (int i = 0; i < Width; ++i) {
        const int byte = i * Channels + c;
        row += weight[0][i] * x_scale *
               __uint_as_float(__byte_perm(word[byte / 4], 0, 0x4440 + byte % 4));
      }
      sum[c] += weight[1][j] * y_scale * row;
    }
  }
}

__device__ __forceinline__ unsigned char to_byte(float value) {
  unsigned byte = 0;
  asm("cvt.rni.sat.u8.f32 %0, %1;" : "=r"(byte) : "f"(value));
  return static_cast<unsigned char>(byte);
}

template <class E, int Width>
__device__ __forceinline__ void warp_tap_by_tap(const FrameTask& task, const FramePair& frame,
                                                const FrameCell& cell, Index pixel) {
  float weight[2][Width];
  weigh(task.kernel, {cell.fraction_x, cell.fraction_y}, weight);
  float sum[most_frame_channels] = {};
  sum_frame_taps<E>(task, frame, cell, weight, sum);
#pragma unroll
  for (int c = 0; c < most_frame_channels; ++c) {
    if (c < frame.output.channels) {
      static_cast<E*>(frame.output.data)[pixel + c * frame.output.channel_stride] =
          Finish<float>{}.to<E>(sum[c]);
    }
  }
}

/// Any pixel that is placed. `Bytes` says that the type is known to be uint8.
template <int Width, bool Bytes>
__device__ __noinline__ void warp_any(const FrameTask& task, const FramePair& frame, FrameCell cell,
                                      Index pixel) {
  if (cell.verdict == Verdict::fill) {
    fill_pixel(task, frame, pixel);
  } else if (cell.verdict == Verdict::keep) {
    return;
  } else if constexpr (Bytes) {
    warp_tap_by_tap<unsigned char, Width>(task, frame, cell, pixel);
  } else {
    with_element(frame.image.type, [&](auto element) {
      using E = typename decltype(element)::Type;
      if constexpr (sizeof(E) <= 2 || is_same<E, float>) {
        warp_tap_by_tap<E, Width>(task, frame, cell, pixel);
      }
    });
  }
}

/// The rows of a footprint that lies within an image of any type and strides.
template <int Width>
__device__ __forceinline__ bool warp_within(const FramePair& frame, const FrameCell& cell,
                                            const float (&weight)[2][Width], Index pixel) {
  return with_element(frame.image.type, [&](auto element) {
    using E = typename decltype(element)::Type;
    bool finite = true;
    if constexpr (sizeof(E) <= 2 || is_same<E, float>) {
      const Array& image = frame.image;
      const E* first = static_cast<const E*>(image.data) + image.offset({{cell.x, cell.y, 0}});
#pragma unroll 1
      for (Index c = 0; c < image.channels; ++c, first += image.channel_stride) {
        const float value = sum_planes(weight[1], [&](int j) {
          float row = 0;
#pragma unroll
          for (int i = 0; i < Width; ++i) {
            row += weight[0][i] * convert<float>(first[j * image.stride[1] + i * image.stride[0]]);
          }
          return row;
        });
        finite = finite && is_finite(value);
        static_cast<E*>(frame.output.data)[pixel + c * frame.output.channel_stride] =
            Finish<float>{}.to<E>(value);
      }
    }
    return finite;
  });
}

/// `Channels` is 0 for any type and strides, and otherwise the count of interleaved bytes.
template <int Channels, int Width>
__global__ void __launch_bounds__(threads_a_block, Width > 4 ? 3 : 4)
    warp(const __grid_constant__ FrameTask task, const __grid_constant__ FramePair only,
         const FramePair* frames, Triple<Index> origin) {
  __shared__ FramePair frame;
  const auto* given =
      reinterpret_cast<const Index*>(frames != nullptr ? frames + origin[2] + blockIdx.z : &only);
  if (const unsigned word = threadIdx.y * block_width + threadIdx.x;
      word < sizeof frame / sizeof(Index)) {
    reinterpret_cast<Index*>(&frame)[word] = given[word];
  }
  __syncthreads();
  const auto x = static_cast<int>(origin[0] + blockIdx.x * block_width + threadIdx.x);
  auto y = static_cast<int>(origin[1] + blockIdx.y * block_rows * pixels_a_thread + threadIdx.y);
  const int end = min(y + block_rows * pixels_a_thread, static_cast<int>(frame.output.size[1]));
  if (x >= frame.output.size[0]) {
    return;
  }
  // Whole words reach up to 3 bytes before a row of taps, and up to 7 after it.
  constexpr int before = Channels > 0 ? (3 + Channels - 1) / max_of(Channels, 1) : 0;
  constexpr int after = Channels > 0 ? (7 + Channels - 1) / max_of(Channels, 1) : 0;
  const int last_x = static_cast<int>(frame.image.size[0]) - Width - after;
  const int last_y = static_cast<int>(frame.image.size[1]) - Width;
  const auto is_within = [&](const FrameCell& cell) {
    return (cell.x >= before) & (cell.x <= last_x) & (cell.y >= 0) & (cell.y <= last_y);
  };
#pragma unroll 1
  for (; y < end; y += block_rows) {
    const Position p = task.position(frame, x, y);
    const Index pixel = x * frame.output.stride[0] + y * frame.output.stride[1];
    const Cell<float> across = quick_cell<float>(p.x, {{}, task.shift[0], -lead_of(Width)});
    const Cell<float> down = quick_cell<float>(p.y, {{}, task.shift[1], -lead_of(Width)});
    FrameCell cell{Verdict::sample, static_cast<int>(across.first), static_cast<int>(down.first),
                   across.fraction, down.fraction};
    if (!(frame.quick[0].holds(p.x) & frame.quick[1].holds(p.y) & is_within(cell))) {
      cell = place_in_frame(task, frame, p.x, p.y);
      if (cell.verdict == Verdict::fill || cell.verdict == Verdict::keep || !is_within(cell)) {
        warp_any<Width, (Channels > 0)>(task, frame, cell, pixel);
        continue;
      }
    }
    float weight[2][Width];
    weigh(task.kernel, {cell.fraction_x, cell.fraction_y}, weight);
    if constexpr (Channels > 0) {
      float sum[most_frame_channels] = {};
      const Index pitch = frame.image.stride[1];
      sum_bytes<Channels>(static_cast<const unsigned char*>(frame.image.data) +
                              (cell.y * pitch + cell.x * Channels),
                          pitch, weight, sum);
#pragma unroll
      for (int c = 0; c < Channels; ++c) {
        static_cast<unsigned char*>(frame.output.data)[pixel + c] = to_byte(sum[c]);
      }
    } else if (!warp_within(frame, cell, weight, pixel)) {
      warp_any<Width, false>(task, frame, place_in_frame(task, frame, p.x, p.y), pixel);
    }
  }
}

}  // namespace

std::string warp_frames(const FrameTask& task, std::span<const FramePair> frames,
                        const Queue& queue) {
  Triple<Index> size{{0, 0, std::ssize(frames)}};
  bool bytes = frames[0].image.type == ElementType::uint8 && frames[0].image.channels != 2 &&
               task.width != 6;
  for (const FramePair& frame : frames) {
    size[0] = std::max(size[0], frame.output.size[0]);
    size[1] = std::max(size[1], frame.output.size[1]);
    bytes = bytes && frame.image.is_interleaved() && frame.output.is_interleaved();
  }
  const Buffer listed =
      frames.size() > 1 ? upload_bytes(frames.data(), frames.size_bytes(), queue) : Buffer();
  const auto launch = [&](auto kernel) {
    cover(size, {{block_width, block_rows * pixels_a_thread, 1}},
          [&](const Triple<Index>& origin, dim3 grid) {
            kernel<<<grid, dim3(block_width, block_rows), 0, queue.stream>>>(
                task, frames[0], listed.get<FramePair>(), origin);
          });
  };
  if (!bytes) {
    with_constant<2, 4, 6, 8>(task.width,
                              [&](auto width) { launch(warp<0, decltype(width)::value>); });
    return "in place";
  }
  with_constant<1, 3, 4>(static_cast<int>(frames[0].image.channels), [&](auto channels) {
    constexpr int Channels = decltype(channels)::value;
    with_constant<2, 4, 8>(task.width,
                           [&](auto width) { launch(warp<Channels, decltype(width)::value>); });
  });
  return "in place, packed bytes";
}

}  // namespace texwarp::detail::cuda
