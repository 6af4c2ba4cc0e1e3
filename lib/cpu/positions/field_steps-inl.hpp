// Displacement fields, B-spline deformations and coordinate maps, a run of positions at a time.
// Highway's include guard, which lets the header be included once for each instruction set.
#if defined(TEXWARP_CPU_FIELD_STEPS) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXWARP_CPU_FIELD_STEPS
#undef TEXWARP_CPU_FIELD_STEPS
#else
#define TEXWARP_CPU_FIELD_STEPS
#endif

#include <hwy/highway.h>

#include <bit>
#include <cstdlib>

#include "cpu/positions/coordinates-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace texwarp::detail::cpu::HWY_NAMESPACE {

/// The vector form of `look_up`, for a field of `Rank` axes and channels with `Taps` taps per axis.
/// Where `look_up` would repeat an edge sample, this moves the cell inward instead, so that the
/// taps of a row are always adjacent in memory.
template <int Rank, int Taps>
class FieldRun {
 public:
  FieldRun(const MapStep& step, const OutputRun& run, Positions& positions)
      : step_(step), field_(step.arrays[0]), run_(run), positions_(positions) {}

  /// Applies the step to the positions. Returns false, and moves none, for an unsupported layout.
  bool move() {
    apply_affine(step_.before, positions_, run_.padded(), index_);
    bool on_entries = Taps == 2;
    for (int a = 0; a < Rank; ++a) {
      on_entries = snap(a) && on_entries;
    }
    if (!on_entries && !(field_.size[0] >= Taps && (is_planar() || is_interleaved()))) {
      return false;
    }
    const bool narrow = field_.type == ElementType::float32;
    if (on_entries) {
      narrow ? read_entries<float>() : read_entries<double>();
    } else {
      for (int a = 0; a < Rank; ++a) {
        weigh(a);
      }
      narrow ? interpolate<float>() : interpolate<double>();
    }
    apply_values();
    return true;
  }

 private:
  static constexpr int lead = Taps / 2 - 1;

  [[nodiscard]] bool is_planar() const { return field_.stride[0] == 1; }
  [[nodiscard]] bool is_interleaved() const {
    return field_.stride[0] == Rank && std::abs(field_.channel_stride) == 1;
  }

  /// Clamps the indices on axis `a` to the field, and snaps those within `tie_tolerance` of an
  /// entry onto it. Returns whether all of them are then on an entry.
  bool snap(int a) {
    const CoordinateTag d;
    const Index size = field_.size[a];
    const Interval rim =
        inside_of(size - 2 * lead, Taps == 2 ? Outside::fill : Outside::fill_centres);
    const Interval reach{rim.low + lead, rim.high + lead};
    const auto last = static_cast<double>(size - 1 - lead);
    const int padded = run_.padded();
    double* index = index_.axis[a];
    unreached_ |= all_within(index, padded, reach) ? 0 : find_outside(index, padded, reach);
    Coordinates between = splat(0);
    for (int i = 0; i < padded; i += hn::Lanes(d)) {
      Coordinates x = hn::Load(d, index + i);
      x = clamp_between(hn::IfThenElseZero(is_within(x, reach), x), lead, last);
      const Coordinates cell = hn::Floor(hn::Add(x, splat(tie_tolerance)));
      x = hn::IfThenElse(hn::Gt(hn::Sub(x, cell), splat(tie_tolerance)), x, cell);
      between = hn::Max(between, hn::Sub(x, cell));
      hn::Store(x, d, index + i);
    }
    return hn::AllTrue(d, hn::Eq(between, splat(0)));
  }

  template <class E>
  void read_entries() {
    const CoordinateTag d;
    for (int a = 0; a < Rank; ++a) {
      const auto stride = static_cast<double>(field_.stride[a]);
      for (int i = 0; i < run_.padded(); i += hn::Lanes(d)) {
        add_to_offsets(a, hn::Load(d, index_.axis[a] + i), stride, offset_ + i);
      }
    }
    for (int i = 0; i < run_.padded(); ++i) {
      const E* entry = static_cast<const E*>(field_.data) + offset_[i];
      for (int c = 0; c < Rank; ++c) {
        value_[c][i] = entry[c * field_.channel_stride];
      }
    }
  }

  void weigh(int a) {
    const CoordinateTag d;
    const auto last_cell = static_cast<double>(max_of<Index>(field_.size[a] - 2 - lead, 0));
    const auto stride = static_cast<double>(field_.stride[a]);
    for (int i = 0; i < run_.padded(); i += hn::Lanes(d)) {
      const Coordinates x = hn::Load(d, index_.axis[a] + i);
      const Coordinates cell = hn::Min(hn::Floor(x), splat(last_cell));
      add_to_offsets(a, hn::Sub(cell, splat(lead)), stride, offset_ + i);
      const Coordinates t = hn::Sub(x, cell);
      store_weights(hn::Sub(splat(1), t), weight_[a][0] + i, weight_[a][Taps / 2] + i);
      store_weights(t, weight_[a][Taps - 1] + i, weight_[a][lead] + i);
    }
  }

  /// The kernel is symmetric: `t` gives the last and second weights, and 1 - t gives the other two.
  static void store_weights(Coordinates t, double* outer, double* inner) {
    const CoordinateTag d;
    if constexpr (Taps == 2) {
      hn::Store(t, d, outer);
    } else {
      const Coordinates square = hn::Mul(t, t);
      hn::Store(hn::Mul(hn::Mul(square, t), splat(1.0 / 6)), d, outer);
      hn::Store(hn::MulAdd(square, hn::MulAdd(t, splat(0.5), splat(-1)), splat(2.0 / 3)), d, inner);
    }
  }

