// The CPU's quick sampler. Positions and weights are worked out for a run of outputs at once, an
// output to a lane; each output then sums its rows of taps, a tap to a lane.
#include <algorithm>
#include <bit>

#include "cpu/blocks.hpp"
#include "cpu/rows.hpp"
#include "cpu/samplers.hpp"

#define HWY_TARGET_INCLUDE "cpu/gather.cpp"
#include "cpu/each_target.hpp"
#include "cpu/run_weights-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace texwarp::detail::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// The outputs of one run, and where their taps are.
template <class T>
struct Cells {
  Triple<Index> first;
  /// Null unless the outputs are points out of order.
  const std::uint32_t* order;
  int count;
  /// A bit for each output that the outside rule has settled.
  std::uint64_t settled;
  HWY_ALIGN_MAX double position[max_rank][run_length];
  /// Of the first tap; a double holds it exactly.
  HWY_ALIGN_MAX double offset[run_length];
  HWY_ALIGN_MAX T fraction[max_rank][run_length];

  [[nodiscard]] Triple<Index> at(int i) const {
    return {{order != nullptr ? order[first[0] + i] : first[0] + i, first[1], first[2]}};
  }
  [[nodiscard]] bool is_settled(int i) const { return (settled >> i & 1U) != 0; }
  /// Whole vectors are worked on, so the arrays are filled this far.
  [[nodiscard]] int padded() const { return static_cast<int>(round_up(count, 16)); }
};

template <class T>
using Tag = hn::CappedTag<T, 16>;

template <class T>
void find_positions(const Task& task, Cells<T>& cells) {
  const Mapping& mapping = task.mapping;
  if (mapping.point_rank > 0 || mapping.step_count > 0) {
    for (int i = 0; i < cells.padded(); ++i) {
      const Triple<double> p = i < cells.count ? mapping(cells.at(i)) : Triple<double>{};
      for (int a = 0; a < max_rank; ++a) {
        cells.position[a][i] = p[a];
      }
    }
    return;
  }
  const Tag<double> d;
  const Triple<double> start = mapping.affine(
      {{0, static_cast<double>(cells.first[1]), static_cast<double>(cells.first[2])}});
  for (int i = 0; i < cells.padded(); i += hn::Lanes(d)) {
    const auto x = hn::Iota(d, static_cast<double>(cells.first[0] + i));
    for (int a = 0; a < task.domain.rank; ++a) {
      const auto slope = hn::Set(d, mapping.affine.m[a][0]);
      hn::Store(hn::MulAdd(slope, x, hn::Set(d, start[a])), d, cells.position[a] + i);
    }
  }
}

/// For an output whose cell is not in the image.
template <class T>
void locate_outlier(const Sampling<T>& sampling, Cells<T>& cells, int i) {
  const SplineTask<T>& task = sampling.task;
  Triple<double> p{};
  for (int a = 0; a < task.domain.rank; ++a) {
    p[a] = cells.position[a][i];
  }
  const Verdict verdict = judge(task.domain, p);
  const bool settled = verdict == Verdict::fill || verdict == Verdict::keep;
  if (verdict == Verdict::fill) {
    task.writer.write_fill(task.writer.array.offset(cells.at(i)));
  }
  cells.settled |= std::uint64_t{settled} << i;
  Triple<Index> first{};
  for (int a = 0; a < task.domain.rank; ++a) {
    const Cell<T> cell =
        settled ? Cell<T>{} : stored_cell(p[a], task.domain.axis[a], task.kernel[a], task.width);
    first[a] = cell.first;
    cells.fraction[a][i] = cell.fraction;
  }
  cells.offset[i] = static_cast<double>(first[0] + first[1] * sampling.texels.row +
                                        first[2] * sampling.texels.plane);
}

