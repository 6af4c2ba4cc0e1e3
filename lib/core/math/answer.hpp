// Evaluates a `Query` at one output, for both back ends.
#pragma once

#include "core/math/inverse.hpp"

namespace texwarp::detail {

/// Writes the determinant, or else one coordinate per channel: a position if the outputs are a list
/// of points, and a displacement if they are a grid.
template <Query::Kind Kind>
TEXWARP_INLINE void write_answer(const Query& query, const Mapping& mapping, const Array& output,
                                 const Triple<Index>& at) {
  const bool is_list = mapping.point_rank > 0;
  const Triple<double> from = is_list ? mapping.point(at[0]) : query.grid(to_double(at));
  if constexpr (Kind == Query::Kind::determinant) {
    output.store(output.offset(at), jacobian_determinant(mapping, query.rank, from));
  } else {
    const Triple<double> to =
        Kind == Query::Kind::inverse
            ? inverse_position(mapping, query.rank, from)
            : through_steps(mapping.steps, mapping.step_count, mapping.affine(from));
    for (int a = 0; a < query.rank; ++a) {
      output.store(output.offset(at) + a * output.channel_stride, to[a] - (is_list ? 0 : from[a]));
    }
  }
}

}  // namespace texwarp::detail
