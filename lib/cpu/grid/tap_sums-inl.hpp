// Sums the taps of a run of outputs whose cells are known.
// Highway's include guard, which lets the header be included once for each instruction set.
#if defined(TEXWARP_CPU_TAP_SUMS) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXWARP_CPU_TAP_SUMS
#undef TEXWARP_CPU_TAP_SUMS
#else
#define TEXWARP_CPU_TAP_SUMS
#endif

#include <hwy/cache_control.h>
#include <hwy/highway.h>

#include <algorithm>
#include <bit>

#include "cpu/grid/run_weights-inl.hpp"
#include "cpu/positions/locate.hpp"

HWY_BEFORE_NAMESPACE();
namespace texwarp::detail::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// All in elements.
struct Pitches {
  Index row;
  Index plane;
  /// The prefetch distance from an output's first tap.
  Index ahead;
};

/// Sums one output at a time. Each SIMD lane holds one of the taps along x.
template <class T, int Width>
class RowSums {
 public:
  RowSums(const SplineTask<T>& task, const OutputRun& run, const Cells<T>& cells)
      : cells_(cells), count_(run.count) {
    if (task.kernel[0].degree < Width) {
      weigh_rows<Width - 1>(task.kernel[0]);
    } else {
      weigh_rows<max_degree<T>>(task.kernel[0]);
    }
    for (int a = 1; a < task.domain.rank; ++a) {
      weigh_run(task.kernel[a], cells.fraction[a], run.padded(), a == 1 ? y_ : z_);
    }
  }

  template <int Rank>
  HWY_NOINLINE void sum(const T* base, const Pitches& pitches, T* __restrict values) const {
    const Index row = pitches.row;
    const Index plane = pitches.plane;
    const RowTag d;
    for (int i = 0; i < count_; ++i) {
      if ((cells_.settled >> i & 1U) != 0) {
        continue;
      }
      hwy::Prefetch(base + cells_.offset[i] + pitches.ahead);
      auto total = hn::Zero(d);
      for (int lane = 0; lane < Width; lane += hn::Lanes(d)) {
        const T* tap = base + cells_.offset[i] + lane;
        auto volume = hn::Zero(d);
#pragma GCC unroll 4
        for (int k = 0; k < (Rank == 3 ? Width : 1); ++k, tap += plane) {
          auto sum = hn::LoadU(d, tap);
          if constexpr (Rank > 1) {
            sum = hn::Mul(sum, hn::Set(d, y_[0][i]));
            for (int j = 1; j < Width; ++j) {
              sum = hn::MulAdd(hn::LoadU(d, tap + j * row), hn::Set(d, y_[j][i]), sum);
            }
          }
          volume = Rank == 3 ? hn::MulAdd(sum, hn::Set(d, z_[k][i]), volume) : sum;
        }
        total = hn::MulAdd(volume, hn::Load(d, x_[i] + lane), total);
      }
      values[i] = hn::GetLane(hn::SumOfLanes(d, total));
    }
  }

 private:
  /// A row of taps is padded to a power of two of lanes. The extra lanes have weight 0.
  static constexpr int row_lanes = std::bit_ceil(unsigned{Width});
  using RowTag = hn::CappedTag<T, row_lanes>;

  template <int Degree>
  void weigh_rows(const AxisKernel<T>& kernel) {
    const RowTag d;
    HWY_ALIGN_MAX T power[Degree + 1][row_lanes] = {};
    for (int n = 0; n <= Degree; ++n) {
      std::copy_n(kernel.power[n], Width, power[n]);
    }
    for (int lane = 0; lane < Width; lane += hn::Lanes(d)) {
      for (int i = 0; i < count_; ++i) {
        const auto t = hn::Set(d, cells_.fraction[0][i]);
        auto w = hn::Load(d, power[Degree] + lane);
        for (int n = Degree - 1; n >= 0; --n) {
          w = hn::MulAdd(w, t, hn::Load(d, power[n] + lane));
        }
        hn::Store(w, d, x_[i] + lane);
      }
    }
  }

  const Cells<T>& cells_;
  const int count_;
  HWY_ALIGN_MAX T x_[run_length][row_lanes];
  HWY_ALIGN_MAX T y_[Width][run_length];
  HWY_ALIGN_MAX T z_[Width][run_length];
};

#if HWY_TARGET == HWY_SCALAR
template <class T, int Width>
using TapSums = RowSums<T, Width>;
#else

/// For up to 4 taps in float. Each block of 4 lanes holds one output's taps along x, summed over y
/// and z. Transposing four such vectors gives one output per lane, which avoids horizontal sums.
template <int Width>
class BlockSums {
 public:
  BlockSums(const SplineTask<float>& task, const OutputRun& run, const Cells<float>& cells)
      : cells_(cells), count_(run.count) {
    for (int a = 0; a < task.domain.rank; ++a) {
      if (task.kernel[a].degree < Width) {
        weigh_low_degree(task.kernel[a], cells.fraction[a], run.padded(), weight_[a]);
      } else {
        weigh_run(task.kernel[a], cells.fraction[a], run.padded(), weight_[a]);
      }
    }
  }