template <class T>
void locate(const Sampling<T>& sampling, Cells<T>& cells) {
  const SplineTask<T>& task = sampling.task;
  const Tag<double> d;
  const hn::Rebind<T, Tag<double>> narrow;
  const Index strides[] = {1, sampling.texels.row, sampling.texels.plane};
  std::uint64_t outliers = 0;
  for (int a = 0; a < task.domain.rank; ++a) {
    const QuickAxis quick = quick_axis(task.domain, a, task.kernel[a], task.width);
    const auto low = hn::Set(d, quick.range.low);
    const auto high = hn::Set(d, quick.range.high);
    const auto to_first = hn::Set(d, quick.to_first);
    const auto stride = hn::Set(d, static_cast<double>(strides[a]));
    for (int i = 0; i < cells.padded(); i += hn::Lanes(d)) {
      const auto x = hn::Load(d, cells.position[a] + i);
      const auto shifted = hn::Add(x, hn::Set(d, quick.shift));
      const auto cell = hn::Floor(shifted);
      if constexpr (sizeof(T) == sizeof(double)) {
        hn::Store(hn::Sub(shifted, cell), d, cells.fraction[a] + i);
      } else {
        hn::Store(hn::DemoteTo(narrow, hn::Sub(shifted, cell)), narrow, cells.fraction[a] + i);
      }
      const auto so_far = a == 0 ? hn::Zero(d) : hn::Load(d, cells.offset + i);
      hn::Store(hn::MulAdd(hn::Add(cell, to_first), stride, so_far), d, cells.offset + i);
      const auto within = hn::And(hn::Ge(x, low), hn::Lt(x, high));
      if (!hn::AllTrue(d, within)) {
        std::uint8_t bits[8] = {};
        hn::StoreMaskBits(d, hn::Not(within), bits);
        outliers |= std::uint64_t(bits[0] | bits[1] << 8U) << i;
      }
    }
  }
  cells.settled = 0;
  for (; outliers != 0 && std::countr_zero(outliers) < cells.count; outliers &= outliers - 1) {
    locate_outlier(sampling, cells, std::countr_zero(outliers));
  }
}

template <class T, int Width>
struct Weights {
  /// The taps of a row fill a power of two of lanes; the rest have no weight.
  static constexpr int row_lanes = std::bit_ceil(unsigned{Width});
  using RowTag = hn::CappedTag<T, row_lanes>;

  HWY_ALIGN_MAX T x[run_length][row_lanes];
  HWY_ALIGN_MAX T y[Width][run_length];
  HWY_ALIGN_MAX T z[Width][run_length];

  void find(const SplineTask<T>& task, const Cells<T>& cells) {
    if (task.kernel[0].degree < Width) {
      along_row<Width - 1>(task.kernel[0], cells);
    } else {
      along_row<max_degree<T>>(task.kernel[0], cells);
    }
    for (int a = 1; a < task.domain.rank; ++a) {
      weigh_run(task.kernel[a], cells.fraction[a], cells.padded(), a == 1 ? y : z);
    }
  }

 private:
  template <int Degree>
  void along_row(const AxisKernel<T>& kernel, const Cells<T>& cells) {
    const RowTag d;
    HWY_ALIGN_MAX T power[Degree + 1][row_lanes] = {};
    for (int n = 0; n <= Degree; ++n) {
      std::copy_n(kernel.power[n], Width, power[n]);
    }
    for (int lane = 0; lane < Width; lane += hn::Lanes(d)) {
      for (int i = 0; i < cells.count; ++i) {
        const auto t = hn::Set(d, cells.fraction[0][i]);
        auto w = hn::Load(d, power[Degree] + lane);
        for (int n = Degree - 1; n >= 0; --n) {
          w = hn::MulAdd(w, t, hn::Load(d, power[n] + lane));
        }
        hn::Store(w, d, x[i] + lane);
      }
    }
  }
};

template <int Rank, class T, int Width>
void sum_taps(const LinearTexels& texels, Index channel, const Cells<T>& cells,
              const Weights<T, Width>& w, T* __restrict values) {
  const typename Weights<T, Width>::RowTag d;
  const T* base = texels.address<T>({}, channel);
  const Index row = texels.row;
  const Index plane = texels.plane;
  for (int i = 0; i < cells.count; ++i) {
    auto total = hn::Zero(d);
    for (int lane = 0; lane < Width; lane += hn::Lanes(d)) {
      const T* tap = base + static_cast<Index>(cells.offset[i]) + lane;
      auto volume = hn::Zero(d);
#pragma GCC unroll 4
      for (int k = 0; k < (Rank == 3 ? Width : 1); ++k, tap += plane) {
        auto sum = hn::LoadU(d, tap);
        if constexpr (Rank > 1) {
          sum = hn::Mul(sum, hn::Set(d, w.y[0][i]));
          for (int j = 1; j < Width; ++j) {
            sum = hn::MulAdd(hn::LoadU(d, tap + j * row), hn::Set(d, w.y[j][i]), sum);
          }
        }
        volume = Rank == 3 ? hn::MulAdd(sum, hn::Set(d, w.z[k][i]), volume) : sum;
      }
      total = hn::MulAdd(volume, hn::Load(d, w.x[i] + lane), total);
    }
    values[i] = hn::GetLane(hn::SumOfLanes(d, total));
  }
}

