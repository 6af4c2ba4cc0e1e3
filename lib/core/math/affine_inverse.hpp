// The determinant and the inverse of an affine map, on either back end.
#pragma once

#include <texwarp/math/mapping.hpp>

namespace texwarp::detail {

/// The cofactor of the entry at `row` and `column`.
TEXWARP_INLINE double cofactor(const AffineMap& map, int row, int column) {
  const double* a = map.m[(row + 1) % 3];
  const double* b = map.m[(row + 2) % 3];
  return a[(column + 1) % 3] * b[(column + 2) % 3] - a[(column + 2) % 3] * b[(column + 1) % 3];
}

TEXWARP_INLINE double determinant_of(const AffineMap& map) {
  const double* row = map.m[0];
  return row[0] * cofactor(map, 0, 0) + row[1] * cofactor(map, 0, 1) + row[2] * cofactor(map, 0, 2);
}

/// The result is not finite if `map` is singular.
TEXWARP_INLINE AffineMap inverse_of(const AffineMap& map) {
  const double scale = 1 / determinant_of(map);
  AffineMap inverse{};
  for (int r = 0; r < max_rank; ++r) {
    for (int c = 0; c < max_rank; ++c) {
      inverse.m[r][c] = cofactor(map, c, r) * scale;
      inverse.m[r][3] -= inverse.m[r][c] * map.m[c][3];
    }
  }
  return inverse;
}

TEXWARP_INLINE AffineMap linear_part(AffineMap map) {
  map.m[0][3] = map.m[1][3] = map.m[2][3] = 0;
  return map;
}

}  // namespace texwarp::detail
