// Finds the taps of a run of pixels of a 2-D warp, given their positions.
// Highway's include guard, which lets the header be included once for each instruction set.
#if defined(TEXWARP_CPU_FRAME_LOCATOR) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXWARP_CPU_FRAME_LOCATOR
#undef TEXWARP_CPU_FRAME_LOCATOR
#else
#define TEXWARP_CPU_FRAME_LOCATOR
#endif

#include "cpu/grid/frame_runs-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace texwarp::detail::cpu::HWY_NAMESPACE {

HWY_INLINE RunMask set_of(hn::Mask<Doubles> mask, int first) {
  std::uint8_t bits[8] = {};
  hn::StoreMaskBits(Doubles(), mask, bits);
  return RunMask{bits[0]} << first;
}

HWY_INLINE hn::Mask<Doubles> holds(const Interval& interval, hn::Vec<Doubles> x) {
  return hn::And(hn::Ge(x, hn::Set(Doubles(), interval.low)),
                 hn::Lt(x, hn::Set(Doubles(), interval.high)));
}

/// Classifies the pixels of a run: within the image, at its edge, filled or kept.
class Locator {
 public:
  /// `taps` is 1 for the nearest kernel. Each row of taps is loaded as `loaded` elements, which may
  /// run past the taps, but not past the image, nor into a gap between its rows.
  HWY_NOINLINE Locator(const FrameTask& task, const FramePair& frame, int taps, Index loaded)
      : task_(task), frame_(frame), lead_(lead_of(task.width)) {
    const Array& image = frame.image;
    last_offset_ = static_cast<double>((image.size[1] - taps) * image.stride[1] +
                                       image.size[0] * image.channels - loaded);
    for (int a = 0; a < 2; ++a) {
      const auto size = static_cast<double>(image.size[a]);
      cells_within_[a] = {lead_, size - taps + 1 + lead_};
      const bool ends = task.boundary[a] == Boundary::constant && task.blends_to_fill;
      cells_in_reach_[a] = ends ? Interval{lead_ + 1 - taps, size + lead_}
                                : inside_of(image.size[a], Outside::extend);
      folds_[a] =
          frame.inside[a].holds(-farthest_quick) && frame.inside[a].holds(farthest_quick) &&
          !task.kernel[a].is_nearest() &&
          (is_periodic(task.boundary[a]) || (task.boundary[a] == Boundary::clamp && taps == 2));
    }
    if (image.stride[1] != image.size[0] * image.channels) {
      cells_within_[0].high -= static_cast<double>(divide_up(loaded, image.channels) - taps);
    }
  }

  /// Sets the run's masks, offsets and fractions. It may replace a position by an equivalent one.
  HWY_NOINLINE void operator()(Pixels& run) const {
    run.filled = run.kept = 0;
    find_within(run);
    if (run.within != run.all() && (folds_[0] || folds_[1])) {
      fold(run);
      find_within(run);
    }
    if (run.within != run.all()) {
      settle_outliers(run);
    }
  }

  /// Whether a pixel is inside, and not so far out that `first_tap` could overflow.
  [[nodiscard]] bool is_near(const Pixels& run, int i) const {
    const double x = run.position[0][i];
    const double y = run.position[1][i];
    return frame_.inside[0].holds(x) && frame_.inside[1].holds(y) &&
           abs_of(x) + abs_of(y) < farthest_quick;
  }

  /// The lattice index of the first tap of a pixel that `is_near`. It matches the run's fractions.
  [[nodiscard]] int first_tap(const Pixels& run, int a, int i) const {
    return static_cast<int>(floor_of(run.position[a][i] + task_.shift[a]) - lead_);
  }

 private:
  HWY_NOINLINE void find_within(Pixels& run) const {
    // A local copy can stay in registers while the run is written.
    const Locator self = *this;
    const Interval quick[] = {frame_.quick[0], frame_.quick[1]};
    const double shift[] = {task_.shift[0], task_.shift[1]};
    const double stride[] = {static_cast<double>(frame_.image.channels),
                             static_cast<double>(frame_.image.stride[1])};
    const Doubles d;
    const hn::Rebind<float, Doubles> df;
    const hn::RebindToSigned<Doubles> di;
    // Adding a whole number to this leaves that number in the low bits, which converts it to int64.
    const auto carrier = hn::Set(d, 0x1p52);
    RunMask within = 0;
    for (int i = 0, count = run.padded(); i < count; i += hn::Lanes(d)) {
      auto offset = hn::Set(d, -self.lead_ * (stride[0] + stride[1]));
      const auto along = [&](int a) {
        const auto x = hn::Load(d, run.position[a] + i);
        const auto shifted = hn::Add(x, hn::Set(d, shift[a]));
        const auto cell = hn::Floor(shifted);
        hn::Store(hn::DemoteTo(df, hn::Sub(shifted, cell)), df, run.fraction[a] + i);
        offset = hn::MulAdd(cell, hn::Set(d, stride[a]), offset);
        return hn::And(holds(quick[a], x), holds(self.cells_within_[a], cell));
      };
      const auto across = along(0);
      const auto down = along(1);
      const auto safe =
          hn::And(hn::And(across, down), hn::Le(offset, hn::Set(d, self.last_offset_)));
      const auto carried = hn::Add(hn::IfThenElseZero(safe, offset), carrier);
      hn::Store(hn::BitCast(di, hn::Xor(carried, carrier)), di, run.offset + i);
      within |= set_of(safe, i);
    }
    run.within = within & run.all();
  }

