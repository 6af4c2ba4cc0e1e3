// Computes the positions of a thread's column of pixels in a frame, without double.
#pragma once

#include "cuda/runtime/launch.cuh"
#include "plan/frames.hpp"

namespace texwarp::detail::cuda::bytes {

/// A block covers a square of pixels. A warp covers 16 x 2 pixels at a time, whose taps span few
/// input rows under any rotation, and moves down through a quarter of the square.
constexpr int side = 32;
constexpr int block_threads = 128;
constexpr int row_step = 2;
constexpr int pixels_a_thread = side * side / block_threads;

/// Bounds sizes and positions, so that adding `rounder` to a float leaves its floor in the bits.
constexpr int farthest = 1 << 21;
constexpr float rounder = 0x1.8p23F;
constexpr unsigned rounder_bits = 0x4B400000;

/// The `base` with which `split` gives the index of the first tap, for positions relative to sample
/// `whole`.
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

/// One axis of a homography about a block's middle pixel, which one thread computes in double. A
/// pixel at offset d from the middle lies at the middle's position plus dot(slope, d) / (1 +
/// dot(slant, d)).
struct BlockSlopes {
  int cell;
  float fraction;
  float slope[2];
  float slant[2];
  /// For an affine transform: the slopes along x and y, and the middle pixel's position, in 32.32
  /// fixed point.
  long long fixed[3];
  /// Whether the numbers are small enough for float or fixed point to be accurate.
  bool modest;

  __device__ __forceinline__ void set(const double (&m)[3][3], bool projective, int a, int x,
                                      int y) {
    const auto row = [&](int r) { return m[r][0] * x + (m[r][1] * y + m[r][2]); };
    if (!projective) {
      const double numbers[] = {m[a][0], m[a][1], row(a)};
      modest = true;
#pragma unroll
      for (int c = 0; c < 3; ++c) {
        fixed[c] = __double2ll_rn(numbers[c] * 0x1p32);
        modest &= fabs(numbers[c]) < farthest;
      }
      return;
    }
    const double scale = 1 / row(2);
    const double p = row(a) * scale;
    const Cell<float> middle = quick_cell<float>(p, {});
    cell = static_cast<int>(middle.first);
    fraction = middle.fraction;
#pragma unroll
    for (int c = 0; c < 2; ++c) {
      slope[c] = static_cast<float>((m[a][c] - p * m[2][c]) * scale);
      slant[c] = static_cast<float>(m[2][c] * scale);
    }
    modest = (fabs(p) < farthest) & (fabsf(slope[0]) + fabsf(slope[1]) <= 10) &
             (fabsf(slant[0]) + fabsf(slant[1]) < 0x1p-6F);
  }
};

/// The cells of a column that starts `across` and `down` from the block's middle pixel.
template <int Width>
class AffineColumn {
 public:
  static constexpr bool is_straight = true;

  __device__ __forceinline__ AffineColumn(const BlockSlopes (&block)[2], int across, int down) {
#pragma unroll
    for (int a = 0; a < 2; ++a) {
      const long long* fixed = block[a].fixed;
      at_[a] = fixed[2] + fixed[0] * across + fixed[1] * down - lead_of(Width) * (1LL << 32);
      step_[a] = fixed[1] * row_step;
    }
  }

  [[nodiscard]] __device__ __forceinline__ FrameCell ahead(int pixels) const {
    const long long x = at_[0] + pixels * step_[0];
    const long long y = at_[1] + pixels * step_[1];
    const auto fraction = [](long long p) {
      return __uint_as_float(static_cast<unsigned>(p) >> 9U | 0x3f800000U) - 1;
    };
    return {Verdict::sample, static_cast<int>(x >> 32), static_cast<int>(y >> 32), fraction(x),
            fraction(y)};
  }

  __device__ __forceinline__ FrameCell next() {
    const FrameCell cell = ahead(0);
    at_[0] += step_[0];
    at_[1] += step_[1];
    return cell;
  }

 private:
  long long at_[2];
  long long step_[2];
};

/// The same through a homography.
template <int Width>
class SlopedColumn {
 public:
  static constexpr bool is_straight = true;

  __device__ __forceinline__ SlopedColumn(const BlockSlopes (&block)[2], int across, int down)
      : divisor_(1 + block[0].slant[0] * static_cast<float>(across)),
        slant_(block[0].slant[1]),
        down_(static_cast<float>(down)) {
#pragma unroll
    for (int a = 0; a < 2; ++a) {
      base_[a] = base_at<Width>(block[a].cell);
      middle_[a] = block[a].fraction;
      start_[a] = block[a].slope[0] * static_cast<float>(across);
      slope_[a] = block[a].slope[1];
    }
  }

  [[nodiscard]] __device__ __forceinline__ FrameCell ahead(int pixels) const {
    const float down = pixels == 0 ? down_ : down_ + static_cast<float>(pixels * row_step);
    float inverse = 0;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(divisor_ + slant_ * down));
    const auto along = [&](int a) { return middle_[a] + (start_[a] + slope_[a] * down) * inverse; };
    return split(along(0), along(1), base_);
  }

  __device__ __forceinline__ FrameCell next() {
    const FrameCell cell = ahead(0);
    down_ += row_step;
    return cell;
  }

 private:
  unsigned base_[2];
  float middle_[2];
  float start_[2];
  float slope_[2];
  float divisor_;
  float slant_;
  float down_;
};

/// The same from a pixel map.
template <int Width>
class MappedColumn {
 public:
  static constexpr bool is_straight = false;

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
  /// Loads the map one pixel ahead, so that summing the current pixel's taps hides the latency.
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

}  // namespace texwarp::detail::cuda::bytes
