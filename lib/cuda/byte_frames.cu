// Warps frames of interleaved bytes. A block first does the pixels that are well inside or far
// outside, in float and 32-bit integers, and then shares out the few that are left.
#include <cmath>
#include <cstdint>
#include <vector>

#include "cuda/frames.cuh"
#include "cuda/quick_store.cuh"
#include "cuda/staging.hpp"

namespace texwarp::detail::cuda {
namespace {

/// A block is a square of pixels. A warp is 16 x 2 of them, whose taps span few rows at any angle,
/// and goes down a quarter of the square.
constexpr int side = 32;
constexpr int block_threads = 128;
constexpr int row_step = 2;
constexpr int pixels_a_thread = side * side / block_threads;

/// Bounds sizes and positions, so that adding `rounder` to a float leaves its floor in the bits.
constexpr int farthest = 1 << 21;
constexpr float rounder = 0x1.8p23F;
constexpr unsigned rounder_bits = 0x4B400000;

/// Cells [first, first + count) of one axis.
struct Cells {
  int first;
  unsigned count;

  static Cells between(double low, double high) {
    return {static_cast<int>(low), static_cast<unsigned>(std::max(high - low + 1, 0.0))};
  }
  [[nodiscard]] __device__ bool holds(int cell) const {
    return static_cast<unsigned>(cell) - first < count;
  }
};

struct ByteFrame {
  FramePair pair;
  /// Where whole words can be read for all taps.
  Cells within[2];
  /// The part of that to which the outside rule does not come near.
  Cells quick[2];
  /// Past these, a pixel is the fill value.
  Cells near[2];
  bool fills_far;
  unsigned char fill[most_frame_channels];
};

ByteFrame byte_frame(const FrameTask& task, const FramePair& pair) {
  ByteFrame frame{pair};
  frame.fills_far = Domain{.outside = task.outside}.fills();
  const double lead = lead_of(task.width);
  for (int a = 0; a < 2; ++a) {
    // Words reach up to 3 bytes before a row of taps, and up to 7 after it.
    const auto margin = [&](Index bytes) {
      return a == 0 ? static_cast<double>(divide_up(bytes, pair.image.channels)) : 0;
    };
    const auto size = static_cast<double>(pair.image.size[a]);
    const double low = margin(3);
    const double high = size - task.width - margin(7);
    frame.within[a] = Cells::between(low, high);
    frame.quick[a] = Cells::between(std::clamp(std::ceil(pair.inside[a].low) + 1 - lead, low, size),
                                    std::min(high, std::floor(pair.inside[a].high) - 2 - lead));
    const bool blends = task.boundary[a] == Boundary::constant && task.blends_to_fill;
    const double reach = task.width + 2;
    const double first = std::max(pair.inside[a].low, blends ? 0 : -HUGE_VAL) - reach;
    const double last = std::min(pair.inside[a].high, blends ? size : HUGE_VAL) + reach;
    frame.fills_far = frame.fills_far && first > -farthest && last < farthest;
    frame.near[a] = frame.fills_far ? Cells::between(first, last) : Cells{};
  }
  for (int c = 0; c < most_frame_channels; ++c) {
    frame.fill[c] = Finish<double>{}.to<unsigned char>(task.exact_fill[c]);
  }
  return frame;
}

/// A byte in the low bits of a float is a subnormal, 2^-149 times its value, and multiplies at full
/// speed. So the x weights take the first of these factors, the sum the second, and no conversion
/// is needed.
constexpr float weight_scale = 0x1p100F;
constexpr float sum_scale = 0x1p49F;

/// Loads each row of taps as the aligned words that hold it.
template <int Channels, int Width>
class WordReader {
 public:
  __device__ __forceinline__ explicit WordReader(const Array& image)
      : skew_(static_cast<int>(reinterpret_cast<std::uintptr_t>(image.data) % 4)),
        pitch_(static_cast<int>(image.stride[1])),
        words_(reinterpret_cast<const unsigned*>(static_cast<const char*>(image.data) - skew_)) {}

