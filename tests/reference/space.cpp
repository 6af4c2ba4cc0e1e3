#include "reference/space.hpp"

namespace texwarp::reference {

Space::Space(const Geometry& geometry) : rank_(geometry.size.rank()), origin_(geometry.origin) {
  for (int row = 0; row < rank_; ++row) {
    for (int axis = 0; axis < rank_; ++axis) {
      to_point_[row][axis] = geometry.direction[row][axis] * geometry.spacing[axis];
    }
  }
  // Cramer's rule. With cyclic indices the cofactors need no signs.
  const Linear& m = to_point_;
  const auto cofactor = [&](int r, int c) {
    return m[(r + 1) % 3][(c + 1) % 3] * m[(r + 2) % 3][(c + 2) % 3] -
           m[(r + 1) % 3][(c + 2) % 3] * m[(r + 2) % 3][(c + 1) % 3];
  };
  const double determinant =
      m[0][0] * cofactor(0, 0) + m[0][1] * cofactor(0, 1) + m[0][2] * cofactor(0, 2);
  for (int row = 0; row < rank_; ++row) {
    for (int column = 0; column < rank_; ++column) {
      to_index_[row][column] = cofactor(column, row) / determinant;
    }
  }
}

Vector Space::point_at(const Vector& index) const {
  Vector point{};
  for (int row = 0; row < rank_; ++row) {
    point[row] = origin_[row];
    for (int axis = 0; axis < rank_; ++axis) {
      point[row] += to_point_[row][axis] * index[axis];
    }
  }
  return point;
}

Vector Space::index_at(const Vector& point) const {
  Vector index{};
  for (int axis = 0; axis < rank_; ++axis) {
    for (int row = 0; row < rank_; ++row) {
      index[axis] += to_index_[axis][row] * (point[row] - origin_[row]);
    }
  }
  return index;
}

}  // namespace texwarp::reference
