// The validated arguments of one evaluation of a table of splines, for either back end.
#pragma once

#include <texwarp/math/array.hpp>
#include <texwarp/math/curve.hpp>

#include "core/arrays.hpp"
#include "platform/progress.hpp"

namespace texwarp::detail {

struct SplineLookup {
  /// The bytes of the `SplineTable`, in the memory of the back end that runs the call.
  const char* table;
  Index table_bytes;
  ElementType type;
  int splines;
  /// The number of channels of each spline.
  int channels;
  /// Spline `i` reads channel `i` of the queries. If they have only one channel, `for_each_line`
  /// sets the channel stride to 0, so that all splines share it.
  Array queries;
  Array values;
  int derivative;
  bool overrides_outside;
  SplineOutside outside;

  /// Whether the queries and the values have the spline's own type, so that nothing is converted.
  [[nodiscard]] bool is_native() const { return queries.type == type && values.type == type; }

  template <class T>
  [[nodiscard]] TEXWARP_INLINE Curve<T> curve(int spline) const {
    Curve<T> chosen = reinterpret_cast<const Curve<T>*>(table)[spline];
    chosen.outside = overrides_outside ? outside : chosen.outside;
    return chosen;
  }
};

/// Splits the lookup into parts whose arrays are 1-D, and calls `run(part)` for each. Dense arrays
/// need only one part.
template <class Run>
void for_each_line(SplineLookup lookup, const Run& run) {
  Array& queries = lookup.queries;
  Array& values = lookup.values;
  queries.channel_stride = queries.channels > 1 ? queries.channel_stride : 0;
  for (int a = 1; a < max_rank; ++a) {
    const Index length = queries.size[0];
    if (length == 1 || (queries.stride[a] == length * queries.stride[0] &&
                        values.stride[a] == length * values.stride[0])) {
      for (Array* array : {&queries, &values}) {
        array->stride[0] = array->stride[length == 1 ? a : 0];
        array->size[0] *= array->size[a];
        array->size[a] = 1;
      }
    }
  }
  for (Index z = 0; z < queries.size[2]; ++z) {
    for (Index y = 0; y < queries.size[1]; ++y) {
      SplineLookup line = lookup;
      line.queries.data = address_of(queries, queries.offset({{0, y, z}}));
      line.values.data = address_of(values, values.offset({{0, y, z}}));
      run(line);
    }
  }
}

namespace cpu {
void sample_splines(const SplineLookup& lookup, const Threads& threads);
}

}  // namespace texwarp::detail
