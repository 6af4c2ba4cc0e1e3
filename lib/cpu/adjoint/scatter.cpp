// The adjoint's scatter, without atomics. Each thread owns some channels, or a slab of the sums
// along their last axis. It visits, in a fixed order, all the outputs whose taps may land there.
#include <algorithm>
#include <array>

#include "cpu/adjoint/steps.hpp"
#include "cpu/positions/positions.hpp"
#include "cpu/rows.hpp"

#define HWY_TARGET_INCLUDE "cpu/adjoint/scatter.cpp"
#include "cpu/each_target.hpp"
#include "cpu/grid/run_weights-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace texwarp::detail::cpu::HWY_NAMESPACE {

/// The part of the sums that one thread owns: slab `number` of `slabs`, in a range of channels.
struct Share {
  Index first_channel;
  Index end_channel;
  Index number;
  Index slabs;

  /// The slab's bounds, if the last axis has `count` entries.
  [[nodiscard]] Index begin(Index count) const { return count * number / slabs; }
  [[nodiscard]] Index end(Index count) const { return count * (number + 1) / slabs; }
};

class Scatterer {
 public:
  Scatterer(const ScatterTask<double>& scatter, std::span<const Array> sums, const Share& share)
      : scatter_(scatter),
        task_(scatter.task),
        sums_(sums),
        share_(share),
        last_(task_.domain.rank - 1),
        begin_(share.begin(sums[0].size[last_])),
        end_(share.end(sums[0].size[last_])) {}

  void clear() const {
    for (const Array& sums : sums_) {
      for (Index channel = share_.first_channel; channel < share_.end_channel; ++channel) {
        double* first = static_cast<double*>(sums.data) + channel * sums.channel_stride;
        const Index count = sums.size[last_];
        std::fill(first + share_.begin(count) * sums.stride[last_],
                  first + share_.end(count) * sums.stride[last_], 0.0);
      }
    }
  }

  [[nodiscard]] bool meets(const Range& entries) const {
    return entries.high >= static_cast<double>(begin_) && entries.low < static_cast<double>(end_);
  }

  void run_generally(const OutputRun& run) const {
    for (int i = 0; i < run.count; ++i) {
      settle(run.at(i), share_.first_channel, share_.end_channel);
    }
  }

  /// The fast version of `run_generally`, for rank 2 or 3.
  template <int Width>
  void run(const OutputRun& run) const {
    Positions positions;
    find_positions(task_.mapping, run, positions);
    Taps<Width> taps;
    const RunMask placed = place(run, positions, taps);
    const Array& values = task_.writer.array;
    for (Index channel = share_.first_channel; channel < share_.end_channel; ++channel) {
      double value[run_length];
      read_run(
          values,
          {values.offset(run.first) + channel * values.channel_stride, values.stride[0], run.count},
          value);
      double* sums = static_cast<double*>(sums_[0].data) + channel * sums_[0].channel_stride;
      // Takes outputs `Width` apart. The taps of neighbours overlap, and a load stalls if it partly
      // overlaps a recent store.
      for (int phase = 0; phase < Width; ++phase) {
        for (int i = phase; i < run.count; i += Width) {
          if ((placed >> i & 1U) != 0 && is_finite(value[i])) {
            last_ == 2 ? add<3>(taps, i, value[i], sums) : add<2>(taps, i, value[i], sums);
          } else if ((placed >> i & 1U) != 0 || !task_.domain.fills()) {
            settle(run.at(i), channel, channel + 1);
          }
        }
      }
    }
  }

 private:
  template <int Width>
  struct Taps {
    /// The lattice index of each output's first tap.
    Index first[max_rank][run_length];
    HWY_ALIGN_MAX double weight[max_rank][Width][run_length];
  };

  /// Computes the run's taps and weights. Returns the outputs that are inside.
  template <int Width>
  RunMask place(const OutputRun& run, Positions& positions, Taps<Width>& taps) const {
    RunMask inside = 0;
    for (int i = 0; i < run.padded(); ++i) {
      inside |= RunMask{task_.domain.holds(positions.get(i))} << i;
    }
    for (int a = 0; a <= last_; ++a) {
      double* x = positions.axis[a];
      for (int i = 0; i < run.padded(); ++i) {
        const Cell<double> cell =
            lattice_cell((inside >> i & 1U) != 0 ? x[i] : 0, task_.domain.axis[a], task_.kernel[a],
                         Width, knot_tolerance<double>);
        taps.first[a][i] = cell.first;
        x[i] = cell.fraction;
      }
      weigh_run(task_.kernel[a], x, run.padded(), taps.weight[a]);
    }
    return inside;
  }

  template <int Rank, int Width>
  HWY_INLINE void add(const Taps<Width>& taps, int i, double value, double* sums) const {
    const Triple<Axis>& axis = task_.domain.axis;
    Index entry[Rank][Width];
    for (int a = 0; a < Rank; ++a) {
      const Index first = taps.first[a][i] - axis[a].first;
      const bool is_within = first >= 0 && first + Width <= axis[a].count;
      for (int k = 0; k < Width; ++k) {
        entry[a][k] = is_within ? first + k : axis[a].stored_at(taps.first[a][i] + k);
      }
    }
    const Index first = taps.first[0][i] - axis[0].first;
    const bool is_a_row = first >= 0 && first + Width <= axis[0].count;
    double across[Width];
    for (int k = 0; k < Width; ++k) {
      across[k] = value * taps.weight[0][k][i];
    }
    for (int outer = 0; outer < Width; ++outer) {
      const Index slab = entry[Rank - 1][outer];
      for (int j = 0; slab >= begin_ && slab < end_ && j < (Rank == 3 ? Width : 1); ++j) {
        const double weight =
            taps.weight[Rank - 1][outer][i] * (Rank == 3 ? taps.weight[1][j][i] : 1);
        double* row = sums + slab * sums_[0].stride[Rank - 1] +
                      (Rank == 3 ? entry[1][j] * sums_[0].stride[1] : 0);
        if (is_a_row) {
          add_row(across, weight, row + first);
        } else {
          for (int k = 0; k < Width; ++k) {
            row[entry[0][k]] += weight * across[k];
          }
        }
      }
    }
  }