/// A bit for each value that is not finite.
template <class T>
std::uint64_t find_spoiled(const T* values, const Cells<T>& cells) {
  const Tag<T> d;
  auto probe = hn::Zero(d);
  for (int i = 0; i < cells.padded(); i += hn::Lanes(d)) {
    probe = hn::MulAdd(hn::Load(d, values + i), hn::Zero(d), probe);
  }
  std::uint64_t spoiled = 0;
  for (int i = 0; !hn::AllTrue(d, hn::IsFinite(probe)) && i < cells.count; ++i) {
    spoiled |= std::uint64_t{!is_finite(values[i])} << i;
  }
  return spoiled & ~cells.settled;
}

template <class T>
void write_values(const Writer& writer, const Finish<T>& finish, Index channel,
                  const Cells<T>& cells, const T* values) {
  const Array& output = writer.array;
  for (int begin = 0, end = 0; begin < cells.count; begin = std::max(end, begin + 1)) {
    const int open = std::countr_zero(cells.settled >> begin);
    end = begin + std::min(open, cells.order != nullptr ? 1 : cells.count - begin);
    const Index offset = output.offset(cells.at(begin)) + channel * output.channel_stride;
    if (end == begin + 1) {
      writer.write(offset, values[begin], finish);
    } else if (end > begin) {
      write_run(values + begin, finish, output, {offset, output.stride[0], end - begin});
    }
  }
}

template <class T, int Width>
void sample_run(const Sampling<T>& sampling, const std::uint32_t* order, const Triple<Index>& first,
                int count) {
  const SplineTask<T>& task = sampling.task;
  Cells<T> cells;
  cells.first = first;
  cells.order = order;
  cells.count = count;
  find_positions(task, cells);
  locate(sampling, cells);
  if (std::popcount(cells.settled) == count) {
    return;
  }
  Weights<T, Width> weights;
  weights.find(task, cells);

  const int rank = task.domain.rank;
  const auto sum = rank == 3 ? &sum_taps<3, T, Width>
                             : (rank == 2 ? &sum_taps<2, T, Width> : &sum_taps<1, T, Width>);
  HWY_ALIGN_MAX T values[run_length] = {};
  BestChannel<T> best[run_length];
  std::uint64_t spoiled = 0;
  for (Index channel = 0; channel < task.domain.channels; ++channel) {
    sum(sampling.texels, channel, cells, weights, values);
    spoiled |= find_spoiled(values, cells);
    if (!task.writer.argmax) {
      write_values(task.writer, task.writer.template finish<T>(), channel, cells, values);
    }
    for (int i = 0; task.writer.argmax && i < count; ++i) {
      best[i].offer(values[i], channel);
    }
  }
  for (int i = 0; task.writer.argmax && i < count; ++i) {
    if (!cells.is_settled(i)) {
      task.writer.write_plain(task.writer.array.offset(cells.at(i)), best[i].channel);
    }
  }
  for (; spoiled != 0; spoiled &= spoiled - 1) {
    settle(sampling, cells.at(std::countr_zero(spoiled)));
  }
}

template <class T>
void gather(const Sampling<T>& sampling, const std::uint32_t* order) {
  constexpr decltype(&sample_run<T, 2>) by_width[] = {&sample_run<T, 2>, &sample_run<T, 4>,
                                                      &sample_run<T, 6>, &sample_run<T, 8>,
                                                      &sample_run<T, 10>};
  const auto sample = by_width[sampling.task.width / 2 - 1];
  for_each_run(
      sampling.task.writer.array.size, sampling.threads,
      [&](const Triple<Index>& first, int count) { sample(sampling, order, first, count); });
}

void gather_floats(const Sampling<float>& s, const std::uint32_t* order) { gather(s, order); }
void gather_doubles(const Sampling<double>& s, const std::uint32_t* order) { gather(s, order); }

}  // namespace texwarp::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace texwarp::detail::cpu {

HWY_EXPORT(gather_floats);
HWY_EXPORT(gather_doubles);

void run_gather(const Sampling<float>& sampling, const std::uint32_t* order) {
  HWY_DYNAMIC_DISPATCH(gather_floats)(sampling, order);
}
void run_gather(const Sampling<double>& sampling, const std::uint32_t* order) {
  HWY_DYNAMIC_DISPATCH(gather_doubles)(sampling, order);
}

}  // namespace texwarp::detail::cpu
#endif
