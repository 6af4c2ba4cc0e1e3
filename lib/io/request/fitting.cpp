#include "io/request/fitting.hpp"

#include <algorithm>
#include <cmath>
#include <texwarp/fields.hpp>

#include "io/base/grid.hpp"

namespace texwarp::io {
namespace {

// In samples: keeps the rounding of a spacing in float32 from adding or dropping a row.
constexpr double slack = 1e-4;

/// `count` evenly spread points on each axis, which reach `margin` samples past its ends.
std::vector<Vector> lattice_in(Geometry grid, Index count, double margin) {
  const int rank = grid.size.rank();
  grid.origin = grid.point_at({-margin, -margin, -margin});
  for (int axis = 0; axis < rank; ++axis) {
    const double length = static_cast<double>(grid.size[axis] - 1) + 2 * margin;
    grid.spacing[axis] *= std::max(length, slack / 2) / static_cast<double>(count - 1);
  }
  grid.size = Size::of_rank(rank, {count, count, count});
  return grid_points(grid, 0, grid.size.count());
}

/// The samples of `grid` that lie within `reach` samples of the box around the finite points.
Geometry around(Geometry grid, const std::vector<Vector>& points, double reach) {
  const Affine to_index = index_to_point(grid).inverse();
  Vector first{};
  std::array<Index, max_rank> lengths{};
  for (int axis = 0; axis < grid.size.rank(); ++axis) {
    double low = NAN;
    double high = NAN;
    for (const Vector& point : points) {
      low = std::fmin(low, to_index(point)[axis]);
      high = std::fmax(high, to_index(point)[axis]);
    }
    first[axis] = std::ceil(low - reach);
    lengths[axis] = axis_length(std::floor(high + reach) - first[axis] + 1, grid.spacing[axis]);
  }
  grid.origin = grid.origin + (grid.point_at(first) - grid.point_at({}));
  grid.size = Size::of_rank(grid.size.rank(), lengths);
  return grid;
}

}  // namespace

Geometry fitted(const Geometry& grid, const Geometry& input, const TransformSteps& steps,
                const Options& hardware, const Tell& warn) {
  if (std::ranges::any_of(steps, [](const TransformStep& step) { return bool{step.function}; })) {
    throw std::runtime_error(
        "--fit needs the inverse, which this kind of transform lacks; give --reference instead");
  }
  const int rank = grid.size.rank();
  // A warp may bulge anywhere, so it gets about a million points.
  const std::vector<Vector> probes = lattice_in(input,
                                                as_one_affine(steps) ? 2
                                                : rank < 3           ? 1024
                                                                     : 100,
                                                0.5);
  std::vector<Vector> points = probes;
  move_points(inverse_of(steps), points, rank, hardware);
  std::vector<Vector> back = points;
  move_points(steps, back, rank, hardware);
  const Affine to_index = index_to_point(input).inverse();
  std::size_t missed = 0;
  for (std::size_t i = 0; i < probes.size(); ++i) {
    missed += length(to_index(back[i]) - to_index(probes[i])) < 1 ? 0 : 1;
  }
  if (missed == probes.size()) {
    throw std::runtime_error("--fit: the transform reaches no part of the input");
  }
  if (const std::size_t percent = 100 * missed / probes.size(); percent > 0) {
    warn(text("no point is warped to about ", percent, "% of it, so no grid can hold that part"));
  }
  return around(grid, points, slack);
}

Geometry around_samples(const Geometry& grid, const Geometry& input) {
  return around(grid, lattice_in(input, 2, 0), 1 - slack);
}

void expect_no_horizon(const Transform& homography, const Geometry& input) {
  const Options on_cpu{.device = Device::cpu()};
  const std::vector<Vector> corners =
      moved_by(homography, lattice_in(input, 2, 0.5), 2, on_cpu, inverse_points);
  Points list(corners);
  list.rank = 2;
  // In a plane, the Jacobian changes its sign across the horizon.
  std::vector<double> signs(corners.size());
  jacobian_determinant(homography, list, signs, on_cpu);
  if (!std::ranges::all_of(signs, [&](double sign) { return sign * signs[0] > 0; })) {
    throw std::runtime_error(
        "--fit: the homography's horizon crosses the picture, so no canvas holds it; give --size");
  }
}

}  // namespace texwarp::io
