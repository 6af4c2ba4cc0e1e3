// ITK's kernel transforms: p -> p + an affine of p + the sum of w[i] * kernel(|p - source[i]|).
#include <vnl/algo/vnl_svd.h>

#include <cmath>

#include "io/base/errors.hpp"
#include "io/base/vectors.hpp"
#include "io/transforms/itk_steps.hpp"

namespace texwarp::io {
namespace {

// The time to solve for the weights grows with the cube of the number of landmarks.
constexpr std::size_t most_landmarks = 500;
// As in ITK, smaller singular values count as zero, which allows landmarks that lie in a plane.
constexpr double least_singular_value = 1e-8;

using RadialKernel = double (*)(double);

RadialKernel radial_kernel(const std::string& kind) {
  if (kind == "ThinPlateSplineKernelTransform") {
    return [](double r) { return r; };
  }
  if (kind == "ThinPlateR2LogRSplineKernelTransform") {
    return [](double r) { return r > 0 ? r * r * std::log(r) : 0; };
  }
  if (kind == "VolumeSplineKernelTransform") {
    return [](double r) { return r * r * r; };
  }
  throw Flaw(kind.substr(0, 80), " is not supported; save it as a displacement field");
}

struct LandmarkWarp {
  RadialKernel kernel;
  int rank = 0;
  std::vector<Vector> sources;
  /// A row for each term, and a column for each axis.
  vnl_matrix<double> weights;

  [[nodiscard]] std::size_t terms() const { return sources.size() + rank + 1; }

  /// The value of basis function `i`. Those are the kernel about each source, then each coordinate
  /// of the point, then the constant 1.
  [[nodiscard]] double term(std::size_t i, const Vector& point) const {
    if (i < sources.size()) {
      const Vector apart = point - sources[i];
      return kernel(std::sqrt(dot(apart, apart)));
    }
    return i + 1 < terms() ? point[i - sources.size()] : 1;
  }

  Vector operator()(const Vector& point) const {
    Vector moved = point;
    for (std::size_t i = 0; i < terms(); ++i) {
      const double value = term(i, point);
      for (int axis = 0; axis < rank; ++axis) {
        moved[axis] += value * weights[i][axis];
      }
    }
    return moved;
  }
};

}  // namespace

TransformStep landmark_step(const TransformRecord& record, int rank) {
  LandmarkWarp warp{radial_kernel(record.kind()), rank};
  // The parameters are the sources, and the fixed parameters are their targets.
  const std::size_t count = record.parameters.size() / rank;
  expect_counts(record, count * rank, static_cast<double>(count * rank));
  if (count == 0 || count > most_landmarks) {
    throw Flaw("has ", count, " landmarks; from 1 to ", most_landmarks, " are supported");
  }
  warp.sources.resize(count);
  vnl_matrix<double> shifts(warp.terms(), rank, 0.0);
  for (std::size_t i = 0; i < count; ++i) {
    for (int axis = 0; axis < rank; ++axis) {
      warp.sources[i][axis] = record.parameters[i * rank + axis];
      shifts[i][axis] = record.fixed_parameters[i * rank + axis] - warp.sources[i][axis];
    }
  }
  vnl_matrix<double> system(warp.terms(), warp.terms(), 0.0);
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t j = 0; j < warp.terms(); ++j) {
      system[i][j] = system[j][i] = warp.term(j, warp.sources[i]);
    }
  }
  // VNL's SVD would print the matrix if the squares of its entries overflowed.
  if (!std::isfinite(system.frobenius_norm())) {
    throw Flaw("its landmarks lie too far apart");
  }
  warp.weights = vnl_svd<double>(system, least_singular_value).solve(shifts);
  return point_by_point(std::move(warp));
}

}  // namespace texwarp::io
