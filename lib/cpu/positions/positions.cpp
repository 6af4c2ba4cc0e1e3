// Applies a chain to a run of outputs, one step at a time, with one output per SIMD lane.
#include "cpu/positions/positions.hpp"

#include <algorithm>

#include "core/affine_map.hpp"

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

/// Adds `count` entries of a field's row to the positions. The common strides have loops of their
/// own, because the compiler vectorises only a constant stride.
template <class E>
void add_entries(const Array& field, Index first, int count, Positions& positions) {
  const E* entry = static_cast<const E*>(field.data) + first;
  const auto add = [&]<int Rank>(const E* lowest, auto stride, auto next) HWY_ATTR {
    // Prefetches two rows ahead.
    for (Index i = 0; i < count * stride; i += 64 / sizeof(E)) {
      __builtin_prefetch(lowest + 2 * field.stride[1] + i);
    }
    const bool reversed = field.channel_stride < 0 && next == 1;
    double* __restrict x = positions.axis[reversed ? Rank - 1 : 0];
    double* __restrict y = positions.axis[reversed ? Rank - 2 : 1];
    double* __restrict z = positions.axis[reversed && Rank == 3 ? 0 : 2];
    for (Index i = 0; i < count; ++i) {
      x[i] += lowest[i * stride];
      y[i] += lowest[i * stride + next];
      z[i] += Rank == 3 ? lowest[i * stride + 2 * next] : 0;
    }
  };
  constexpr std::integral_constant<Index, 1> one;
  if (field.stride[0] == field.channels && std::abs(field.channel_stride) == 1 &&
      field.channels > 1) {
    const E* lowest = entry + min_of<Index>((field.channels - 1) * field.channel_stride, 0);
    field.channels == 3
        ? add.template operator()<3>(lowest, std::integral_constant<Index, 3>(), one)
        : add.template operator()<2>(lowest, std::integral_constant<Index, 2>(), one);
    return;
  }
  for (int a = 0; a < field.channels; ++a, entry += field.channel_stride) {
    double* __restrict x = positions.axis[a];
    const Index stride = field.stride[0];
    for (Index i = 0; stride == 1 && i < count; ++i) {
      x[i] += entry[i];
    }
    for (Index i = 0; stride != 1 && i < count; ++i) {
      x[i] += entry[i * stride];
    }
  }
}

void add_row_of(const Array& field, Index first, int count, Positions& positions) {
  (field.type == ElementType::float32 ? add_entries<float> : add_entries<double>)(field, first,
                                                                                  count, positions);
}

template <class E>
void read_coordinates(const Array& axis, const OutputRun& run, double* __restrict to) {
  const E* first = static_cast<const E*>(axis.data);
  for (int i = 0; i < run.count; ++i) {
    to[i] = first[run.at(i)[0] * axis.stride[0]];
  }
}

void start_from_points(const Mapping& mapping, const OutputRun& run, Positions& positions) {
  for (int a = 0; a < max_rank; ++a) {
    const int given = a < mapping.point_rank ? run.count : 0;
    if (const Array& axis = mapping.points[a]; given > 0) {
      (axis.type == ElementType::float32 ? read_coordinates<float>
                                         : read_coordinates<double>)(axis, run, positions.axis[a]);
    }
    std::fill(positions.axis[a] + given, positions.axis[a] + run.padded(), 0.0);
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

/// Applies `slice_at` to each of `z`. Neighbours mostly lie in the same gap or an adjacent one, so
/// those are tried before a binary search.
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

/// Applies `step` to the whole run. Returns false if `apply_step` must do it instead.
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
    case MapStep::Kind::summed: {
      MapStep deformation = step;
      deformation.kind = MapStep::Kind::bspline;
      const Array& field = step.arrays[1];
      const bool moved = move_by_field<4>(deformation, run, positions);
      if (moved) {
        add_row_of(field, field.offset(run.first), run.count, positions);
      }
      return moved;
    }
    default:
      return false;
  }
}

void apply_after(const MapStep& step, const OutputRun& run, Positions& positions) {
  if (!is_identity(step.after)) {
    apply_affine(step.after, positions, run.padded(), positions);
  }
}

/// If the chain starts with a field whose entries coincide with the run's outputs, applies that
/// step by reading them directly. Returns false if the chain starts in any other way.
bool start_from_field(const Mapping& mapping, const OutputRun& run, Positions& positions) {
  if (mapping.point_rank > 0 || mapping.step_count == 0) {
    return false;
  }
  const MapStep& step = mapping.steps[0];
  const Array& field = step.arrays[0];
  const bool replaces = step.kind == MapStep::Kind::coordinates;
  if (!(replaces || step.kind == MapStep::Kind::displacement)) {
    return false;
  }
  const Triple<Index> last = run.at(run.count - 1);
  const Triple<double> from = step.before(mapping.affine(to_double(run.first)));
  const Triple<double> to = step.before(mapping.affine(to_double(last)));
  Triple<Index> entry{};
  for (int a = 0; a < field.channels; ++a) {
    const double whole = rint_of(from[a]);
    const double end = whole + (a == 0 ? run.count - 1 : 0);
    if (!(abs_of(from[a] - whole) <= tie_tolerance && abs_of(to[a] - end) <= tie_tolerance &&
          whole >= 0 && end < static_cast<double>(field.size[a]))) {
      return false;
    }
    entry[a] = static_cast<Index>(whole);
  }
  start_from_grid(replaces ? AffineMap{} : mapping.affine, run, positions);
  add_row_of(field, field.offset(entry), run.count, positions);
  apply_after(step, run, positions);
  return true;
}

void map_run(const Mapping& mapping, const OutputRun& shared, Positions& positions) {
  const OutputRun run = shared;
  const int done = start_from_field(mapping, run, positions) ? 1 : 0;
  if (mapping.point_rank > 0) {
    start_from_points(mapping, run, positions);
  } else if (done == 0) {
    start_from_grid(mapping.affine, run, positions);
  }
  for (int s = done; s < mapping.step_count; ++s) {
    const MapStep& step = mapping.steps[s];
    if (!move_together(step, run, positions)) {
      for (int i = 0; i < run.count; ++i) {
        apply_step_to(step, positions, i);
      }
    }
    apply_after(step, run, positions);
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
