#include "io/nifti/nifti_space.hpp"

#include <Eigen/Geometry>
#include <cmath>

namespace texwarp::io {
namespace {

using RowMajor4 = Eigen::Matrix<double, 4, 4, Eigen::RowMajor>;

// The real part w is not stored: w^2 = 1 - b^2 - c^2 - d^2. A smaller w^2 than this is float32
// rounding error, and is taken as 0, a rotation by 180 degrees.
constexpr double half_turn_tolerance = 1e-7;

}  // namespace

nifti_dmat44 qform_of(const nifti_2_header& fields) {
  Eigen::Quaterniond turn(0, +fields.quatern_b, +fields.quatern_c, +fields.quatern_d);
  const double rest = 1 - turn.squaredNorm();
  turn.w() = rest < half_turn_tolerance ? 0 : std::sqrt(rest);
  nifti_dmat44 matrix{};
  auto rows = RowMajor4::Map(matrix.m[0]);
  rows.topLeftCorner<3, 3>() = turn.normalized().toRotationMatrix();
  rows.col(2) *= fields.pixdim[0] < 0 ? -1 : 1;
  rows.col(3) << +fields.qoffset_x, +fields.qoffset_y, +fields.qoffset_z, 1;
  return matrix;
}

void set_qform(const nifti_dmat44& matrix, nifti_2_header& fields) {
  Eigen::Matrix3d axes = RowMajor4::Map(matrix.m[0]).topLeftCorner<3, 3>().colwise().normalized();
  const double handedness = axes.determinant() < 0 ? -1 : 1;
  axes.col(2) *= handedness;
  const Eigen::Quaterniond turn = Eigen::Quaterniond(axes).normalized();
  // Readers assume that w is not negative. Adding 0 turns -0 into 0.
  const double sign = turn.w() < 0 ? -1 : 1;
  fields.quatern_b = sign * turn.x() + 0.0;
  fields.quatern_c = sign * turn.y() + 0.0;
  fields.quatern_d = sign * turn.z() + 0.0;
  fields.pixdim[0] = handedness;
  fields.qoffset_x = matrix.m[0][3];
  fields.qoffset_y = matrix.m[1][3];
  fields.qoffset_z = matrix.m[2][3];
}

}  // namespace texwarp::io
