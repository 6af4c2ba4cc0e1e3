// Warps frames of interleaved bytes. A block first does the pixels that are well inside or far
// outside, in float and 32-bit integers, and then shares out those that are left. A `Reader` sums
// the taps of a pixel that is well inside.
#pragma once

#include "cuda/grid/frames.cuh"

namespace texwarp::detail::cuda::bytes {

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
  /// For the hardware filter.
  cudaTextureObject_t texture;
  int layer;

  [[nodiscard]] __device__ bool reads_words(const FrameCell& cell) const {
    return within[0].holds(cell.x) & within[1].holds(cell.y);
  }
};

bool can_warp(const Request& request);
ByteFrame byte_frame(const FrameTask& task, const FramePair& pair);

/// What `split` needs for the cell of the first tap, when a position counts from sample `whole`.
template <int Width>
__device__ __forceinline__ unsigned base_at(int whole) {
  return static_cast<unsigned>(whole - lead_of(Width)) - rounder_bits;
}

/// A position that is not finite, or far away, gives a cell that is far away.
__device__ __forceinline__ FrameCell split(float x, float y, const unsigned (&base)[2]) {
  const float across = __fadd_rd(x, rounder);
  const float down = __fadd_rd(y, rounder);
  return {Verdict::sample, static_cast<int>(__float_as_uint(across) + base[0]),
          static_cast<int>(__float_as_uint(down) + base[1]), x - (across - rounder),
          y - (down - rounder)};
}

/// The cells of a thread's pixels through a homography. The pixel `t` rows from the middle one lies
/// at that one's position plus slope * t / (1 + slant * t), which a float holds well.
template <int Width>
class SlopedColumn {
 public:
  __device__ __forceinline__ SlopedColumn(const FramePair& frame, int x, int first) {
    const auto& m = frame.matrix;
    const auto row = [&](int r) { return m[r][0] * x + (m[r][1] * (first + to_middle) + m[r][2]); };
    const double scale = frame.projective ? 1 / row(2) : 1;
    slant_ = static_cast<float>(m[2][1] * scale);
    modest_ = fabsf(slant_) < 0x1p-5F;
#pragma unroll
    for (int a = 0; a < 2; ++a) {
      const double p = row(a) * scale;
      const Cell<float> cell = quick_cell<float>(p, {});
      base_[a] = base_at<Width>(static_cast<int>(cell.first));
      start_[a] = cell.fraction;
      slope_[a] = static_cast<float>((m[a][1] - p * m[2][1]) * scale);
      modest_ &= (fabs(p) < farthest) & (fabsf(slope_[a]) <= 4);
    }
  }

  /// Otherwise a float would lose too much.
  [[nodiscard]] __device__ bool is_modest() const { return modest_; }

  __device__ __forceinline__ FrameCell next() {
    float inverse = 0;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(1 + slant_ * rows_));
    const float t = rows_ * inverse;
    rows_ += row_step;
    return split(start_[0] + slope_[0] * t, start_[1] + slope_[1] * t, base_);
  }

 private:
  static constexpr int to_middle = pixels_a_thread * row_step / 2;

  unsigned base_[2];
  float start_[2];
  float slope_[2];
  float slant_;
  float rows_ = -to_middle;
  bool modest_;
};

/// The same from a pixel map.
template <int Width>
class MappedColumn {
 public:
  __device__ __forceinline__ MappedColumn(const FrameTask& task, int x, int first, int count)
      : map_(task.map), left_(count) {
#pragma unroll
    for (int a = 0; a < 2; ++a) {
      entry_[a] = static_cast<const float*>(map_[a].data) + map_[a].offset({{x, first, 0}});
    }
    fetch();
  }

  __device__ __forceinline__ FrameCell next() {
    const FrameCell cell = split(coming_[0], coming_[1], {base_at<Width>(0), base_at<Width>(0)});
    fetch();
    return cell;
  }

 private:
  /// A pixel ahead, so that the wait for memory passes in its taps.
  __device__ __forceinline__ void fetch() {
    if (left_-- > 0) {
#pragma unroll
      for (int a = 0; a < 2; ++a) {
        coming_[a] = __ldcs(entry_[a]);
        entry_[a] += row_step * map_[a].stride[1];
      }
    }
  }

  const Array* map_;
  int left_;
  const float* entry_[2];
  float coming_[2] = {};
};

/// Through any chain, in double.
template <class Reader>
__device__ __forceinline__ void warp_any_pixel(const FrameTask& task, const ByteFrame& frame, int x,
                                               int y) {
  constexpr int Width = Reader::width;
  const FramePair& pair = frame.pair;
  const Position p = task.position(pair, x, y);
  FrameCell cell = plain_cell<Width>(task, p);
  const auto is_near = [&](int a, double at) {
    return pair.inside[a].holds(at) && at > -Width &&
           at < static_cast<double>(pair.image.size[a] + Width);
  };
  if (!is_near(0, p.x) || !is_near(1, p.y)) {
    cell = place_in_frame(task, pair, p.x, p.y);
  }
  const Index offset = pair.output.offset({{x, y, 0}});
  unsigned char* pixel = static_cast<unsigned char*>(pair.output.data) + offset;
  if (cell.verdict == Verdict::fill) {
    __builtin_memcpy(pixel, frame.fill, Reader::channels);
  } else if (cell.verdict == Verdict::keep) {
    return;
  } else if (frame.reads_words(cell)) {
    Reader(frame).warp(task, cell, pixel);
  } else {
    warp_tap_by_tap<unsigned char, Width>(task, pair, cell, offset);
  }
}

