// What a call can ask about a transform itself, with no image.
#pragma once

#include <texwarp/math/mapping.hpp>

namespace texwarp::detail {

struct Query {
  enum class Kind { position, inverse, determinant };
  Kind kind;
  int rank;
  /// Maps the output's indices to points. It is not used if the mapping has a list of points.
  AffineMap grid;
};

}  // namespace texwarp::detail
