#include "ants/reorientation.hpp"

#include <Eigen/SVD>
#include <algorithm>
#include <cmath>

#include "io/base/grid.hpp"
#include "io/job/matrix3.hpp"
#include "messages.hpp"

namespace texwarp::cli::ants {
namespace {

Matrix3 axes_of(const Geometry& grid) {
  const int rank = grid.size.rank();
  Matrix3 axes = Matrix3::Identity();
  axes.topLeftCorner(rank, rank) = matrix_of(grid.direction).topLeftCorner(rank, rank);
  return axes;
}

/// U V' of the singular value decomposition. If that is a reflection, the direction of the least
/// singular value is reversed.
Matrix3 nearest_rotation(Matrix3 matrix, int rank) {
  if (rank == 2) {
    // The third axis must not be the one that is reversed.
    matrix(2, 2) = 2 * matrix.norm();
  }
  const Eigen::JacobiSVD<Matrix3> svd(matrix, Eigen::ComputeFullU | Eigen::ComputeFullV);
  const Eigen::Vector3d signs(1, 1, matrix.determinant() < 0 ? -1 : 1);
  return svd.matrixU() * signs.asDiagonal() * svd.matrixV().transpose();
}

/// ITK's estimate of a field's inverse Jacobian, I - du/dp, by fourth-order differences about the
/// nearest voxel. It is the identity in the outermost layer of voxels and beyond.
template <class T>
Matrix3 inverse_jacobian(const ImageView& field, const Vector& point) {
  const Geometry& grid = field.geometry;
  const Vector position = grid.index_at(point);
  std::array<Index, max_rank> index{};
  const T* centre = static_cast<const T*>(field.data);
  for (int axis = 0; axis < field.rank(); ++axis) {
    if (!(position[axis] >= 0.5 && position[axis] < static_cast<double>(grid.size[axis]) - 1.5)) {
      return Matrix3::Identity();
    }
    index[axis] = std::lround(position[axis]);
    centre += index[axis] * field.strides[axis];
  }
  Matrix3 gradient = Matrix3::Zero();
  for (int axis = 0; axis < field.rank(); ++axis) {
    for (int component = 0; component < field.rank(); ++component) {
      const auto at = [&](Index offset) -> double {
        const Index step = std::clamp(offset, -index[axis], grid.size[axis] - 1 - index[axis]);
        return centre[step * field.strides[axis] + component * field.channel_stride];
      };
      gradient(component, axis) =
          (at(-2) - 8 * at(-1) + 8 * at(1) - at(2)) / (12 * grid.spacing[axis]);
    }
  }
  if (!gradient.allFinite()) {
    gradient.setZero();
  }
  return Matrix3::Identity() - gradient * axes_of(grid).transpose();
}

/// The steps' inverse Jacobians, multiplied in the order in which the steps act. That is ANTs'
/// order; the chain rule has the opposite one.
std::vector<Matrix3> estimates(const Transform& transform, std::vector<Vector> points, int rank) {
  std::vector<Matrix3> products(points.size(), Matrix3::Identity());
  for (const detail::Step& step : detail::steps_of(transform)) {
    if (const auto* affine = std::get_if<Affine>(&step)) {
      const Matrix3 inverse = linear_part(*affine).inverse();
      for (Matrix3& product : products) {
        product = inverse * product;
      }
    } else {
      const ImageView& field = std::get<DisplacementField>(step).field;
      const auto local =
          field.type == ElementType::float32 ? inverse_jacobian<float> : inverse_jacobian<double>;
      for (std::size_t i = 0; i < points.size(); ++i) {
        products[i] = local(field, points[i]) * products[i];
      }
    }
    points = moved_by(step, points, rank, {.device = Device::cpu(), .threads = 1});
  }
  return products;
}

}  // namespace

void rebase(const ImageView& vectors, const Geometry& target) {
  const Matrix3 matrix = axes_of(target).transpose() * axes_of(vectors.geometry);
  const Index count = vectors.size().count();
  const int rank = vectors.rank();
  for (Index voxel = 0; voxel < count; ++voxel) {
    multiply(matrix, static_cast<double*>(vectors.data) + voxel * rank, rank);
  }
}

void expect_jacobians(const TransformStack& stack) {
  for (const auto& [file, transform] : stack.entries()) {
    for (const detail::Step& step : detail::steps_of(transform)) {
      if (!std::holds_alternative<Affine>(step) &&
          !std::holds_alternative<DisplacementField>(step)) {
        throw FileError(file.path, "vectors are reoriented only by linear transforms and ",
                        "displacement fields; -o DisplacementField[] makes one of this file");
      }
    }
  }
}

std::vector<Square> rotations(const Transform& transform, const Geometry& grid,
                              const std::vector<Vector>& points) {
  const int rank = grid.size.rank();
  Matrix3 decomposed = Matrix3::Identity();
  Square rotation = square_of(decomposed);
  std::vector<Square> each;
  for (const Matrix3& jacobian : estimates(transform, points, rank)) {
    if (jacobian != decomposed) {
      decomposed = jacobian;
      rotation = square_of(nearest_rotation(jacobian, rank));
    }
    each.push_back(rotation);
  }
  return each;
}

std::vector<Square> rotations_along_grid(const Transform& transform, const Geometry& grid,
                                         const std::vector<Vector>& points) {
  const Matrix3 axes = axes_of(grid);
  std::vector<Square> each = rotations(transform, grid, points);
  for (Square& rotation : each) {
    rotation = square_of(axes.transpose() * matrix_of(rotation) * axes);
  }
  return each;
}

}  // namespace texwarp::cli::ants
