// Takes a run of outputs through a chain one step at a time, an output to a lane.
#include "cpu/positions/positions.hpp"

#include <algorithm>

#define HWY_TARGET_INCLUDE "cpu/positions/positions.cpp"
#include "cpu/each_target.hpp"
#include "cpu/positions/field_steps-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace texwarp::detail::cpu::HWY_NAMESPACE {

void start_from_grid(const AffineMap& map, const OutputRun& run, Positions& positions) {
  const CoordinateTag d;
  const Triple<double> first = to_double(run.first);
  const Triple<double> start = map({{0, first[1], first[2]}});
  const Triple<double> slope{{map.m[0][0], map.m[1][0], map.m[2][0]}};
  Coordinates x = hn::Add(hn::Iota(d, 0), splat(first[0]));
  for (int i = 0; i < run.padded(); i += hn::Lanes(d)) {
    for (int a = 0; a < max_rank; ++a) {
      hn::Store(hn::MulAdd(splat(slope[a]), x, splat(start[a])), d, positions.axis[a] + i);
    }
    x = hn::Add(x, splat(static_cast<double>(hn::Lanes(d))));
  }
}

void start_from_points(const Mapping& mapping, const OutputRun& run, Positions& positions) {
  for (int i = 0; i < run.padded(); ++i) {
    positions.set(i, i < run.count ? mapping.point(run.at(i)[0]) : Triple<double>{});
  }
  apply_affine(mapping.affine, positions, run.padded(), positions);
}

void divide(const MapStep& step, int count, Positions& positions) {
  const CoordinateTag d;
  AffineMap divisor{};
  std::copy_n(step.numbers, 4, divisor.m[0]);
  Positions below;
  apply_affine(divisor, positions, count, below);
  apply_affine(step.before, positions, count, positions);
  for (int i = 0; i < count; i += hn::Lanes(d)) {
    const Coordinates scale = hn::Div(splat(1), hn::Load(d, below.axis[0] + i));
    for (double* axis : positions.axis) {
      hn::Store(hn::Mul(hn::Load(d, axis + i), scale), d, axis + i);
    }
  }
}

/// `slice_at` for each of `z`. Neighbours mostly lie in one gap, or in the next.
void number_slices(const Array& slices, int count, double* z) {
  const auto* position = static_cast<const double*>(slices.data);
  const Index last_gap = slices.size[0] - 2;
  const auto holds = [&](Index gap, double at) {
    return (at >= position[gap] || gap == 0) && (at < position[gap + 1] || gap == last_gap);
  };
  const auto search = [&](double at) -> Index {
    return std::upper_bound(position + 1, position + last_gap + 1, at) - (position + 1);
  };
  Index gap = search(z[0]);
  for (int i = 0; i < count; ++i) {
    if (!holds(gap, z[i])) {
      gap = z[i] < position[gap] ? gap - 1 : min_of(gap + 1, last_gap);
      gap = holds(gap, z[i]) ? gap : search(z[i]);
    }
    z[i] = static_cast<double>(gap) + (z[i] - position[gap]) / (position[gap + 1] - position[gap]);
  }
}

/// False if the step is left to `apply_step`.
bool move_together(const MapStep& step, const OutputRun& run, Positions& positions) {
  switch (step.kind) {
    case MapStep::Kind::divide:
      divide(step, run.padded(), positions);
      return true;
    case MapStep::Kind::slices:
      number_slices(step.arrays[0], run.count, positions.axis[2]);
      return true;
    case MapStep::Kind::displacement:
    case MapStep::Kind::coordinates:
      return move_by_field<2>(step, run, positions);
    case MapStep::Kind::bspline:
      return move_by_field<4>(step, run, positions);
    default:
      return false;
  }
}

void map_run(const Mapping& mapping, const OutputRun& shared, Positions& positions) {
  const OutputRun run = shared;
  if (mapping.point_rank > 0) {
    start_from_points(mapping, run, positions);
  } else {
    start_from_grid(mapping.affine, run, positions);
  }
  for (int s = 0; s < mapping.step_count; ++s) {
    const MapStep& step = mapping.steps[s];
    if (!move_together(step, run, positions)) {
      for (int i = 0; i < run.count; ++i) {
        apply_step_to(step, positions, i);
      }
    }
    apply_affine(step.after, positions, run.padded(), positions);
  }
  positions.monotonic = mapping.point_rank == 0 && mapping.step_count == 0;
  for (int i = run.count; i < run.padded(); ++i) {
    positions.set(i, positions.get(run.count - 1));
  }
}

}  // namespace texwarp::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace texwarp::detail::cpu {

HWY_EXPORT(map_run);

void find_positions(const Mapping& mapping, const OutputRun& run, Positions& positions) {
  HWY_DYNAMIC_DISPATCH(map_run)(mapping, run, positions);
}

HWY_NOINLINE void apply_step_to(const MapStep& step, Positions& positions, int i) {
  positions.set(i, apply_step(step, positions.get(i)));
}

}  // namespace texwarp::detail::cpu
#endif
