#include "io/transforms/jacobian.hpp"

#include <algorithm>
#include <cmath>
#include <texwarp/fields.hpp>

#include "io/base/grid.hpp"
#include "io/base/vectors.hpp"

namespace texwarp::io {
namespace {

/// The determinants of a step that is a function, by central differences.
std::vector<double> by_differences(const TransformStep& step, const std::vector<Vector>& points,
                                   const Geometry& grid) {
  const int rank = grid.size.rank();
  const double reach = 1e-3 * *std::min_element(grid.spacing.begin(), grid.spacing.begin() + rank);
  std::vector<Square> slopes(points.size(), Square{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}});
  for (int axis = 0; axis < rank; ++axis) {
    const auto moved_from = [&](double distance) {
      std::vector<Vector> moved = points;
      for (Vector& point : moved) {
        point[axis] += distance;
      }
      step.function(moved);
      return moved;
    };
    const std::vector<Vector> low = moved_from(-reach);
    const std::vector<Vector> high = moved_from(reach);
    for (std::size_t i = 0; i < points.size(); ++i) {
      slopes[i][axis] = (0.5 / reach) * (high[i] - low[i]);
    }
  }
  std::vector<double> values(points.size());
  std::ranges::transform(slopes, values.begin(), determinant);
  return values;
}

std::vector<double> determinants_at(const Transform& transform, const std::vector<Vector>& points,
                                    int rank, const Options& hardware) {
  Points list(points);
  list.rank = rank;
  std::vector<double> values(points.size());
  jacobian_determinant(transform, list, ImageView(values, Size{points.size()}), hardware);
  return values;
}

/// Multiplies the steps' determinants, each taken at the point that the earlier steps give. Finite
/// differences of the whole chain would straddle the jump at the edge of a field.
void by_the_chain_rule(const TransformSteps& steps, std::vector<Vector> points,
                       const Geometry& grid, const Options& hardware, float* products) {
  const int rank = grid.size.rank();
  std::fill_n(products, points.size(), 1);
  for (const TransformStep& step : steps) {
    std::vector<Vector> moved = points;
    move_points({step}, moved, rank, hardware);
    const std::vector<double> own =
        step.function
            ? by_differences(step, points, grid)
            : determinants_at(step.transform, step.inverted ? moved : points, rank, hardware);
    for (std::size_t i = 0; i < points.size(); ++i) {
      const double factor = step.inverted ? 1 / own[i] : own[i];
      products[i] *= static_cast<float>(std::isnan(moved[i][0]) ? moved[i][0] : factor);
    }
    points = std::move(moved);
  }
}

}  // namespace

void jacobian_of(const TransformSteps& steps, const ImageView& determinants,
                 const Options& hardware) {
  const Options options{.device = hardware.device, .threads = hardware.threads};
  if (const std::optional<Transform> whole = as_one_transform(steps)) {
    jacobian_determinant(*whole, determinants, options);
    return;
  }
  const Geometry& grid = determinants.geometry;
  for (Index first = 0; first < grid.size.count(); first += points_per_call) {
    const Index count = std::min(points_per_call, grid.size.count() - first);
    by_the_chain_rule(steps, grid_points(grid, first, count), grid, options,
                      static_cast<float*>(determinants.data) + first);
  }
}

}  // namespace texwarp::io
