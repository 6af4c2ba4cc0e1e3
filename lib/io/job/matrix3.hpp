// Conversions between texwarp's matrices and Eigen's.
#pragma once

#include <algorithm>

#include <Eigen/Core>
#include <Eigen/LU>

#include "io/job/turning.hpp"

namespace texwarp::io {

using Matrix3 = Eigen::Matrix<double, max_rank, max_rank, Eigen::RowMajor>;

inline Matrix3 matrix_of(const Square& rows) { return Matrix3(rows.front().data()); }

inline Square square_of(const Matrix3& matrix) {
  Square rows{};
  Matrix3::Map(rows.front().data()) = matrix;
  return rows;
}

inline Matrix3 linear_part(const Affine& affine) {
  Matrix3 linear;
  for (int row = 0; row < max_rank; ++row) {
    linear.row(row) = Eigen::RowVector3d(affine.matrix()[row].data());
  }
  return linear;
}

/// Multiplies a vector of two or three components in place.
inline void multiply(const Matrix3& matrix, double* components, Index count) {
  Eigen::Vector3d vector = Eigen::Vector3d::Zero();
  std::copy_n(components, count, vector.data());
  vector = matrix * vector;
  std::copy_n(vector.data(), count, components);
}

}  // namespace texwarp::io
