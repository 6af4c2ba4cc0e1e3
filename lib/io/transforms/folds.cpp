#include "io/transforms/folds.hpp"

#include <algorithm>
#include <iomanip>
#include <span>
#include <texwarp/fields.hpp>

#include "io/base/grid.hpp"
#include "io/base/memory.hpp"

namespace texwarp::io {
namespace {

/// A grid four times as fine as the control points, since a B-spline can fold between them.
Geometry between_control_points(Geometry grid) {
  constexpr Index finer = 4;
  const Size size = grid.size;
  const auto count = [&](int axis) { return finer * (size[axis] - 3) + 1; };
  grid.origin = grid.point_at({1, 1, 1});
  grid.spacing = (1.0 / finer) * grid.spacing;
  grid.size = Size::of_rank(size.rank(), {count(0), count(1), count(2)});
  return grid;
}

std::optional<Geometry> grid_to_search(const detail::Step& step) {
  if (const auto* spline = std::get_if<BSplineDeformation>(&step)) {
    return between_control_points(spline->control_points.geometry);
  }
  if (const auto* displacements = std::get_if<DisplacementField>(&step)) {
    return displacements->field.geometry;
  }
  const auto* positions = std::get_if<CoordinateMap>(&step);
  return positions != nullptr ? std::optional(positions->map.geometry) : std::nullopt;
}

}  // namespace

void warn_of_folds(const ImageView& determinants, const Tell& warn) {
  const Geometry& grid = determinants.geometry;
  const std::span values(static_cast<const float*>(determinants.data), grid.size.count());
  const auto negative = std::ranges::count_if(values, [](float value) { return value < 0; });
  const auto positive = std::ranges::count_if(values, [](float value) { return value > 0; });
  if (std::min(negative, positive) == 0) {
    return;
  }
  // If most determinants are negative, the transform mirrors, and its folds are the positive ones.
  const float sign = negative > positive ? -1 : 1;
  const auto worst = std::ranges::min_element(
      values, {}, [=](float value) { return sign * value < 0 ? sign * value : 0; });
  const Vector point = grid_points(grid, worst - values.begin(), 1).front();
  std::string place;
  for (int axis = 0; axis < grid.size.rank(); ++axis) {
    place += text(axis > 0 ? ", " : "", std::fixed, std::setprecision(1), point[axis]);
  }
  warn(text("the warp folds at ", std::min(negative, positive), " of ", values.size(),
            " points, where it has no single inverse; its Jacobian is worst at ", place,
            " (LPS), with ", std::setprecision(3), *worst));
}

void warn_of_folds(const TransformSteps& steps, const Options& hardware, const Tell& warn) {
  for (const TransformStep& whole : steps) {
    for (const detail::Step& step : detail::steps_of(whole.transform)) {
      if (const std::optional<Geometry> grid = grid_to_search(step)) {
        expect_memory(sizeof(float) * static_cast<double>(grid->size.count()), "a warp's Jacobian");
        std::vector<float> values(grid->size.count());
        const ImageView determinants = ImageView(values, grid->size).with_geometry(*grid);
        jacobian_determinant(step, determinants, hardware);
        warn_of_folds(determinants, warn);
      }
    }
  }
}

}  // namespace texwarp::io
