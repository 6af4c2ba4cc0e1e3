#include "io/request/fitting.hpp"

#include <algorithm>
#include <cmath>
#include <texwarp/fields.hpp>

#include "io/base/grid.hpp"

namespace texwarp::io {
namespace {

/// Along each axis, at most `most` evenly spread points from the first sample to the last.
std::vector<Vector> lattice_in(Geometry grid, Index most) {
  std::array<Index, max_rank> counts{};
  for (int axis = 0; axis < max_rank; ++axis) {
    counts[axis] = std::min(grid.size[axis], most);
    grid.spacing[axis] *= static_cast<double>(std::max<Index>(grid.size[axis] - 1, 1)) /
                          static_cast<double>(std::max<Index>(counts[axis] - 1, 1));
  }
  grid.size = Size::of_rank(grid.size.rank(), counts);
  return grid_points(grid, 0, grid.size.count());
}

}  // namespace

Geometry fitted(Geometry grid, const Geometry& input, const TransformSteps& steps,
                const Options& hardware) {
  // In samples: keeps the rounding of a spacing in float32 from adding a row.
  constexpr double slack = 1e-4;
  const int rank = grid.size.rank();
  // A warp may bulge anywhere, so it gets about a million points.
  std::vector<Vector> points = lattice_in(input, as_one_affine(steps) ? 2 : rank < 3 ? 1024 : 100);
  move_points(inverse_of(steps), points, rank, hardware);
  Vector low{HUGE_VAL, HUGE_VAL, HUGE_VAL};
  Vector high = -1 * low;
  const Affine to_index = index_to_point(grid).inverse();
  for (const Vector& point : points) {
    const Vector index = to_index(point);
    for (int axis = 0; axis < rank; ++axis) {
      low[axis] = std::fmin(low[axis], index[axis]);
      high[axis] = std::fmax(high[axis], index[axis]);
    }
  }
  if (low[0] > high[0]) {
    throw std::runtime_error("--fit: the transform reaches no part of the input");
  }
  Vector first{};
  std::array<Index, max_rank> lengths{};
  for (int axis = 0; axis < rank; ++axis) {
    first[axis] = std::floor(low[axis] + slack);
    lengths[axis] =
        axis_length(std::ceil(high[axis] - slack) - first[axis] + 1, grid.spacing[axis]);
  }
  grid.origin = grid.origin + (grid.point_at(first) - grid.point_at({}));
  grid.size = Size::of_rank(rank, lengths);
  return grid;
}

void expect_no_horizon(const Transform& homography, const Geometry& input) {
  const Options on_cpu{.device = Device::cpu()};
  const std::vector<Vector> corners =
      moved_by(homography, lattice_in(input, 2), 2, on_cpu, inverse_points);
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