  /// The vector form of `Axis::fold`. For the linear kernel under `clamp`, it clamps the positions.
  void fold(Pixels& run) const {
    const Doubles d;
    for (int a = 0; a < 2; ++a) {
      const Axis axis = task_.axis(frame_, a);
      const auto cycle = hn::Set(d, axis.period());
      const auto back = hn::Sub(cycle, hn::Set(d, axis.boundary == Boundary::reflect ? 1 : 0));
      // Just inside the last cell, closer to its end than a float or a test for ties can resolve.
      const auto last = hn::Set(d, static_cast<double>(axis.size - 1) - 0x1p-30);
      for (int i = 0; folds_[a] && i < run.padded(); i += hn::Lanes(d)) {
        const auto x = hn::Load(d, run.position[a] + i);
        auto folded = hn::Max(hn::Min(x, last), hn::Zero(d));
        if (axis.boundary != Boundary::clamp) {
          folded = hn::NegMulAdd(hn::Floor(hn::Div(x, cycle)), cycle, x);
          folded =
              axis.boundary == Boundary::wrap ? folded : hn::Min(folded, hn::Sub(back, folded));
        }
        hn::Store(hn::IfThenElse(hn::Lt(hn::Abs(x), hn::Set(d, farthest_quick)), folded, x), d,
                  run.position[a] + i);
      }
    }
  }

  void settle_outliers(Pixels& run) const {
    const Doubles d;
    RunMask inside = run.all();
    RunMask in_reach = run.all();
    for (int a = 0; a < 2; ++a) {
      RunMask inside_axis = 0;
      RunMask reach_axis = 0;
      for (int i = 0; i < run.padded(); i += hn::Lanes(d)) {
        const auto x = hn::Load(d, run.position[a] + i);
        inside_axis |= set_of(holds(frame_.inside[a], x), i);
        reach_axis |= set_of(holds(cells_in_reach_[a], hn::Add(x, hn::Set(d, task_.shift[a]))), i);
      }
      inside &= inside_axis;
      in_reach &= reach_axis;
    }
    run.filled = inside & ~in_reach;
    if (task_.outside != Outside::nearest) {
      (task_.outside == Outside::keep ? run.kept : run.filled) |= run.all() & ~inside;
    }
  }

  const FrameTask& task_;
  const FramePair& frame_;
  double lead_;
  double last_offset_;
  Interval cells_within_[2];
  /// Outside these cells, every tap reads the fill value.
  Interval cells_in_reach_[2];
  bool folds_[2];
};

/// What all the runs of a frame share.
template <class E>
struct Warp {
  Warp(const FrameTask& given, const FramePair& pair, int taps, int row_elements)
      : task(given),
        frame(pair),
        channels(static_cast<int>(pair.image.channels)),
        loaded(row_elements),
        locator(given, pair, taps, row_elements) {
    for (int c = 0; c < most_frame_channels; ++c) {
      fill[c] = Finish<double>{}.to<E>(task.exact_fill[c]);
    }
  }

  /// Computes the run's positions and locates its taps. Returns the address of its first output.
  E* place(const Triple<Index>& at, int count, Pixels& run) const {
    run.x = static_cast<int>(at[0]);
    run.y = static_cast<int>(at[1]);
    run.count = count;
    find_positions(task, frame, run);
    locator(run);
    return static_cast<E*>(frame.output.data) + frame.output.offset(at);
  }

  HWY_NOINLINE void cover(const Threads& threads,
                          void (*run)(const Warp&, const Triple<Index>&, int)) const {
    for_each_run(frame.output.size, threads,
                 [&](const Triple<Index>& at, int count) { run(*this, at, count); });
  }

  [[nodiscard]] const E* image() const { return static_cast<const E*>(frame.image.data); }

  const FrameTask& task;
  const FramePair& frame;
  int channels;
  /// The number of elements that are loaded for each row of taps.
  int loaded;
  Locator locator;
  E fill[most_frame_channels];
};

}  // namespace texwarp::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
