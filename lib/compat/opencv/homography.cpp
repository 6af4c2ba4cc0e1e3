#include "compat/opencv/homography.hpp"

#include <algorithm>
#include <cmath>

#include "core/fail.hpp"

namespace texwarp::detail::compat {

Homography Homography::from(const Numbers& numbers, const char* what) {
  Homography result;
  for (int r = 0; r < std::min(numbers.rows, 3); ++r) {
    for (int c = 0; c < std::min(numbers.columns, 3); ++c) {
      result.m[r][c] = numbers.values[r * numbers.columns + c];
      if (!std::isfinite(result.m[r][c])) {
        reject(what, '(', r, ", ", c, ") is ", result.m[r][c], "; it must be finite");
      }
    }
  }
  return result;
}

std::optional<Homography> Homography::inverse() const {
  const auto cofactor = [&](int r, int c) {
    const auto& a = m[(r + 1) % 3];
    const auto& b = m[(r + 2) % 3];
    return a[(c + 1) % 3] * b[(c + 2) % 3] - a[(c + 2) % 3] * b[(c + 1) % 3];
  };
  // The determinant is expanded along the last row, so that the inverse of an affine matrix ends in
  // exactly (0, 0, 1).
  const double determinant =
      m[2][0] * cofactor(2, 0) + m[2][1] * cofactor(2, 1) + m[2][2] * cofactor(2, 2);
  if (determinant == 0) {
    return std::nullopt;
  }
  Homography result;
  for (int r = 0; r < 3; ++r) {
    for (int c = 0; c < 3; ++c) {
      result.m[r][c] = cofactor(c, r) / determinant;
    }
  }
  return result;
}

bool Homography::needs_pyramid() const {
  // For J J' = [a b; b d], smoothing along the axes adds b² / r to the square of the lesser shrink.
  const auto product = [&](int i, int j) {
    return (m[i][0] * m[j][0] + m[i][1] * m[j][1]) / (m[2][2] * m[2][2]);
  };
  const double a = product(0, 0);
  const double b = product(0, 1);
  const double d = product(1, 1);
  const double r = std::hypot((a - d) / 2, b);
  constexpr double most_smoothed = 64;
  return b * b > 0.5 * r * std::max((a + d) / 2 - r, 1.0) ||
         (b != 0 && std::max(a, d) > most_smoothed * most_smoothed);
}

Transform Homography::step(bool antialias) const {
  const double w = m[2][2];
  if (m[2][0] != 0 || m[2][1] != 0 || w == 0 || (antialias && needs_pyramid())) {
    return Projective{m};
  }
  return Affine{{m[0][0] / w, m[0][1] / w, m[0][2] / w}, {m[1][0] / w, m[1][1] / w, m[1][2] / w}};
}

Homography operator*(const Homography& a, const Homography& b) {
  Homography product;
  for (int r = 0; r < 3; ++r) {
    for (int c = 0; c < 3; ++c) {
      product.m[r][c] = a.m[r][0] * b.m[0][c] + a.m[r][1] * b.m[1][c] + a.m[r][2] * b.m[2][c];
    }
  }
  return product;
}

Homography backward_matrix(const Numbers& matrix, MatrixShape shape, int flags) {
  const bool rows_fit = (matrix.rows == 2 && shape != MatrixShape::perspective) ||
                        (matrix.rows == 3 && shape != MatrixShape::affine);
  if (!rows_fit || matrix.columns != 3) {
    constexpr const char* wanted[] = {"2 x 3", "3 x 3", "2 x 3 or 3 x 3"};
    reject("M is ", matrix.rows, " x ", matrix.columns, "; it must be ",
           wanted[static_cast<int>(shape)]);
  }
  const Homography given = Homography::from(matrix, "M");
  // OpenCV "inverts" a singular matrix to zeros, and so shows the first pixel everywhere.
  constexpr Homography to_first_pixel{{{{0, 0, 0}, {0, 0, 0}, {0, 0, 1}}}};
  return (flags & warp_inverse_map) != 0 ? given : given.inverse().value_or(to_first_pixel);
}

Call describe_warp(const ImageView& image, const Numbers& matrix, MatrixShape shape, Extent size,
                   const Settings& settings) {
  return call_at_points(
      image, backward_matrix(matrix, shape, settings.flags).step(settings.extras.antialias), size,
      settings, ties_of(matrix));
}

}  // namespace texwarp::detail::compat
