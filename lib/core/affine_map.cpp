#include "core/affine_map.hpp"

#include <cmath>

#include "core/fail.hpp"

namespace texwarp::detail {

AffineMap compose(const AffineMap& first, const AffineMap& second) {
  AffineMap product{};
  for (int r = 0; r < max_rank; ++r) {
    for (int c = 0; c < 4; ++c) {
      for (int k = 0; k < max_rank; ++k) {
        product.m[r][c] += second.m[r][k] * first.m[k][c];
      }
    }
    product.m[r][3] += second.m[r][3];
  }
  return product;
}

// Eigen is not used: its tests of invertibility depend on the units of the axes, and the library
// would need more than Highway to build. In long double, no product of three entries overflows.
std::optional<AffineMap> invert(const AffineMap& map) {
  const auto at = [&](int r, int c) { return static_cast<long double>(map.m[r % 3][c % 3]); };
  const auto cofactor = [&](int r, int c) {
    return at(r + 1, c + 1) * at(r + 2, c + 2) - at(r + 1, c + 2) * at(r + 2, c + 1);
  };
  long double determinant = 0;
  long double size_of_terms = 0;
  for (int c = 0; c < max_rank; ++c) {
    determinant += at(0, c) * cofactor(0, c);
    size_of_terms += std::abs(at(0, c)) * (std::abs(at(1, c + 1) * at(2, c + 2)) +
                                           std::abs(at(1, c + 2) * at(2, c + 1)));
  }
  if (!(std::abs(determinant) > 1e-13L * size_of_terms)) {
    return std::nullopt;
  }
  AffineMap inverse{};
  for (int r = 0; r < max_rank; ++r) {
    long double offset = 0;
    for (int c = 0; c < max_rank; ++c) {
      const long double entry = cofactor(c, r) / determinant;
      inverse.m[r][c] = static_cast<double>(entry);
      offset -= entry * map.m[c][3];
    }
    inverse.m[r][3] = static_cast<double>(offset);
  }
  return is_finite(inverse) ? std::optional(inverse) : std::nullopt;
}

AffineMap restrict_to(const AffineMap& map, int rank) {
  AffineMap restricted = identity_map;
  for (int r = 0; r < rank; ++r) {
    for (int c = 0; c < rank; ++c) {
      restricted.m[r][c] = map.m[r][c];
    }
    restricted.m[r][3] = map.m[r][3];
  }
  return restricted;
}

bool is_finite(const AffineMap& map) {
  bool finite = true;
  for (const auto& row : map.m) {
    for (const double entry : row) {
      finite = finite && std::isfinite(entry);
    }
  }
  return finite;
}

AffineMap index_to_point(const Geometry& geometry, int space_rank, std::string_view what) {
  AffineMap map = identity_map;
  for (int a = 0; a < geometry.size.rank(); ++a) {
    const double spacing = geometry.spacing[a];
    if (!std::isfinite(spacing) || spacing == 0) {
      reject(what, ": spacing on axis ", axis_name(a), " is ", spacing,
             "; it must be finite and not zero");
    }
    for (int r = 0; r < space_rank; ++r) {
      if (!std::isfinite(geometry.direction[r][a])) {
        reject(what, ": direction entry (", r, ", ", a, ") is ", geometry.direction[r][a],
               "; it must be finite");
      }
      map.m[r][a] = geometry.direction[r][a] * spacing;
    }
  }
  for (int r = 0; r < space_rank; ++r) {
    if (!std::isfinite(geometry.origin[r])) {
      reject(what, ": origin on axis ", axis_name(r), " is ", geometry.origin[r],
             "; it must be finite");
    }
    map.m[r][3] = geometry.origin[r];
  }
  if (!is_finite(map)) {
    reject(what, ": direction times spacing overflows");
  }
  return map;
}

AffineMap point_to_index(const Geometry& geometry, std::string_view what) {
  const auto inverse = invert(index_to_point(geometry, geometry.size.rank(), what));
  if (!inverse) {
    reject(what, ": the direction matrix is singular");
  }
  return *inverse;
}

}  // namespace texwarp::detail
