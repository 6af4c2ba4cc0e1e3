// Maps float points through an affine transform to cells of the image without using double, which
// is slow on most GPUs. Each matrix entry is the sum of two floats, and each product is split into
// an integer and a remainder, so that its low bits are kept.
#pragma once

#include <cmath>
#include <texwarp/math/task.hpp>
#include <texwarp/math/weights.hpp>

namespace texwarp::detail::cuda {

class FloatPoints {
 public:
  /// The largest error of a fraction, in samples.
  static constexpr float accuracy = 2e-6F;

  enum class Where { quick, outside, unsure };

  /// An instance for which `serves()` is false.
  FloatPoints() = default;
  /// `serves()` is false unless the points are floats, the transform is affine, and the image is
  /// small enough for a float to index.
  FloatPoints(const Task& task, const Triple<QuickAxis>& quick);

  [[nodiscard]] TEXWARP_INLINE bool serves() const { return serves_; }

#if defined(__CUDACC__)
  template <int Rank>
  __device__ __forceinline__ static Triple<float> read(const Mapping& mapping, Index i) {
    Triple<float> point{};
#pragma unroll
    for (int a = 0; a < Rank; ++a) {
      const Array& axis = mapping.points[a];
      point[a] =
          a < mapping.point_rank ? static_cast<const float*>(axis.data)[i * axis.stride[0]] : 0;
    }
    return point;
  }

  /// The position on axis `a` to float accuracy only. Every kernel gets the same result.
  [[nodiscard]] __device__ __forceinline__ float roughly(const Triple<float>& point, int a) const {
    return fmaf(high_[a][0], point[0],
                fmaf(high_[a][1], point[1], fmaf(high_[a][2], point[2], rough_[a])));
  }

  /// If this returns `Where::quick`, the cells are those that `quick_cell` would give.
  template <int Rank>
  __device__ __forceinline__ Where locate(const Triple<float>& point,
                                          Cell<float> (&cell)[Rank]) const {
    bool modest = true;
    bool quick = true;
    bool outside = false;
#pragma unroll
    for (int a = 0; a < Rank; ++a) {
      modest &= fabsf(point[a]) < farthest_;
      Sum sum{whole_[a], part_[a]};
      sum.add(high_[a][a], low_[a][a], point[a]);
#pragma unroll
      for (int c = 0; c < Rank && !diagonal_; ++c) {
        if (c != a) {
          sum.add(high_[a][c], low_[a][c], point[c]);
        }
      }
      const float floor = __fadd_rd(sum.part, rounder);
      const float x = sum.whole + sum.part;
      quick &= (x > quick_[a][0]) & (x < quick_[a][1]);
      outside |= (x < inside_[a][0]) | (x > inside_[a][1]);
      cell[a] = {static_cast<int>(__float_as_uint(floor + sum.whole) + to_first_[a]),
                 sum.part - (floor - rounder)};
    }
    return modest && quick ? Where::quick : (modest && outside ? Where::outside : Where::unsure);
  }
#endif

 private:
  /// Adding this rounds a float to an integer, which is then in the low bits of the sum.
  static constexpr float rounder = 0x1.8p23F;

#if defined(__CUDACC__)
  struct Sum {
    float whole;
    float part;

    __device__ __forceinline__ void add(float high, float low, float x) {
      const float nearest = __fsub_rn(fmaf(high, x, rounder), rounder);
      whole += nearest;
      part += fmaf(low, x, fmaf(high, x, -nearest));
    }
  };
#endif

  bool serves_ = false;
  bool diagonal_ = true;
  float farthest_ = 0;
  float high_[max_rank][max_rank] = {};
  float low_[max_rank][max_rank] = {};
  /// The translation plus the kernel's shift: as one float, and split into an integer and a
  /// remainder.
  float rough_[max_rank] = {};
  float whole_[max_rank] = {};
  float part_[max_rank] = {};
  /// The quick range, narrowed by a float's possible error, and the inside range, widened by it.
  float quick_[max_rank][2] = {};
  float inside_[max_rank][2] = {};
  /// `QuickAxis::to_first` minus the bits of `rounder`.
  unsigned to_first_[max_rank] = {};
};

}  // namespace texwarp::detail::cuda
