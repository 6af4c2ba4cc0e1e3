// Splits the coordinates of a linear warp into whole numbers (cells) and float fractions.
// Highway's include guard, which lets the header be included once for each instruction set.
#if defined(TEXWARP_CPU_LINEAR_CELLS) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXWARP_CPU_LINEAR_CELLS
#undef TEXWARP_CPU_LINEAR_CELLS
#else
#define TEXWARP_CPU_LINEAR_CELLS
#endif

#include <algorithm>
#include <cmath>
#include <cstring>
#include <texwarp/math/mapping.hpp>

#include "cpu/lanes-inl.hpp"
#include "cpu/positions/words.hpp"

HWY_BEFORE_NAMESPACE();
namespace texwarp::detail::cpu::HWY_NAMESPACE {

using Floats = hn::CappedTag<float, 16>;
using Ints = hn::RebindToSigned<Floats>;
using Words = hn::RebindToUnsigned<Floats>;
constexpr int float_lanes = hn::MaxLanes(Floats());

/// A coordinate that is not finite, or is as large as `far_cell`, is marked with `lost_cell`.
constexpr double far_cell = 0x1p28;
constexpr std::int32_t lost_cell = -(1 << 30);

struct Split {
  hn::Vec<Ints> cell;
  /// From 0 to 1.
  hn::Vec<Floats> fraction;
};

template <int Rank>
struct LinearCells {
  HWY_ALIGN_MAX std::int32_t whole[Rank][linear_run_length];
  HWY_ALIGN_MAX float fraction[Rank][linear_run_length];

  /// Splits `count` coordinates, a multiple of 16, and stores them from output `first` on.
  HWY_INLINE void split(int a, const double* x, int first, int count) {
    const hn::CappedTag<double, 8> d;
    const hn::Rebind<float, decltype(d)> df;
    const hn::Rebind<std::int32_t, decltype(d)> di;
    for (int i = 0; i < count; i += hn::Lanes(d)) {
      const auto given = hn::Load(d, x + i);
      const auto held = hn::IfThenElse(hn::Lt(hn::Abs(given), hn::Set(d, far_cell)), given,
                                       hn::Set(d, lost_cell));
      hn::Store(hn::DemoteTo(di, hn::Floor(held)), di, whole[a] + first + i);
      hn::Store(hn::DemoteTo(df, hn::Sub(held, hn::Floor(held))), df, fraction[a] + first + i);
    }
  }

  HWY_INLINE Split operator()(int a, int i) const {
    return {hn::Load(Ints(), whole[a] + i), hn::Load(Floats(), fraction[a] + i)};
  }
};

/// Splits the coordinates of an affine grid. Every run has the same offsets from its first output,
/// so those are split once, and added to each run's start.
template <int Rank>
class AffineCells {
 public:
  /// Whether all the grid's coordinates are smaller than `far_cell`.
  static bool suits(const AffineMap& map, const Triple<Index>& size) {
    for (int a = 0; a < Rank; ++a) {
      double reach = std::abs(map.m[a][max_rank]);
      for (int b = 0; b < max_rank; ++b) {
        reach += std::abs(map.m[a][b]) * static_cast<double>(size[b] + float_lanes);
      }
      if (!(reach < far_cell)) {
        return false;
      }
    }
    return true;
  }

  HWY_NOINLINE AffineCells(const AffineMap& map, Index row_length) : map_(map) {
    const auto count = static_cast<int>(min_of<Index>(round_up(row_length, 16), linear_run_length));
    HWY_ALIGN_MAX double steps[linear_run_length];
    for (int a = 0; a < Rank; ++a) {
      for (int i = 0; i < count; ++i) {
        steps[i] = map.m[a][0] * i;
      }
      steps_.split(a, steps, 0, count);
    }
  }

  class Run {
   public:
    HWY_INLINE Run(const AffineCells& cells, const Triple<Index>& first) : steps_(cells.steps_) {
      for (int a = 0; a < Rank; ++a) {
        const double x = cells.map_.row(a, to_double(first));
        start_[a] = {hn::Set(Ints(), static_cast<std::int32_t>(std::floor(x))),
                     hn::Set(Floats(), static_cast<float>(x - std::floor(x)))};
      }
    }

    HWY_INLINE Split operator()(int a, int i) const {
      const Split step = steps_(a, i);
      const auto one = hn::Set(Floats(), 1);
      const auto cell = hn::Add(start_[a].cell, step.cell);
      const auto sum = hn::Add(start_[a].fraction, step.fraction);
      const auto carries = hn::Ge(sum, one);
      return {
          hn::IfThenElse(hn::RebindMask(Ints(), carries), hn::Add(cell, hn::Set(Ints(), 1)), cell),
          hn::IfThenElse(carries, hn::Sub(sum, one), sum)};
    }

   private:
    const LinearCells<Rank>& steps_;
    Split start_[Rank];
  };

 private:
  AffineMap map_;
  LinearCells<Rank> steps_;
};

}  // namespace texwarp::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
