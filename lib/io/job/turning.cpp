#include "io/job/turning.hpp"

#include <Eigen/Eigenvalues>
#include <Eigen/Geometry>
#include <algorithm>
#include <cmath>

#include "io/base/grid.hpp"
#include "io/image/readers.hpp"
#include "io/job/coverage.hpp"
#include "io/job/matrix3.hpp"
#include "platform/thread_pool.hpp"

namespace texwarp::io {
namespace {

// Few enough that a task's points and Jacobians stay in a core's cache.
constexpr Index voxels_per_task = 4096;
// A smaller change of a direction cosine is only the rounding error of a float32 matrix.
constexpr double least_turn = 1e-6;
// How far a finite difference reaches to each side, in samples.
constexpr double reach = 0.4;
const Options on_one_thread{.device = Device::cpu(), .threads = 1};

/// The inverse, or the identity if there is none, as where a warp collapses or leaves its field.
Matrix3 inverse_or_identity(const Matrix3& matrix) {
  const Matrix3 inverse = matrix.inverse();
  const bool is_flat = is_singular(without_noise(square_of(matrix)));
  return inverse.allFinite() && !is_flat ? inverse : Matrix3::Identity();
}

/// The rotation or mirror of the polar decomposition. Newton's iteration is several times quicker
/// than a singular value decomposition, which counts when each voxel has a matrix of its own.
Matrix3 nearest_orthogonal(Matrix3 matrix) {
  constexpr int most_steps = 64;
  for (int step = 0; step < most_steps; ++step) {
    const Matrix3 before = matrix;
    matrix = (before + before.inverse().transpose()) / 2;
    if (!((matrix - before).norm() > 1e-8)) {
      break;
    }
  }
  return matrix;
}

/// The rotation that takes the tensor's principal eigenvector where `map` does, and its second as
/// near to where `map` does as it can ("preservation of principal direction").
Matrix3 principal_rotation(const Matrix3& tensor, const Matrix3& map) {
  const Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d> solver((tensor + tensor.transpose()) / 2);
  const Eigen::Matrix3d& old = solver.eigenvectors();
  Eigen::Matrix3d moved = map * old;
  moved.col(2).normalize();
  moved.col(0) = moved.col(1).cross(moved.col(2)).normalized();
  moved.col(1) = moved.col(2).cross(moved.col(0));
  return moved * old.transpose();
}

void turn_tensor(double* first, Index channels, const Matrix3& from, const Matrix3& map,
                 const Matrix3& back) {
  const int rank = channels < 6 ? 2 : 3;
  const bool full = channels == 4 || channels == 9;
  const auto for_components = [&](const auto& action) {
    double* next = first;
    for (int row = 0; row < rank; ++row) {
      for (int column = full ? 0 : row; column < rank; ++column) {
        action(*next++, row, column);
      }
    }
  };
  Matrix3 tensor = Matrix3::Zero();
  for_components([&](double value, int row, int column) {
    tensor(row, column) = value;
    tensor(column, row) = full ? tensor(column, row) : value;
  });
  if (tensor.isZero(0)) {
    return;
  }
  tensor = from * tensor * from.transpose();
  const Matrix3 rotation = back * principal_rotation(tensor, map);
  tensor = rotation * tensor * rotation.transpose();
  for_components([&](double& value, int row, int column) { value = tensor(row, column); });
}

void turn_voxels(const ImageView& image, Index first, const Turning& turning,
                 const Transform& transform) {
  const Index channels = image.channels;
  const Index count = std::min(voxels_per_task, image.size().count() - first);
  const Matrix3 from = matrix_of(turning.from);
  const Matrix3 back = matrix_of(turning.to).inverse();
  double* values = static_cast<double*>(image.data) + first * channels;
  Square decomposed{};
  Matrix3 rotation = Matrix3::Identity();
  for (const Square& map :
       turning.maps(transform, image.geometry, grid_points(image.geometry, first, count))) {
    Eigen::Map<Eigen::VectorXd> voxel(std::exchange(values, values + channels), channels);
    if (!voxel.allFinite()) {
      continue;
    }
    if (turning.content == Content::tensor) {
      const int mask = turning.masked ? 1 : 0;
      turn_tensor(voxel.data() + mask, channels - mask, from, matrix_of(map), back);
      continue;
    }
    if (map != decomposed) {
      decomposed = map;
      rotation = back * nearest_orthogonal(matrix_of(map)) * from;
    }
    multiply(rotation, voxel.data(), channels);
  }
}

}  // namespace

std::vector<Square> inverse_jacobians(const Transform& transform, const Geometry& grid,
                                      const std::vector<Vector>& points) {
  if (const std::optional<Affine> affine = as_affine(transform)) {
    return {points.size(), square_of(inverse_or_identity(linear_part(*affine)))};
  }
  const int rank = grid.size.rank();
  std::vector<Matrix3> ahead(points.size(), Matrix3::Identity());
  const Affine to_index = index_to_point(grid).inverse();
  const Matrix3 steps = linear_part(index_to_point(grid));
  for (int axis = 0; axis < rank; ++axis) {
    // A field may end where the grid does, so a difference on a face is taken inwards only.
    const auto last = static_cast<double>(grid.size[axis] - 1);
    std::array<std::vector<Vector>, 2> ends{points, points};
    std::vector<double> spans(points.size());
    for (std::size_t i = 0; i < points.size(); ++i) {
      const double index = to_index(points[i])[axis];
      const double back = last > 0 && index < reach ? 0 : reach;
      const double forth = last > 0 && index > last - reach ? 0 : reach;
      Eigen::Vector3d::Map(ends[0][i].data()) -= back * steps.col(axis);
      Eigen::Vector3d::Map(ends[1][i].data()) += forth * steps.col(axis);
      spans[i] = back + forth;
    }
    for (std::vector<Vector>& end : ends) {
      end = moved_by(transform, end, rank, on_one_thread);
    }
    for (std::size_t i = 0; i < points.size(); ++i) {
      ahead[i].col(axis) =
          (Eigen::Vector3d(ends[1][i].data()) - Eigen::Vector3d(ends[0][i].data())) / spans[i];
    }
  }
  std::vector<Square> maps(points.size());
  const Matrix3 per_point = steps.inverse();
  std::ranges::transform(ahead, maps.begin(), [&](const Matrix3& moved) {
    return square_of(inverse_or_identity(moved * per_point));
  });
  return maps;
}

bool turns_directions(const Transform& transform) {
  const std::optional<Affine> affine = as_affine(transform);
  return !affine || !nearest_orthogonal(linear_part(*affine)).isIdentity(least_turn);
}

bool is_directed(const ImageHeader& header) {
  const Index channels = header.channels;
  return header.content == Content::tensor
             ? channels >= 3 && channels <= 10 && channels != 8
             : header.content == Content::vector && (channels == 2 || channels == 3);
}

void turn(const ImageView& values, const Turning& turning, const Transform& transform,
          int threads) {
  const Index tasks = (values.size().count() + voxels_per_task - 1) / voxels_per_task;
  detail::parallel_for(tasks, threads, [&](Index task, int /*worker*/) {
    turn_voxels(values, task * voxels_per_task, turning, transform);
  });
}

std::unique_ptr<ImageReader> with_basis(std::unique_ptr<ImageReader> reader, const Square& to,
                                        int threads) {
  ImageHeader header = reader->header();
  const Turning turning{header.content, header.basis.on(header.geometry()), to, header.masked};
  if (!is_directed(header) || turning.from == to) {
    return reader;
  }
  header.type = ElementType::float64;
  header.scaling = {};
  header.basis = {.to_lps = to};
  return changed(std::move(reader), header, [=](ImageReader& stored, Index count) {
    Buffer frames =
        real_values(stored.read(count), stored.header().type, stored.header().scaling, header.type);
    for (Index frame = 0; frame < count; ++frame) {
      const ImageView view(static_cast<void*>(frames.data() + header.bytes(frame)), header.type,
                           header.geometry().size, header.channels);
      turn(view, turning, {}, threads);
    }
    return frames;
  });
}

Square mean_rotation(const Transform& transform, const Geometry& grid) {
  const Geometry few = thinned(grid, 13);
  const std::vector<Vector> points = grid_points(few, 0, few.size.count());
  const std::vector<Vector> moved = moved_by(transform, points, grid.size.rank(), on_one_thread);
  const std::vector<Square> maps = inverse_jacobians(transform, grid, points);
  Matrix3 sum = Matrix3::Zero();
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (std::isfinite(moved[i][0])) {
      sum += matrix_of(maps[i]) / static_cast<double>(points.size());
    }
  }
  return square_of(nearest_orthogonal(sum.isZero(0) ? Matrix3::Identity() : sum));
}

}  // namespace texwarp::io