  __device__ __forceinline__ void warp(const FrameTask& task, const FrameCell& cell,
                                       unsigned char* pixel) const {
    constexpr int count = (Channels * Width + 3) / 4;
    // The last word is needed only if the taps can reach it.
    constexpr int loads = (Channels * Width + 6) / 4;
    float weight[2][Width];
    weigh(task.kernel, {cell.fraction_x, cell.fraction_y}, weight);
    float sum[Channels] = {};
    int offset = skew_ + cell.y * pitch_ + cell.x * Channels;
#pragma unroll
    for (int j = 0; j < Width; ++j, offset += pitch_) {
      unsigned word[count + 1] = {};
#pragma unroll
      for (int w = 0; w < loads; ++w) {
        word[w] = __ldg(words_ + (offset >> 2) + w);
      }
#pragma unroll
      for (int w = 0; w < count; ++w) {
        asm("prmt.b32.f4e %0, %0, %1, %2;" : "+r"(word[w]) : "r"(word[w + 1]), "r"(offset));
      }
#pragma unroll
      for (int c = 0; c < Channels; ++c) {
        const auto term = [&](int i) {
          const int byte = i * Channels + c;
          return weight[0][i] * weight_scale *
                 __uint_as_float(__byte_perm(word[byte / 4], 0, 0x4440 + byte % 4));
        };
        float row = term(0);
#pragma unroll
        for (int i = 1; i < Width; ++i) {
          row += term(i);
        }
        sum[c] += weight[1][j] * row;
      }
    }
#pragma unroll
    for (int c = 0; c < Channels; ++c) {
      pixel[c] = to_byte(sum[c] * sum_scale);
    }
  }

 private:
  int skew_;
  int pitch_;
  const unsigned* words_;
};

/// Splits `x` plus the whole number in `base`, which has had `rounder_bits` taken off.
__device__ __forceinline__ void split(float x, unsigned base, int& cell, float& fraction) {
  const float rounded = __fadd_rd(x, rounder);
  cell = static_cast<int>(__float_as_uint(rounded) + base);
  fraction = x - (rounded - rounder);
}

/// The positions of a thread's pixels. Through a homography, the pixel `t` rows from the middle one
/// lies at that one's position plus slope * t / (1 + slant * t), which a float holds well.
template <int Width>
class Column {
 public:
  __device__ __forceinline__ Column(const FrameTask& task, const FramePair& frame, int x,
                                    int middle) {
    base_[0] = base_[1] = -lead_of(Width) - rounder_bits;
    // Nearest needs its ties decided in double.
    const bool unshifted = task.shift[0] == 0 && task.shift[1] == 0;
    if (!unshifted || task.step_count > 0 || task.map[0].data != nullptr) {
      from_ = unshifted && task.step_count == 0 ? From::map : From::chain;
      return;
    }
    const auto& m = frame.matrix;
    const auto row = [&](int r) { return m[r][0] * x + (m[r][1] * middle + m[r][2]); };
    const double scale = frame.projective ? 1 / row(2) : 1;
    slant_ = frame.projective ? static_cast<float>(m[2][1] * scale) : 0;
    bool modest = fabsf(slant_) < 0x1p-5F;
#pragma unroll
    for (int a = 0; a < 2; ++a) {
      const double p = row(a) * scale;
      const Cell<float> cell = quick_cell<float>(p, {});
      base_[a] += static_cast<unsigned>(cell.first);
      start_[a] = cell.fraction;
      slope_[a] = static_cast<float>((m[a][1] - p * m[2][1]) * scale);
      modest &= (fabs(p) < farthest) & (fabsf(slope_[a]) <= 4);
    }
    from_ = modest ? From::slopes : From::chain;
  }

  /// A position that is not finite, or far away, gives a cell that is far away.
  [[nodiscard]] __device__ __forceinline__ FrameCell at(const FrameTask& task,
                                                        const FramePair& frame, int x, int y,
                                                        float t) const {
    float p[2];
    if (from_ == From::slopes) {
      t = __fdividef(t, 1 + slant_ * t);
      p[0] = start_[0] + slope_[0] * t;
      p[1] = start_[1] + slope_[1] * t;
    } else if (from_ == From::map) {
#pragma unroll
      for (int a = 0; a < 2; ++a) {
        const Array& map = task.map[a];
        p[a] = __ldg(static_cast<const float*>(map.data) + (x * map.stride[0] + y * map.stride[1]));
      }
    } else {
      const Position q = task.position(frame, x, y);
      return fabs(q.x) < farthest && fabs(q.y) < farthest
                 ? plain_cell<Width>(task, q)
                 : FrameCell{Verdict::sample, 2 * farthest, 2 * farthest};
    }
    FrameCell cell{};
    split(p[0], base_[0], cell.x, cell.fraction_x);
    split(p[1], base_[1], cell.y, cell.fraction_y);
    return cell;
  }

