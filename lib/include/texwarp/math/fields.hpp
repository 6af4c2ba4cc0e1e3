// Interpolates the vector images that deformations and coordinate maps are made of.
#pragma once

#include <texwarp/math/boundary.hpp>

namespace texwarp::detail {

/// Reads an element of a float32 or float64 array.
TEXWARP_INLINE double real_at(const Array& array, Index offset) {
  return array.type == ElementType::float32 ? static_cast<const float*>(array.data)[offset]
                                            : static_cast<const double*>(array.data)[offset];
}

/// The entries of one axis of a field that a position reads, with the edge repeated.
struct FieldTaps {
  int count = 1;
  Index offset[4] = {};
  double weight[4] = {1};

  /// Sets the taps for the coordinate `x`: linear if `taps` is 2, cubic B-spline if it is 4.
  /// Returns false if `x` is outside the field.
  TEXWARP_INLINE bool place(double x, Index size, Index stride, int taps) {
    if (taps == 2 ? !inside_of(size, Outside::fill).holds(x)
                  : !inside_of(size - 2, Outside::fill_centres).holds(x - 1)) {
      return false;
    }
    const double cell = floor_of(x + tie_tolerance);
    const double t = x - cell > tie_tolerance ? x - cell : 0;
    const double u = 1 - t;
    // Exactly on a sample, the last tap has no weight. Leaving it out stops a NaN entry from
    // spreading, and lets a field on the output's own grid be read with a single load.
    count = t == 0 ? taps - 1 : taps;
    weight[0] = taps == 2 ? u : u * u * u * (1.0 / 6);
    weight[1] = taps == 2 ? t : 2.0 / 3 - t * t * (1 - t / 2);
    weight[2] = 2.0 / 3 - u * u * (1 - u / 2);
    weight[3] = t * t * t * (1.0 / 6);
    const Index first = static_cast<Index>(cell) - (taps / 2 - 1);
    for (int k = 0; k < count; ++k) {
      offset[k] = clamp_to<Index>(first + k, 0, size - 1) * stride;
    }
    return true;
  }
};

/// Adds the field's value at the index `at` to `value`. `field` has one channel for each of its
/// axes. Returns false, and adds nothing, if `at` is outside the field.
TEXWARP_INLINE bool look_up(const Array& field, const Triple<double>& at, int taps,
                            Triple<double>& value) {
  Triple<FieldTaps> axis;
  TEXWARP_NO_UNROLL
  for (int a = 0; a < field.channels; ++a) {
    if (!axis[a].place(at[a], field.size[a], field.stride[a], taps)) {
      return false;
    }
  }
  TEXWARP_NO_UNROLL
  for (int k = 0; k < axis[2].count; ++k) {
    TEXWARP_NO_UNROLL
    for (int j = 0; j < axis[1].count; ++j) {
      TEXWARP_NO_UNROLL
      for (int i = 0; i < axis[0].count; ++i) {
        const double weight = axis[2].weight[k] * axis[1].weight[j] * axis[0].weight[i];
        const Index entry = axis[2].offset[k] + axis[1].offset[j] + axis[0].offset[i];
        value[0] += weight * real_at(field, entry);
        value[1] += field.channels > 1 ? weight * real_at(field, entry + field.channel_stride) : 0;
        value[2] +=
            field.channels > 2 ? weight * real_at(field, entry + 2 * field.channel_stride) : 0;
      }
    }
  }
  return true;
}

}  // namespace texwarp::detail
