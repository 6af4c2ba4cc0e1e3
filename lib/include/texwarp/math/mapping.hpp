// From the index of an output to a position in the input, in double.
#pragma once

#include <texwarp/math/fields.hpp>
#include <texwarp/math/optics.hpp>

namespace texwarp::detail {

TEXWARP_INLINE Triple<double> to_double(const Triple<Index>& at) {
  return {{static_cast<double>(at[0]), static_cast<double>(at[1]), static_cast<double>(at[2])}};
}

struct AffineMap {
  double m[max_rank][4];

  /// The x term is added last, so that the outputs of a row can share the rest of the sum.
  [[nodiscard]] TEXWARP_INLINE double row(int r, const Triple<double>& p) const {
    return m[r][0] * p[0] + (m[r][1] * p[1] + (m[r][2] * p[2] + m[r][3]));
  }
  TEXWARP_INLINE Triple<double> operator()(const Triple<double>& p) const {
    return {{row(0, p), row(1, p), row(2, p)}};
  }
};

/// A step of a chain that is not affine, with the product of the affine steps that follow it.
struct MapStep {
  enum class Kind {
    divide,
    displacement,
    bspline,
    coordinates,
    slices,
    pixel_map,
    pinhole,
    fisheye,
    to_cartesian,
    to_polar,
    round,
    repeat,
    /// A B-spline deformation and a displacement field, both read at the point that comes in.
    summed,
    held_affine,
  };
  Kind kind;
  /// For a pixel map, whether it is relative. For a polar step, whether the radius is logarithmic.
  bool variant;
  /// For `divide` (a homography), the numerator. For a field, the map from a point to the field's
  /// index.
  AffineMap before;
  /// Depending on `kind`: the denominator's row, the lens coefficients, or each axis's period.
  double numbers[12];
  /// Depending on `kind`: the field; the slice positions; the x, y and fractions of a pixel map;
  /// the control points and the displacements; or a matrix.
  Triple<Array> arrays;
  AffineMap after;
};

/// `at` is a pixel of the output.
TEXWARP_INLINE Triple<double> read_pixel_map(const MapStep& step, const Triple<Index>& at) {
  const Array& parts = step.arrays[2];
  const unsigned fractions =
      parts.data != nullptr ? static_cast<const unsigned short*>(parts.data)[parts.offset(at)] : 0;
  const auto coordinate = [&](int a) {
    const Array& map = step.arrays[a];
    const double value = map.type == ElementType::int16
                             ? static_cast<const short*>(map.data)[map.offset(at)]
                             : real_at(map, map.offset(at));
    return value + (fractions >> 5 * a & 31U) / 32.0 +
           (step.variant ? static_cast<double>(at[a]) : 0);
  };
  return {{coordinate(0), coordinate(1), 0}};
}

/// The slice number at `z`.
TEXWARP_INLINE double slice_at(const Array& slices, double z) {
  const auto* position = static_cast<const double*>(slices.data);
  Index low = 0;
  for (Index high = slices.size[0] - 1; high - low > 1;) {
    const Index middle = (low + high) / 2;
    (z < position[middle] ? high : low) = middle;
  }
  return static_cast<double>(low) + (z - position[low]) / (position[low + 1] - position[low]);
}

/// Moves a coordinate outside [0, period] into that range by whole periods. A negative multiple of
/// the period goes to `period`, not to 0.
TEXWARP_INLINE double repeat(double x, double period) {
  if (period == 0 || (x >= -tie_tolerance && x <= period + tie_tolerance)) {
    return x;
  }
  const double turns = floor_of(abs_of(x) / period + tie_tolerance / period);
  return x < 0 ? x + (turns + 1) * period : x - turns * period;
}

/// An entry of the `AffineMap` that a `HeldAffine` stands for.
TEXWARP_INLINE double held_entry(const Array& matrix, int row, int column) {
  const Index rank = matrix.size[1];
  if (row >= rank || (column >= rank && column < max_rank)) {
    return row == column ? 1 : 0;
  }
  return real_at(matrix,
                 matrix.offset({{column < rank ? rank - 1 - column : rank, rank - 1 - row, 0}}));
}

TEXWARP_INLINE AffineMap held_map(const Array& matrix) {
  AffineMap map{};
  TEXWARP_UNROLL
  for (int i = 0; i < 4 * max_rank; ++i) {
    map.m[i / 4][i % 4] = held_entry(matrix, i / 4, i % 4);
  }
  return map;
}

TEXWARP_INLINE Triple<double> apply_step(const MapStep& step, const Triple<double>& p) {
  using Kind = MapStep::Kind;
  const double* n = step.numbers;
  switch (step.kind) {
    case Kind::divide: {
      const double scale = 1 / (n[0] * p[0] + (n[1] * p[1] + (n[2] * p[2] + n[3])));
      const Triple<double> q = step.before(p);
      return {{q[0] * scale, q[1] * scale, q[2] * scale}};
    }
    case Kind::slices:
      return {{p[0], p[1], slice_at(step.arrays[0], p[2])}};
    case Kind::pixel_map:
      return read_pixel_map(step, {{static_cast<Index>(p[0]), static_cast<Index>(p[1]), 0}});
    case Kind::pinhole:
      return through_pinhole(n, p[0], p[1]);
    case Kind::fisheye:
      return through_fisheye(n, p[0], p[1]);
    case Kind::to_cartesian:
      return to_cartesian(p[0], p[1], step.variant);
    case Kind::to_polar:
      return to_polar(p[0], p[1], step.variant);
    case Kind::round:
      return {{rint_of(p[0]), rint_of(p[1]), 0}};
    case Kind::repeat:
      return {{repeat(p[0], n[0]), repeat(p[1], n[1]), repeat(p[2], n[2])}};
    case Kind::held_affine:
      return held_map(step.arrays[0])(p);
    default:
      break;
  }
  Triple<double> value{};
  if (step.kind == Kind::summed) {
    const Array& field = step.arrays[1];
    const Index entry = field.offset(
        {{static_cast<Index>(p[0]), static_cast<Index>(p[1]), static_cast<Index>(p[2])}});
    TEXWARP_UNROLL
    for (int a = 0; a < max_rank; ++a) {
      value[a] = a < field.channels ? real_at(field, entry + a * field.channel_stride) : 0;
    }
  }
  const bool is_cubic = step.kind == Kind::bspline || step.kind == Kind::summed;
  const bool found = look_up(step.arrays[0], step.before(p), is_cubic ? 4 : 2, value);
  if (step.kind != Kind::coordinates) {
    return {{p[0] + value[0], p[1] + value[1], p[2] + value[2]}};
  }
  return found ? value : Triple<double>{{not_a_number<double>(), 0, 0}};
}

/// A GPU passes named members and scalar arguments in registers across a call, but not an array.
struct Position {
  double x;
  double y;
  double z;
};

/// Not inlined: it is long, and every sampler calls it.
TEXWARP_OUTLINE Position apply_steps(const MapStep* steps, int count, double x, double y,
                                     double z) {
  Triple<double> p{{x, y, z}};
  for (int s = 0; s < count; ++s) {
    p = steps[s].after(apply_step(steps[s], p));
  }
  return {p[0], p[1], p[2]};
}

TEXWARP_INLINE Triple<double> through_steps(const MapStep* steps, int count,
                                            const Triple<double>& p) {
  if (count == 0) {
    return p;
  }
  const Position moved = apply_steps(steps, count, p[0], p[1], p[2]);
  return {{moved.x, moved.y, moved.z}};
}

struct Mapping {
  /// For a list of points, their rank and one 1-D array per axis. For a grid, `point_rank` is 0 and
  /// each output starts from its own index.
  int point_rank;
  Triple<Array> points;
  AffineMap affine;
  const MapStep* steps;
  int step_count;

  [[nodiscard]] TEXWARP_INLINE double coordinate(int axis, Index i) const {
    return axis < point_rank ? real_at(points[axis], i * points[axis].stride[0]) : 0;
  }
  [[nodiscard]] TEXWARP_INLINE Triple<double> point(Index i) const {
    return {{coordinate(0, i), coordinate(1, i), coordinate(2, i)}};
  }

  /// The position of an output after the leading affine map, and before `steps`.
  [[nodiscard]] TEXWARP_INLINE Triple<double> start(const Triple<Index>& at) const {
    return affine(point_rank > 0 ? point(at[0]) : to_double(at));
  }
  TEXWARP_INLINE Triple<double> operator()(const Triple<Index>& at) const {
    return through_steps(steps, step_count, start(at));
  }
};

}  // namespace texwarp::detail
