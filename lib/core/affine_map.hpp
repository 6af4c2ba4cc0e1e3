// Algebra on the plain affine maps that samplers take.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <string_view>
#include <texwarp/math/mapping.hpp>
#include <texwarp/transform.hpp>

namespace texwarp::detail {

constexpr AffineMap identity_map{{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};

TEXWARP_API AffineMap map_of(const Affine& affine);

/// The map that applies `first`, and then `second`.
AffineMap compose(const AffineMap& first, const AffineMap& second);

/// Returns nothing for a singular matrix: one whose determinant is at most 1e-13 times the sum of
/// the magnitudes of its six terms, or whose inverse is not finite. This is the project's one test
/// of singularity. Scaling a row or a column scales both sides of the test alike, so the units of
/// the axes and the shape of a voxel do not matter.
TEXWARP_API std::optional<AffineMap> invert(const AffineMap& map);

/// Keeps the first `rank` axes of `map`, and is the identity on the others.
AffineMap restrict_to(const AffineMap& map, int rank);

bool is_finite(const AffineMap& map);

inline bool is_identity(const AffineMap& map) {
  return std::ranges::equal(map.m, identity_map.m, std::ranges::equal);
}

/// From index to point, in a space of `space_rank` axes, which may be more than the grid has.
/// `what` names the geometry in errors.
AffineMap index_to_point(const Geometry& geometry, int space_rank, std::string_view what);
AffineMap point_to_index(const Geometry& geometry, std::string_view what);

/// How many samples of an input axis fit in one output step along it, given the map from the
/// input's indices to the output's.
inline double samples_a_step(const AffineMap& to_output, int axis) {
  return 1 / std::hypot(to_output.m[0][axis], to_output.m[1][axis], to_output.m[2][axis]);
}

inline Vector apply(const AffineMap& map, const Vector& point) {
  const Triple<double> moved = map({{point[0], point[1], point[2]}});
  return {moved[0], moved[1], moved[2]};
}

}  // namespace texwarp::detail
