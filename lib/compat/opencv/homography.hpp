// The 3 x 3 matrices of OpenCV's warps.
#pragma once

#include <optional>

#include "compat/opencv/settings.hpp"

namespace texwarp::detail::compat {

struct Homography {
  std::array<std::array<double, 3>, 3> m{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

  /// Takes the top left 3 x 3 of `numbers`, with missing entries from the identity. Throws, naming
  /// `what`, if an entry is not finite.
  static Homography from(const Numbers& numbers, const char* what);

  /// Returns no value only if the determinant is exactly 0, which is OpenCV's test too.
  [[nodiscard]] std::optional<Homography> inverse() const;
  /// Converts to an `Affine` step if the last row allows it, and otherwise to a `Projective`.
  /// With `antialias`, a matrix that `needs_pyramid` stays a `Projective`.
  [[nodiscard]] Transform step(bool antialias = false) const;
  /// For an affine matrix: whether smoothing along the image's axes would blur a slanted direction
  /// that shrinks little, or would take long.
  [[nodiscard]] bool needs_pyramid() const;

  friend Homography operator*(const Homography& a, const Homography& b);
};

/// Returns the map from output to input, given the matrix and the flags of `warpAffine` or
/// `warpPerspective`.
Homography backward_matrix(const Numbers& matrix, MatrixShape shape, int flags);

/// OpenCV's `warpAffine` rounds coordinates in fixed point, so ties go up. Its `warpPerspective`
/// rounds in floating point, so they go to even.
inline Ties ties_of(const Numbers& matrix) { return matrix.rows == 3 ? Ties::to_even : Ties::up; }

}  // namespace texwarp::detail::compat
