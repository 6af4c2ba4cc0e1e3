// The 3 x 3 matrices of OpenCV's warps.
#pragma once

#include <optional>

#include "compat/opencv/settings.hpp"

namespace texwarp::detail::compat {

struct Homography {
  std::array<std::array<double, 3>, 3> m{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

  /// The top left 3 x 3 of `numbers`, the rest as in the identity. They must be finite.
  static Homography from(const Numbers& numbers, const char* what);

  /// As in OpenCV, nothing only if the determinant is exactly 0.
  [[nodiscard]] std::optional<Homography> inverse() const;
  /// An affine step wherever the last row allows it.
  [[nodiscard]] Transform step() const;

  friend Homography operator*(const Homography& a, const Homography& b);
};

/// From the output to the input, for the matrix and the flags of `warpAffine` or `warpPerspective`.
Homography backward_matrix(const Numbers& matrix, MatrixShape shape, int flags);

/// `warpAffine` rounds in fixed point, and `warpPerspective` in floating point.
inline Ties ties_of(const Numbers& matrix) { return matrix.rows == 3 ? Ties::to_even : Ties::up; }

}  // namespace texwarp::detail::compat
