// The inverse and the Jacobian determinant of a chain, taken one step at a time.
#pragma once

#include "core/math/field_function.hpp"
#include "core/math/query.hpp"

namespace texwarp::detail {

/// The affine map that is zero at exactly the point that the homography `step` takes to `moved`.
TEXWARP_INLINE AffineMap projective_equations(const MapStep& step, const Triple<double>& moved,
                                              int rank) {
  AffineMap map{};
  for (int r = 0; r < max_rank; ++r) {
    for (int c = 0; c <= max_rank; ++c) {
      map.m[r][c] = r < rank ? step.before.m[r][c] - moved[r] * step.numbers[c] : (r == c ? 1 : 0);
    }
  }
  return map;
}

/// The gap between slices that holds the fractional slice number `slice`. The first and last gaps
/// extend past the ends.
struct SliceGap {
  double first;
  double length;
  double number;

  TEXWARP_INLINE SliceGap(const Array& slices, double slice)
      : number(slice > 0 ? min_of(floor_of(slice), static_cast<double>(slices.size[0] - 2)) : 0) {
    const double* position = static_cast<const double*>(slices.data) + static_cast<Index>(number);
    first = position[0];
    length = position[1] - position[0];
  }
};

// These two functions handle only the kinds of step that the public `Transform` offers.

TEXWARP_INLINE Triple<double> inverse_position(const Mapping& mapping, int rank, Triple<double> p) {
  for (int s = mapping.step_count - 1; s >= 0; --s) {
    const MapStep& step = mapping.steps[s];
    p = inverse_of(step.after)(p);
    if (step.kind == MapStep::Kind::divide) {
      p = inverse_of(projective_equations(step, p, rank))({});
    } else if (step.kind == MapStep::Kind::slices) {
      const SliceGap gap(step.arrays[0], p[2]);
      p[2] = gap.first + (p[2] - gap.number) * gap.length;
    } else {
      p = FieldFunction(step).inverse(p);
    }
  }
  return inverse_of(mapping.affine)(p);
}

TEXWARP_INLINE double jacobian_determinant(const Mapping& mapping, int rank, Triple<double> p) {
  double product = determinant_of(mapping.affine);
  p = mapping.affine(p);
  for (int s = 0; s < mapping.step_count; ++s) {
    const MapStep& step = mapping.steps[s];
    product *= determinant_of(step.after);
    if (step.kind == MapStep::Kind::divide) {
      const double* n = step.numbers;
      const double scale = 1 / (n[0] * p[0] + n[1] * p[1] + n[2] * p[2] + n[3]);
      const Triple<double> q = step.before(p);
      product *= determinant_of(
          projective_equations(step, {{q[0] * scale, q[1] * scale, q[2] * scale}}, rank));
      for (int a = 0; a < rank; ++a) {
        product *= scale;
      }
    } else if (step.kind == MapStep::Kind::slices) {
      product /= SliceGap(step.arrays[0], slice_at(step.arrays[0], p[2])).length;
    } else {
      product *= FieldFunction(step).determinant(p);
    }
    p = s + 1 < mapping.step_count ? through_steps(&step, 1, p) : p;
  }
  return product;
}

}  // namespace texwarp::detail