/// Does the easy ones of `count` pixels from (x, first) down, and returns a bit for each other.
template <class Reader, class Column>
__device__ __forceinline__ unsigned warp_column(const FrameTask& task, const ByteFrame& frame,
                                                Column column, int x, int first, int count) {
  const Array& output = frame.pair.output;
  const Reader reader(frame);
  const Cells quick_x = frame.quick[0];
  const Cells quick_y = frame.quick[1];
  const Index pixel_step = row_step * output.stride[1];
  auto* pixel = static_cast<unsigned char*>(output.data) + output.offset({{x, first, 0}});
  unsigned left = 0;
#pragma unroll 1
  for (int i = 0; i < count; ++i, pixel += pixel_step) {
    const FrameCell cell = column.next();
    if (quick_x.holds(cell.x) & quick_y.holds(cell.y)) {
      reader.warp(task, cell, pixel);
    } else if (frame.fills_far && !(frame.near[0].holds(cell.x) && frame.near[1].holds(cell.y))) {
      __builtin_memcpy(pixel, frame.fill, Reader::channels);
    } else {
      left |= 1U << i;
    }
  }
  return left;
}

template <class Reader>
__global__ void __launch_bounds__(block_threads, Reader::width > 4 ? 5 : 8)
    warp_pixels(const __grid_constant__ FrameTask task, const __grid_constant__ ByteFrame only,
                const ByteFrame* frames, Origin origin) {
  __shared__ ByteFrame frame;
  __shared__ unsigned short hard[side * side];
  __shared__ int hard_count;
  if (threadIdx.x == 0) {
    hard_count = 0;
  }
  share_frame(frame, only, frames, origin[2] + blockIdx.z, threadIdx.x);
  constexpr int Width = Reader::width;
  const FramePair& pair = frame.pair;
  const auto left = static_cast<int>(origin[0] + blockIdx.x * side);
  const auto top = static_cast<int>(origin[1] + blockIdx.y * side);
  const auto thread = static_cast<int>(threadIdx.x);
  const int x = left + thread % 16 + thread / 32 % 2 * 16;
  const int first = top + thread / 16 % 2 + thread / 64 * 16;
  const int rows = x < pair.output.size[0] ? static_cast<int>(pair.output.size[1]) - first : 0;
  const int count = clamp_to((rows + row_step - 1) / row_step, 0, pixels_a_thread);

  unsigned to_do = (1U << count) - 1;
  // Nearest needs its ties decided in double.
  if (task.step_count == 0 && task.shift[0] == 0 && task.shift[1] == 0) {
    if (task.map[0].data != nullptr) {
      to_do = warp_column<Reader>(task, frame, MappedColumn<Width>(task, x, first, count), x, first,
                                  count);
    } else if (const SlopedColumn<Width> column(pair, x, first); column.is_modest()) {
      to_do = warp_column<Reader>(task, frame, column, x, first, count);
    }
  }
  // A warp lists a row at a time, which keeps neighbours together.
  const unsigned lanes_before = (1U << thread % 32) - 1;
  for (int y = first - top; __any_sync(~0U, to_do != 0); y += row_step, to_do /= 2) {
    const unsigned lanes = __ballot_sync(~0U, to_do % 2 != 0);
    const int start =
        __shfl_sync(~0U, thread % 32 == 0 ? atomicAdd(&hard_count, __popc(lanes)) : 0, 0);
    if (to_do % 2 != 0) {
      hard[start + __popc(lanes & lanes_before)] = static_cast<unsigned short>(y * side + x - left);
    }
  }
  __syncthreads();
  for (int i = thread; i < hard_count; i += block_threads) {
    warp_any_pixel<Reader>(task, frame, left + hard[i] % side, top + hard[i] / side);
  }
}

/// `texture` has a layer for each image, if the reader needs one.
template <class Reader>
void launch(const Request& request, cudaTextureObject_t texture, const Queue& queue) {
  const FrameTask task = place_frame_task(request, queue);
  const auto frame = [&](Index i) {
    ByteFrame own = byte_frame(task, frame_of(request, request.item(i)));
    own.texture = texture;
    own.layer = request.one_image ? 0 : static_cast<int>(i);
    return own;
  };
  const ByteFrame* listed = list_frames(request, queue, frame);
  cover(warp_pixels<Reader>, size_of_all(request), 1, {{{side, side, 1}}, block_threads}, queue,
        task, frame(0), listed);
}

}  // namespace texwarp::detail::cuda::bytes
