// Applies the outside rule and the boundary to a run's positions, and splits them into cells and
// fractions, with one output per SIMD lane.
#include "cpu/positions/locate.hpp"

#include <algorithm>

#include "cpu/rows.hpp"

#define HWY_TARGET_INCLUDE "cpu/positions/locate.cpp"
#include "cpu/each_target.hpp"
// This must follow each_target.hpp, which selects the instruction set.
#include "cpu/positions/coordinates-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace texwarp::detail::cpu::HWY_NAMESPACE {

void write_fills(const Writer& writer, const OutputRun& run, RunMask chosen) {
  const Array& output = writer.array;
  double values[run_length];
  for (Index channel = 0; chosen != 0 && channel < output.channels; ++channel) {
    std::fill_n(values, run_length, writer.fill[channel]);
    for_each_stretch(run, chosen & run.all(), [&](int first, int count) {
      const Index offset = output.offset(run.at(first)) + channel * output.channel_stride;
      write_run(values, Finish<double>{false, writer.rounding, 0, 0, 0}, output,
                {offset, output.stride[0], count});
    });
  }
}

HWY_INLINE bool stays_within(const Positions& positions, int a, int count, Interval range) {
  const double* x = positions.axis[a];
  return positions.monotonic ? range.holds(x[0]) && range.holds(x[count - 1])
                             : all_within(x, count, range);
}

/// Writes the outputs that the outside rule fills. Returns those that are filled or kept, and sets
/// their positions to 0. All positions are then finite.
RunMask apply_outside_rule(const Task& task, const OutputRun& run, Positions& positions) {
  const CoordinateTag d;
  const Domain& domain = task.domain;
  const int padded = run.padded();
  RunMask outside = 0;
  for (int a = 0; a < domain.rank; ++a) {
    if (!stays_within(positions, a, padded, domain.inside[a])) {
      outside |= find_outside(positions.axis[a], padded, domain.inside[a]);
    }
  }
  if (outside == 0) {
    return 0;
  }
  positions.monotonic = false;
  for (RunMask left = domain.outside == Outside::nearest ? outside : 0; left != 0;
       left &= left - 1) {
    const int i = std::countr_zero(left);
    Triple<double> p = positions.get(i);
    std::fill(p.at + domain.rank, p.at + max_rank, 0);
    if (judge(domain, p) == Verdict::sample_nearest) {
      positions.set(i, p);
      outside &= ~(RunMask{1} << i);
    }
  }
  for (int i = 0; outside != 0 && i < padded; i += hn::Lanes(d)) {
    const std::uint8_t bits[8] = {static_cast<std::uint8_t>(outside >> i)};
    const auto settled = hn::LoadMaskBits(d, bits);
    for (double* axis : positions.axis) {
      hn::Store(hn::IfThenZeroElse(settled, hn::Load(d, axis + i)), d, axis + i);
    }
  }
  write_fills(task.writer, run, domain.outside == Outside::keep ? 0 : outside);
  return outside & run.all();
}

void round_to_samples(double* x, int count) {
  const CoordinateTag d;
  for (int i = 0; i < count; i += hn::Lanes(d)) {
    hn::Store(hn::Floor(hn::Add(hn::Load(d, x + i), splat(0.5 + tie_tolerance))), d, x + i);
  }
}

/// The coordinates that need no folding, because their taps are stored under any boundary.
Interval unfolded(const Axis& axis) { return {-0.5, static_cast<double>(axis.size)}; }

/// Moves each coordinate that is within `tolerance` of a knot onto it, as `lattice_cell` does.
void snap_to_knots(double* x, int count, double shift, double tolerance) {
  const CoordinateTag d;
  for (int i = 0; i < count; i += hn::Lanes(d)) {
    const Coordinates given = hn::Load(d, x + i);
    const Coordinates knot =
        hn::Sub(hn::Floor(hn::Add(given, splat(shift + tolerance))), splat(shift));
    hn::Store(hn::IfThenElse(hn::Le(hn::Sub(given, knot), splat(tolerance)), knot, given), d,
              x + i);
  }
}