  /// Sums the taps over y and z. Whether the field is planar or interleaved, a row of taps consists
  /// of `Rank` groups of `Taps` adjacent elements, which start `part` elements apart.
  template <class E>
  HWY_INLINE void sum_rows(const E* first, Index part, int i, double* __restrict sums) const {
    const hn::CappedTag<double, Taps> d;
    const auto load = [&](const E* from) {
      if constexpr (sizeof(E) == sizeof(double)) {
        return hn::LoadU(d, from);
      } else {
        return hn::PromoteTo(d, hn::LoadU(hn::Rebind<float, decltype(d)>(), from));
      }
    };
    const Index row = field_.size[1] > 1 ? field_.stride[1] : 0;
    const Index plane = field_.size[2] > 1 ? field_.stride[2] : 0;
    for (int lane = 0; lane < Taps; lane += hn::Lanes(d)) {
      auto sum0 = hn::Zero(d);
      auto sum1 = hn::Zero(d);
      auto sum2 = hn::Zero(d);
#pragma GCC unroll 2
      for (int k = 0; k < (Rank == 3 ? Taps : 1); ++k) {
        for (int j = 0; j < Taps; ++j) {
          const auto w = hn::Set(d, weight_[1][j][i] * (Rank == 3 ? weight_[Rank - 1][k][i] : 1));
          const E* taps = first + k * plane + j * row + lane;
          sum0 = hn::MulAdd(load(taps), w, sum0);
          sum1 = hn::MulAdd(load(taps + part), w, sum1);
          sum2 = Rank == 3 ? hn::MulAdd(load(taps + 2 * part), w, sum2) : sum2;
        }
      }
      hn::StoreU(sum0, d, sums + lane);
      hn::StoreU(sum1, d, sums + Taps + lane);
      hn::StoreU(sum2, d, sums + 2 * Taps + lane);
    }
  }

  template <class E>
  void interpolate() {
    const bool planar = is_planar();
    const Index lowest = planar ? 0 : min_of<Index>((Rank - 1) * field_.channel_stride, 0);
    const E* data = static_cast<const E*>(field_.data) + lowest;
    const Index part = planar ? field_.channel_stride : Taps;
    const Index next_channel = planar ? Taps : field_.channel_stride;
    const Index next_tap = field_.stride[0];
    double sums[max_rank * Taps];
    for (int i = 0; i < run_.padded(); ++i) {
      // A run along the x axis of a coarse field reuses its y and z sums until it crosses a knot.
      if (i == 0 || index_.axis[1][i] != index_.axis[1][i - 1] ||
          index_.axis[Rank - 1][i] != index_.axis[Rank - 1][i - 1] ||
          offset_[i] != offset_[i - 1]) {
        sum_rows(data + offset_[i], part, i, sums);
      }
      for (int c = 0; c < Rank; ++c) {
        const double* taps = sums - lowest + c * next_channel;
        double value = weight_[0][0][i] * taps[0];
        for (int k = 1; k < Taps; ++k) {
          value += weight_[0][k][i] * taps[k * next_tap];
        }
        value_[c][i] = value;
      }
    }
  }

  void apply_values() {
    const CoordinateTag d;
    const int padded = run_.padded();
    const bool replaces = step_.kind == MapStep::Kind::coordinates;
    const Interval finite = inside_of(0, Outside::extend);
    // Non-finite results are redone one by one, since they may come from a tap of weight 0.
    RunMask spoiled = 0;
    for (const double* value : value_) {
      spoiled |= all_within(value, padded, finite) ? 0 : find_outside(value, padded, finite);
    }
    for (RunMask left = (spoiled | unreached_) & run_.all(); left != 0; left &= left - 1) {
      const int i = std::countr_zero(left);
      if ((unreached_ >> i & 1U) == 0) {
        apply_step_to(step_, positions_, i);
      } else if (replaces) {
        positions_.set(i, {{not_a_number<double>(), 0, 0}});
      }
      for (int c = 0; c < Rank; ++c) {
        value_[c][i] = replaces ? positions_.axis[c][i] : 0;
      }
    }
    for (int c = 0; c < Rank; ++c) {
      for (int i = 0; i < padded; i += hn::Lanes(d)) {
        const Coordinates start = replaces ? splat(0) : hn::Load(d, positions_.axis[c] + i);
        hn::Store(hn::Add(start, hn::Load(d, value_[c] + i)), d, positions_.axis[c] + i);
      }
    }
  }

  const MapStep& step_;
  const Array& field_;
  const OutputRun run_;
  Positions& positions_;
  RunMask unreached_ = 0;
  Positions index_;
  alignas(64) std::int64_t offset_[run_length];
  alignas(64) double weight_[Rank][Taps][run_length];
  alignas(64) double value_[Rank][run_length];
};

template <int Taps>
bool move_by_field(const MapStep& step, const OutputRun& run, Positions& positions) {
  const Index rank = step.arrays[0].channels;
  return rank == 3 ? FieldRun<3, Taps>(step, run, positions).move()
                   : rank == 2 && FieldRun<2, Taps>(step, run, positions).move();
}

}  // namespace texwarp::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
