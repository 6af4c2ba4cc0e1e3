// From the index of an output to a position in the input, in double.
#pragma once

#include <texwarp/math/boundary.hpp>

namespace texwarp::detail {

TEXWARP_INLINE Triple<double> to_double(const Triple<Index>& at) {
  return {{static_cast<double>(at[0]), static_cast<double>(at[1]), static_cast<double>(at[2])}};
}

struct AffineMap {
  double m[max_rank][4];

  /// The x term comes last, so that a row shares the rest.
  [[nodiscard]] TEXWARP_INLINE double row(int r, const Triple<double>& p) const {
    return m[r][0] * p[0] + (m[r][1] * p[1] + (m[r][2] * p[2] + m[r][3]));
  }
  TEXWARP_INLINE Triple<double> operator()(const Triple<double>& p) const {
    return {{row(0, p), row(1, p), row(2, p)}};
  }
};

/// A step of a chain that is not affine, with the product of the affine steps that follow it.
struct MapStep {
  enum class Kind { divide, displacement, bspline, coordinates };
  Kind kind;
  /// For `divide`, row 0 gives the divisor. Otherwise this gives the index in `field`.
  AffineMap probe;
  /// For `divide`, the numerator.
  AffineMap before;
  /// Float or double, with a channel an axis.
  Array field;
  AffineMap after;
};

/// The weighted sum of `Taps` entries an axis of `field`, from `first` on, with the edge repeated.
template <class E, int Taps>
TEXWARP_INLINE Triple<double> sum_field(const Array& field, const Triple<Index>& first,
                                        const double (&w)[max_rank][Taps]) {
  Index offset[max_rank][Taps];
  TEXWARP_UNROLL
  for (int a = 0; a < max_rank; ++a) {
    TEXWARP_UNROLL
    for (int k = 0; k < Taps; ++k) {
      offset[a][k] = clamp_to<Index>(first[a] + k, 0, field.size[a] - 1) * field.stride[a];
    }
  }
  Triple<double> sum{};
  for (int k = 0; k < Taps; ++k) {
    for (int j = 0; j < Taps; ++j) {
      TEXWARP_UNROLL
      for (int i = 0; i < Taps; ++i) {
        // Skipping keeps a NaN entry to itself, and makes a field on the output's grid one read.
        const double weight = w[2][k] * w[1][j] * w[0][i];
        if (weight != 0) {
          const E* entry =
              static_cast<const E*>(field.data) + (offset[2][k] + offset[1][j] + offset[0][i]);
          sum[0] += weight * entry[0];
          sum[1] += field.channels > 1 ? weight * entry[field.channel_stride] : 0;
          sum[2] += field.channels > 2 ? weight * entry[2 * field.channel_stride] : 0;
        }
      }
    }
  }
  return sum;
}

/// Linear for 2 taps, the cubic B-spline for 4. False where the field does not reach.
template <int Taps>
TEXWARP_INLINE bool look_up(const Array& field, const Triple<double>& at, Triple<double>& value) {
  Triple<Index> first{};
  double w[max_rank][Taps] = {};
  TEXWARP_UNROLL
  for (int a = 0; a < max_rank; ++a) {
    if (a >= field.channels) {
      w[a][0] = 1;
      continue;
    }
    const Interval reach = Taps == 2 ? inside_of(field.size[a], Outside::fill)
                                     : inside_of(field.size[a] - 2, Outside::fill_centres);
    if (!reach.holds(Taps == 2 ? at[a] : at[a] - 1)) {
      return false;
    }
    const double cell = floor_of(at[a] + tie_tolerance);
    const double t = at[a] - cell > tie_tolerance ? at[a] - cell : 0;
    const double u = 1 - t;
    first[a] = static_cast<Index>(cell) - (Taps / 2 - 1);
    if constexpr (Taps == 2) {
      w[a][0] = u;
      w[a][1] = t;
    } else {
      w[a][0] = u * u * u * (1.0 / 6);
      w[a][1] = 2.0 / 3 - t * t * (1 - t / 2);
      w[a][2] = 2.0 / 3 - u * u * (1 - u / 2);
      w[a][3] = t * t * t * (1.0 / 6);
    }
  }
  value = field.type == ElementType::float32 ? sum_field<float>(field, first, w)
                                             : sum_field<double>(field, first, w);
  return true;
}

TEXWARP_INLINE Triple<double> apply_step(const MapStep& step, Triple<double> p) {
  if (step.kind == MapStep::Kind::divide) {
    const double scale = 1 / step.probe.row(0, p);
    p = step.before(p);
    return step.after({{p[0] * scale, p[1] * scale, p[2] * scale}});
  }
  const Triple<double> at = step.probe(p);
  Triple<double> value{};
  const bool found = step.kind == MapStep::Kind::bspline ? look_up<4>(step.field, at, value)
                                                         : look_up<2>(step.field, at, value);
  if (step.kind != MapStep::Kind::coordinates) {
    return step.after({{p[0] + value[0], p[1] + value[1], p[2] + value[2]}});
  }
  return step.after(found ? value : Triple<double>{{not_a_number<double>(), 0, 0}});
}

/// Not inlined: it is long, and every sampler calls it.
TEXWARP_OUTLINE Triple<double> apply_steps(const MapStep* steps, int count, Triple<double> p) {
  for (int s = 0; s < count; ++s) {
    p = apply_step(steps[s], p);
  }
  return p;
}

struct Mapping {
  /// One 1-D array an axis for a batch. With none, an output starts from its own index.
  int point_rank;
  Triple<Array> points;
  AffineMap affine;
  const MapStep* steps;
  int step_count;

  [[nodiscard]] TEXWARP_INLINE double coordinate(int axis, Index i) const {
    const Array& values = points[axis];
    if (axis >= point_rank) {
      return 0;
    }
    return values.type == ElementType::float32
               ? static_cast<const float*>(values.data)[i * values.stride[0]]
               : static_cast<const double*>(values.data)[i * values.stride[0]];
  }

  [[nodiscard]] TEXWARP_INLINE Triple<double> point(Index i) const {
    return {{coordinate(0, i), coordinate(1, i), coordinate(2, i)}};
  }

  TEXWARP_INLINE Triple<double> operator()(const Triple<Index>& at) const {
    const Triple<double> p = affine(point_rank > 0 ? point(at[0]) : to_double(at));
    return step_count > 0 ? apply_steps(steps, step_count, p) : p;
  }
};

/// `moved` has the size {rank, points}.
TEXWARP_INLINE void write_position(const Mapping& mapping, Index point, const Array& moved) {
  const Triple<double> p = mapping({{point, 0, 0}});
  for (int a = 0; a < mapping.point_rank; ++a) {
    moved.store(moved.offset({{a, point, 0}}), p[a]);
  }
}

}  // namespace texwarp::detail