/// Applies `Axis::fold` to each coordinate on axis `a` that is off the image. A whole number is
/// folded onto a sample. Returns the outputs that lay in a mirror image.
RunMask fold(const Axis& axis, Positions& positions, int a, int count) {
  const CoordinateTag d;
  double* x = positions.axis[a];
  const Interval unmoved = unfolded(axis);
  if (!is_periodic(axis.boundary)) {
    return 0;
  }
  const auto cycle = static_cast<double>(axis.period());
  // Within this range, the rounding of the quotient leaves a remainder no lower than -2^-12.
  constexpr Interval near{-0x1p40, 0x1p40};
  if (!stays_within(positions, a, count, near)) {
    std::transform(x, x + count, x,
                   [&](double at) { return near.holds(at) ? at : remainder_of(at, cycle); });
  }
  const double turn = axis.boundary == Boundary::wrap
                          ? 2 * cycle
                          : cycle - (axis.boundary == Boundary::reflect ? 1 : 0);
  RunMask mirrored = 0;
  for (int i = 0; i < count; i += hn::Lanes(d)) {
    const Coordinates given = hn::Load(d, x + i);
    const Coordinates cycles = hn::Floor(hn::Div(given, splat(cycle)));
    const Coordinates rest = hn::NegMulAdd(cycles, splat(cycle), given);
    const Coordinates back = hn::Sub(splat(turn), rest);
    const auto stays = is_within(given, unmoved);
    hn::Store(hn::IfThenElse(stays, given, hn::Min(rest, back)), d, x + i);
    mirrored |= bits_of(hn::AndNot(stays, hn::Le(back, rest))) << i;
  }
  return mirrored;
}

/// Splits positions into the offsets of their first taps and fractions. With `Clamp`, positions
/// past a boundary that is not periodic read the first or last stored cell.
template <int Rank, bool Clamp, class T>
void split(const Sampling<T>& sampling, const Positions& positions, int count, Cells<T>& cells) {
  const SplineTask<T>& task = sampling.task;
  const CoordinateTag d;
  const hn::Rebind<T, CoordinateTag> narrow;
  const Triple<double> stride = to_double({{1, sampling.texels.row, sampling.texels.plane}});
  double shift[Rank];
  Interval stored[Rank];
  double origin = whole_number_bias;
  for (int a = 0; a < Rank; ++a) {
    const Axis& axis = task.domain.axis[a];
    const Index first = lead_of(task.width) + axis.first;
    shift[a] = task.kernel[a].shift;
    stored[a] = {static_cast<double>(first), static_cast<double>(first + axis.count - task.width)};
    origin -= stored[a].low * stride[a];
  }
  for (int i = 0; i < count; i += hn::Lanes(d)) {
    Coordinates offset = splat(origin);
    for (int a = 0; a < Rank; ++a) {
      const Coordinates shifted = hn::Add(hn::Load(d, positions.axis[a] + i), splat(shift[a]));
      const Coordinates cell = hn::Floor(shifted);
      if constexpr (sizeof(T) == sizeof(double)) {
        hn::Store(hn::Sub(shifted, cell), d, cells.fraction[a] + i);
      } else {
        hn::Store(hn::DemoteTo(narrow, hn::Sub(shifted, cell)), narrow, cells.fraction[a] + i);
      }
      offset = hn::MulAdd(Clamp ? clamp_between(cell, stored[a].low, stored[a].high) : cell,
                          splat(stride[a]), offset);
    }
    hn::Store(remove_bias(offset), OffsetTag(), cells.offset + i);
  }
}