  template <int Rank>
  HWY_NOINLINE void sum(const float* base, const Pitches& pitches, float* __restrict values) const {
    const Index row = pitches.row;
    const Index plane = pitches.plane;
    constexpr RunMask group = (1U << lanes) - 1;
    const Tag d;
    for (Index i = 0; i < count_; i += lanes) {
      if ((cells_.settled >> i & group) == group) {
        continue;
      }
      const float* from[lanes];
      for (int lane = 0; lane < lanes; ++lane) {
        from[lane] = base + cells_.offset[i + lane];
      }
      for (int lane = 0; lane < lanes; lane += 4) {
        hwy::Prefetch(from[lane] + pitches.ahead);
      }
      Vector first = hn::Zero(d);
      Vector second = first;
      Vector third = first;
      Vector fourth = first;
      // If this loop were unrolled, the addresses would not fit in the registers.
#pragma GCC unroll 1
      for (int k = 0; k < (Rank == 3 ? Width : 1); ++k) {
        const Vector z = Rank == 3 ? weight(2, k, i) : hn::Set(d, 1);
        first = add_plane<Rank, 0>(first, z, from, k * plane, row, i);
        second = add_plane<Rank, 1>(second, z, from, k * plane, row, i);
        third = add_plane<Rank, 2>(third, z, from, k * plane, row, i);
        fourth = add_plane<Rank, 3>(fourth, z, from, k * plane, row, i);
      }
      const Vector even = hn::InterleaveLower(d, first, third);
      const Vector odd = hn::InterleaveLower(d, second, fourth);
      Vector total = hn::Mul(hn::InterleaveLower(d, even, odd), weight(0, 0, i));
      total = hn::MulAdd(hn::InterleaveUpper(d, even, odd), weight(0, 1, i), total);
      if constexpr (Width == 4) {
        const Vector far_even = hn::InterleaveUpper(d, first, third);
        const Vector far_odd = hn::InterleaveUpper(d, second, fourth);
        total = hn::MulAdd(hn::InterleaveLower(d, far_even, far_odd), weight(0, 2, i), total);
        total = hn::MulAdd(hn::InterleaveUpper(d, far_even, far_odd), weight(0, 3, i), total);
      }
      hn::Store(total, d, values + i);
    }
  }

 private:
  static constexpr int lanes = HWY_ARCH_X86 && HWY_MAX_BYTES >= 32 ? 8 : 4;
  using Tag = hn::CappedTag<float, lanes>;
  using Vector = hn::Vec<Tag>;

  /// Does what `weigh_run` does, with the polynomials' coefficients held in registers.
  static HWY_INLINE void weigh_low_degree(const AxisKernel<float>& kernel, const float* fraction,
                                          int count, float (&out)[Width][run_length]) {
    const hn::CappedTag<float, 16> d;
    float power[Width][Width];
    for (int n = 0; n < Width; ++n) {
      for (int k = 0; k < Width; ++k) {
        power[n][k] = kernel.power[n][k];
      }
    }
    for (int i = 0; i < count; i += hn::Lanes(d)) {
      const auto t = hn::Load(d, fraction + i);
      for (int k = 0; k < Width; ++k) {
        auto w = hn::Set(d, power[Width - 1][k]);
        for (int n = Width - 2; n >= 0; --n) {
          w = hn::MulAdd(w, t, hn::Set(d, power[n][k]));
        }
        hn::Store(w, d, out[k] + i);
      }
    }
  }

  [[nodiscard]] HWY_INLINE Vector weight(int axis, int tap, Index i) const {
    return hn::Load(Tag(), weight_[axis][tap] + i);
  }

  /// Loads block b of 4 lanes from `from[4 * b] + at`.
  template <class D>
  static HWY_INLINE hn::Vec<D> load_blocks(D d, const float* const* from, Index at) {
    constexpr int blocks = hn::MaxLanes(D()) / 4;
    if constexpr (blocks == 1) {
      return hn::LoadU(d, *from + at);
    } else {
      const hn::Half<D> half;
      return hn::Combine(d, load_blocks(half, from + 2 * blocks, at), load_blocks(half, from, at));
    }
  }

  /// Adds one plane of taps to `so_far`, for outputs number `Lane`, `Lane + 4` and so on.
  template <int Rank, int Lane>
  [[nodiscard]] HWY_INLINE Vector add_plane(Vector so_far, Vector z, const float* const* from,
                                            Index at, Index row, Index i) const {
    Vector sum = load_blocks(Tag(), from + Lane, at);
    if constexpr (Rank > 1) {
      sum = hn::Mul(sum, hn::Broadcast<Lane>(weight(1, 0, i)));
      for (int j = 1; j < Width; ++j) {
        sum = hn::MulAdd(load_blocks(Tag(), from + Lane, at + j * row),
                         hn::Broadcast<Lane>(weight(1, j, i)), sum);
      }
    }
    return Rank == 3 ? hn::MulAdd(sum, hn::Broadcast<Lane>(z), so_far) : sum;
  }

  const Cells<float>& cells_;
  const int count_;
  HWY_ALIGN_MAX float weight_[max_rank][Width][run_length];
};

template <class T, int Width>
using TapSums = std::conditional_t<sizeof(T) == sizeof(float) && Width <= 4, BlockSums<Width>,
                                   RowSums<T, Width>>;
#endif

}  // namespace texwarp::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
