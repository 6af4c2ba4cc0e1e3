// One checked call on a table of splines, as both back ends take it.
#pragma once

#include <texwarp/math/array.hpp>
#include <texwarp/math/curve.hpp>

#include "core/arrays.hpp"
#include "platform/progress.hpp"

namespace texwarp::detail {

struct SplineLookup {
  /// In the memory of the back end that runs it.
  const char* table;
  Index table_bytes;
  ElementType type;
  int splines;
  /// Of each spline.
  int channels;
  /// Spline `i` reads channel `i` of the queries, whose stride is 0 if there is only one.
  Array queries;
  Array values;
  int derivative;
  bool overrides_outside;
  SplineOutside outside;

  /// No element needs converting.
  [[nodiscard]] bool is_native() const { return queries.type == type && values.type == type; }

  template <class T>
  [[nodiscard]] TEXWARP_INLINE Curve<T> curve(int spline) const {
    Curve<T> chosen = reinterpret_cast<const Curve<T>*>(table)[spline];
    chosen.outside = overrides_outside ? outside : chosen.outside;
    return chosen;
  }
};

/// Calls `run(part)` for parts of the lookup whose arrays are 1-D. Dense arrays make one part.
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