  template <int Width>
  static HWY_INLINE void add_row(const double (&across)[Width], double weight, double* row) {
    namespace hn = hwy::HWY_NAMESPACE;
    const hn::CappedTag<double, Width == 4 ? 4 : 2> d;
    for (int k = 0; k < Width; k += hn::Lanes(d)) {
      hn::StoreU(hn::MulAdd(hn::LoadU(d, across + k), hn::Set(d, weight), hn::LoadU(d, row + k)), d,
                 row + k);
    }
  }

  HWY_NOINLINE void settle(const Triple<Index>& at, Index first_channel, Index end_channel) const {
    const Array& values = task_.writer.array;
    scatter_.with_footprint(at, 0, [&](const Footprint& footprint) {
      const Array& sums = sums_[footprint.level];
      const Index begin = share_.begin(sums.size[last_]) * sums.stride[last_];
      const Index end = share_.end(sums.size[last_]) * sums.stride[last_];
      for (Index channel = first_channel; channel < end_channel; ++channel) {
        const auto value = values.load<double>(values.offset(at) + channel * values.channel_stride);
        double* first = static_cast<double*>(sums.data) + channel * sums.channel_stride;
        scatter_.for_each_tap(footprint, [&](Index offset, double weight) {
          if (offset >= begin && offset < end) {
            first[offset] += weight * value;
          }
        });
      }
    });
  }

  const ScatterTask<double>& scatter_;
  const SplineTask<double>& task_;
  std::span<const Array> sums_;
  Share share_;
  int last_;
  Index begin_;
  Index end_;
};

/// The entries of the last axis that a run's taps may land on.
Range entries_reached(const SplineTask<double>& task, const OutputRun& run) {
  const int last = task.domain.rank - 1;
  const Axis& axis = task.domain.axis[last];
  Positions positions;
  find_positions(task.mapping, run, positions);
  Range range = Range::empty();
  std::for_each_n(positions.axis[last], run.count, [&](double x) { range.include(x); });
  const auto top = static_cast<double>(axis.count - 1);
  const int reach = task.width / 2 + 1;
  const double low = range.low - static_cast<double>(axis.first + reach);
  const double high = range.high - static_cast<double>(axis.first - reach);
  if ((axis.boundary == Boundary::wrap && (low < 0 || high > top)) ||
      task.domain.outside == Outside::nearest) {
    return {0, top};
  }
  // Under a mirroring boundary, taps past an end land the same distance inside it.
  return {std::min(low, is_periodic(axis.boundary) ? 2 * top - high : top),
          std::max(high, is_periodic(axis.boundary) ? -low : 0)};
}

void scatter_all(const ScatterTask<double>& scatter, std::span<const Array> sums,
                 const Threads& threads) {
  constexpr Index least_taps_a_thread = 1 << 16;
  const SplineTask<double>& task = scatter.task;
  const Array& values = task.writer.array;
  const Triple<Index>& size = values.size;
  const bool is_plain = !scatter.is_gaussian && sums.size() == 1;
  const std::array quick{&Scatterer::run<2>, &Scatterer::run<4>, &Scatterer::run<6>};
  const auto run = is_plain && task.domain.rank > 1 && task.width <= 6 ? quick[task.width / 2 - 1]
                                                                       : &Scatterer::run_generally;
  const Index owners = std::clamp<Index>(
      values.elements() * task.width * task.width / least_taps_a_thread, 1, threads.count);
  const Index groups = std::min(owners, values.channels);
  const Index slabs = std::min(owners / groups, sums[0].size[task.domain.rank - 1]);
  const Index runs_a_row = divide_up(size[0], run_length);
  const auto number_of = [&](const Triple<Index>& at) {
    return (at[2] * size[1] + at[1]) * runs_a_row + at[0] / run_length;
  };
  std::vector<Range> reached(is_plain && slabs > 1 ? runs_a_row * size[1] * size[2] : 0);
  if (!reached.empty()) {
    for_each_run(size, threads.during(0, 0.1), [&](const Triple<Index>& at, int count) {
      reached[number_of(at)] = entries_reached(task, {at, count});
    });
  }
  parallel_for(groups * slabs, threads.during(0.1, 0.1), [&](Index i, int /*worker*/) {
    const Index group = i / slabs;
    const Scatterer own(scatter, sums,
                        {values.channels * group / groups, values.channels * (group + 1) / groups,
                         i % slabs, slabs});
    own.clear();
    for_each_run(size, threads.during(0.1, 1).at_most(1), [&](const Triple<Index>& at, int count) {
      if (reached.empty() || own.meets(reached[number_of(at)])) {
        (own.*run)({at, count});
      }
    });
  });
}

}  // namespace texwarp::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace texwarp::detail::cpu {

HWY_EXPORT(scatter_all);

void scatter_values(const ScatterTask<double>& scatter, std::span<const Array> sums,
                    const Threads& threads) {
  Threads eager = threads;
  // There is only one part per thread, so the caller cannot afford to time one alone first.
  eager.may_be_brief = false;
  HWY_DYNAMIC_DISPATCH(scatter_all)(scatter, sums, eager);
}

}  // namespace texwarp::detail::cpu
#endif
