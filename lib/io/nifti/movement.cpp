#include "io/nifti/movement.hpp"

#include <cmath>
#include <limits>

#include "io/base/grid.hpp"

namespace texwarp::io {
namespace {

// In source samples. Float32 headers cause errors of about 1e-4, and no intended shift is as small
// as this threshold.
constexpr double negligible_samples = 0.01;

}  // namespace

Movement::Movement(const Geometry& source, const Space& result)
    : source_(source), result_(result.geometry), from_source_(result.from_source) {}

bool Movement::is_negligible(double error, int column) const {
  const double reach = column < max_rank ? static_cast<double>(result_.size[column]) : 1;
  return std::abs(error) * reach <= negligible_samples;
}

std::optional<Movement::Axis> Movement::along(int source_axis) const {
  for (int axis = 0; from_source_ && axis < max_rank; ++axis) {
    const auto& m = from_source_->matrix();
    if (!is_negligible(m[source_axis][axis], axis) &&
        is_negligible(m[(source_axis + 1) % max_rank][axis], axis) &&
        is_negligible(m[(source_axis + 2) % max_rank][axis], axis)) {
      return Axis{axis, m[source_axis][axis] < 0};
    }
  }
  return std::nullopt;
}

std::optional<Movement::Slices> Movement::slices(int source_axis) const {
  for (int axis = 0; from_source_ && axis < max_rank; ++axis) {
    const auto& row = from_source_->matrix()[source_axis];
    const int next = (axis + 1) % max_rank;
    const int last = (axis + 2) % max_rank;
    const double first = std::round(row[3]);
    if (is_negligible(std::abs(row[axis]) - 1, axis) && is_negligible(row[next], next) &&
        is_negligible(row[last], last) && is_negligible(row[3] - first, 3) &&
        std::abs(first) <= std::numeric_limits<int>::max()) {
      return Slices{axis, result_.size[axis], static_cast<Index>(first), row[axis] < 0 ? -1 : 1};
    }
  }
  return std::nullopt;
}

bool Movement::keeps_axis(int axis) const {
  const std::optional<Axis> now = along(axis);
  return now && now->axis == axis && !now->reversed;
}

bool Movement::equals(const Affine& map) const {
  bool equal = from_source_.has_value();
  for (int row = 0; equal && row < max_rank; ++row) {
    for (int column = 0; column <= max_rank; ++column) {
      equal &=
          is_negligible(from_source_->matrix()[row][column] - map.matrix()[row][column], column);
    }
  }
  return equal;
}

bool Movement::keeps_coordinates() const {
  const Geometry source = with_rank(source_, max_rank);
  const Geometry result = with_rank(result_, max_rank);
  return !defect(source) && equals(index_to_point(result).then(index_to_point(source).inverse()));
}

bool Movement::keeps_grid() const {
  return source_.size == result_.size && equals(Affine{}) && keeps_coordinates();
}

std::optional<Affine> Movement::to_result() const {
  return from_source_ && !is_singular(*from_source_) ? std::optional(from_source_->inverse())
                                                     : std::nullopt;
}

}  // namespace texwarp::io