 private:
  enum class From { slopes, map, chain };
  From from_;
  unsigned base_[2];
  float start_[2];
  float slope_[2];
  float slant_;
};

template <int Channels, int Width>
__device__ __noinline__ void warp_hard_pixel(const FrameTask& task, const ByteFrame& frame, int x,
                                             int y) {
  const FramePair& pair = frame.pair;
  const Position p = task.position(pair, x, y);
  const FrameCell cell = place_in_frame(task, pair, p.x, p.y);
  const Index offset = pair.output.offset({{x, y, 0}});
  unsigned char* pixel = static_cast<unsigned char*>(pair.output.data) + offset;
  if (cell.verdict == Verdict::fill) {
    __builtin_memcpy(pixel, frame.fill, Channels);
  } else if (cell.verdict == Verdict::keep) {
    return;
  } else if (frame.within[0].holds(cell.x) && frame.within[1].holds(cell.y)) {
    WordReader<Channels, Width>(pair.image).warp(task, cell, pixel);
  } else {
    warp_tap_by_tap<unsigned char, Width>(task, pair, cell, offset);
  }
}

template <int Channels, int Width>
__global__ void __launch_bounds__(block_threads, Width > 4 ? 6 : 8)
    warp_words(const __grid_constant__ FrameTask task, const __grid_constant__ ByteFrame only,
               const ByteFrame* frames, Triple<Index> origin) {
  __shared__ ByteFrame frame;
  __shared__ unsigned short hard[side * side];
  __shared__ int hard_count;
  if (threadIdx.x == 0) {
    hard_count = 0;
  }
  share_frame(frame, only, frames, origin[2] + blockIdx.z, threadIdx.x);
  const FramePair& pair = frame.pair;
  const auto left = static_cast<int>(origin[0] + blockIdx.x * side);
  const auto top = static_cast<int>(origin[1] + blockIdx.y * side);
  const auto thread = static_cast<int>(threadIdx.x);
  const int x = left + thread % 16 + thread / 32 % 2 * 16;
  const int first = top + thread / 16 % 2 + thread / 64 * 16;
  const int end = x < pair.output.size[0] ? min(first + pixels_a_thread * row_step,
                                                static_cast<int>(pair.output.size[1]))
                                          : 0;
  constexpr int to_middle = pixels_a_thread * row_step / 2;
  const Column<Width> column(task, pair, x, first + to_middle);
  const WordReader<Channels, Width> reader(pair.image);
  const Cells quick_x = frame.quick[0];
  const Cells quick_y = frame.quick[1];
  const Index pixel_step = row_step * pair.output.stride[1];
  auto* pixel = static_cast<unsigned char*>(pair.output.data) + pair.output.offset({{x, first, 0}});
  __builtin_assume(__isGlobal(pixel));
  float t = -to_middle;
#pragma unroll 1
  for (int y = first; y < end; y += row_step, t += row_step, pixel += pixel_step) {
    const FrameCell cell = column.at(task, pair, x, y, t);
    if (quick_x.holds(cell.x) & quick_y.holds(cell.y)) {
      reader.warp(task, cell, pixel);
    } else if (frame.fills_far && !(frame.near[0].holds(cell.x) && frame.near[1].holds(cell.y))) {
      __builtin_memcpy(pixel, frame.fill, Channels);
    } else {
      hard[atomicAdd(&hard_count, 1)] = static_cast<unsigned short>((y - top) * side + x - left);
    }
  }
  __syncthreads();
  for (int i = thread; i < hard_count; i += block_threads) {
    warp_hard_pixel<Channels, Width>(task, frame, left + hard[i] % side, top + hard[i] / side);
  }
}

}  // namespace

bool can_warp_bytes(const FrameTask& task, const FramePair& frame) {
  const Array& image = frame.image;
  return image.type == ElementType::uint8 && image.channels != 2 && task.width != 6 &&
         image.is_interleaved() && frame.output.is_interleaved() &&
         std::max(image.size[0], image.size[1]) < farthest &&
         std::abs(image.stride[1]) * (image.size[1] + 1) < (Index{1} << 31) - 4 * farthest;
}

void warp_bytes(const FrameTask& task, std::span<const FramePair> pairs, const Queue& queue) {
  std::vector<ByteFrame> frames;
  frames.reserve(pairs.size());
  for (const FramePair& pair : pairs) {
    frames.push_back(byte_frame(task, pair));
  }
  const Buffer listed = frames.size() > 1
                            ? upload_bytes(frames.data(), frames.size() * sizeof(ByteFrame), queue)
                            : Buffer();
  with_constant<1, 3, 4>(static_cast<int>(pairs[0].image.channels), [&](auto channels) {
    constexpr int Channels = decltype(channels)::value;
    with_constant<2, 4, 8>(task.width, [&](auto width) {
      const auto kernel = warp_words<Channels, decltype(width)::value>;
      cover(size_of_all(pairs), {{side, side, 1}}, [&](const Triple<Index>& origin, dim3 grid) {
        kernel<<<grid, block_threads, 0, queue.stream>>>(task, frames[0], listed.get<ByteFrame>(),
                                                         origin);
      });
    });
  });
}

}  // namespace texwarp::detail::cuda