/// The vector form of `stored_cell`.
template <class T>
void locate_cells(const Sampling<T>& sampling, const OutputRun& run, Positions& positions,
                  Cells<T>& cells) {
  const SplineTask<T>& task = sampling.task;
  const int rank = task.domain.rank;
  const int padded = run.padded();
  cells.settled = apply_outside_rule(task, run, positions);
  if (cells.settled == run.all()) {
    return;
  }
  bool far = false;
  for (int a = 0; a < rank; ++a) {
    const Axis& axis = task.domain.axis[a];
    if (task.kernel[a].is_nearest()) {
      round_to_samples(positions.axis[a], padded);
    }
    double* x = positions.axis[a];
    if (sampling.differentiates) {
      snap_to_knots(x, padded, task.kernel[a].shift, knot_tolerance<T>);
    }
    cells.mirrored[a] = 0;
    if (!stays_within(positions, a, padded, unfolded(axis))) {
      cells.mirrored[a] = fold(axis, positions, a, padded);
      far = far || !is_periodic(axis.boundary);
    }
    // The derivative on a knot is that of the cell after it. Mirroring puts that cell before the
    // knot, so the position is nudged back into it.
    for_each_in(sampling.differentiates ? cells.mirrored[a] : 0,
                [&](int i) { x[i] -= (abs_of(x[i]) + 1) * 0x1p-50; });
  }
  if (rank == 3) {
    (far ? split<3, true, T> : split<3, false, T>)(sampling, positions, padded, cells);
  } else {
    (rank == 2 ? split<2, true, T> : split<1, true, T>)(sampling, positions, padded, cells);
  }
}

void locate_floats(const Sampling<float>& sampling, const OutputRun& run, Positions& positions,
                   Cells<float>& cells) {
  locate_cells(sampling, run, positions, cells);
}
void locate_doubles(const Sampling<double>& sampling, const OutputRun& run, Positions& positions,
                    Cells<double>& cells) {
  locate_cells(sampling, run, positions, cells);
}

RunMask bring_in(const Task& task, const OutputRun& run, Positions& positions) {
  const RunMask settled = apply_outside_rule(task, run, positions);
  for (int a = 0; settled != run.all() && a < task.domain.rank; ++a) {
    const Axis& axis = task.domain.axis[a];
    if (!stays_within(positions, a, run.padded(), unfolded(axis))) {
      fold(axis, positions, a, run.padded());
    }
  }
  return settled;
}

/// The vector form of `nearest_offset`.
void locate_samples(const DiscreteTask& task, const OutputRun& run, Offsets& samples) {
  const int padded = run.padded();
  Positions positions;
  find_positions(task.mapping, run, positions);
  samples.settled = apply_outside_rule(task, run, positions);
  if (samples.settled == run.all()) {
    return;
  }
  const CoordinateTag d;
  RunMask constant = 0;
  for (int a = 0; a < task.domain.rank; ++a) {
    const Axis& axis = task.domain.axis[a];
    const auto size = static_cast<double>(axis.size);
    const auto stride = static_cast<double>(task.image.stride[a]);
    double* x = positions.axis[a];
    round_to_samples(x, padded);
    if (!stays_within(positions, a, padded, unfolded(axis))) {
      constant |= axis.boundary == Boundary::constant ? find_outside(x, padded, {0, size}) : 0;
      fold(axis, positions, a, padded);
    }
    for (int i = 0; i < padded; i += hn::Lanes(d)) {
      add_to_offsets(a, clamp_between(hn::Load(d, x + i), 0, size - 1), stride, samples.offset + i);
    }
  }
  write_fills(task.writer, run, constant & ~samples.settled);
  samples.settled |= constant & run.all();
}

}  // namespace texwarp::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace texwarp::detail::cpu {

HWY_EXPORT(locate_floats);
HWY_EXPORT(locate_doubles);
HWY_EXPORT(locate_samples);
HWY_EXPORT(bring_in);

void locate(const Sampling<float>& sampling, const OutputRun& run, Positions& positions,
            Cells<float>& cells) {
  HWY_DYNAMIC_DISPATCH(locate_floats)(sampling, run, positions, cells);
}
void locate(const Sampling<double>& sampling, const OutputRun& run, Positions& positions,
            Cells<double>& cells) {
  HWY_DYNAMIC_DISPATCH(locate_doubles)(sampling, run, positions, cells);
}
RunMask fold_in(const Task& task, const OutputRun& run, Positions& positions) {
  return HWY_DYNAMIC_DISPATCH(bring_in)(task, run, positions);
}
void locate_nearest(const DiscreteTask& task, const OutputRun& run, Offsets& samples) {
  HWY_DYNAMIC_DISPATCH(locate_samples)(task, run, samples);
}

}  // namespace texwarp::detail::cpu
#endif
