#include "reference/positions.hpp"

#include <cmath>
#include <stdexcept>
#include <variant>

#include "reference/function.hpp"

namespace texwarp::reference {
namespace {

using Step = std::function<Vector(const Vector&)>;

Vector plus(Vector point, const Sample& offset) {
  for (std::size_t a = 0; a < offset.values.size(); ++a) {
    point[a] += static_cast<double>(offset.values[a]);
  }
  return point;
}

Function linear_between_faces(const ImageView& field, double beyond) {
  return {field,
          {.kernel = Kernel::linear(),
           .boundary = Boundary::clamp,
           .outside = Outside::fill,
           .fill = beyond}};
}

Step step_of(const Affine& affine, int rank) {
  return [m = affine.matrix(), rank](const Vector& point) {
    Vector moved{};
    for (int row = 0; row < rank; ++row) {
      moved[row] = m[row][max_rank];
      for (int column = 0; column < rank; ++column) {
        moved[row] += m[row][column] * point[column];
      }
    }
    return moved;
  };
}

Step step_of(const Projective& projective, int rank) {
  return [m = projective.matrix, rank](const Vector& point) {
    const auto product = [&](int row) {
      double sum = m(row, rank);
      for (int column = 0; column < rank; ++column) {
        sum += m(row, column) * point[column];
      }
      return sum;
    };
    Vector moved{};
    for (int row = 0; row < rank; ++row) {
      moved[row] = product(row) / product(rank);
    }
    return moved;
  };
}

Step step_of(const DisplacementField& step, int /*rank*/) {
  return [field = linear_between_faces(step.field, 0), space = Space(step.field.geometry)](
             const Vector& point) { return plus(point, field.at(space.index_at(point))); };
}

Step step_of(const CoordinateMap& step, int /*rank*/) {
  return [map = linear_between_faces(step.map, std::nan("")), space = Space(step.map.geometry)](
             const Vector& point) { return plus({}, map.at(space.index_at(point))); };
}

Step step_of(const BSplineDeformation& step, int rank) {
  const ImageView& grid = step.control_points;
  return [spline = Function(grid, {.kernel = Kernel::bspline(3), .prefilter = false}),
          space = Space(grid.geometry), size = grid.size(), rank](const Vector& point) {
    const Vector index = space.index_at(point);
    bool covered = true;
    for (int a = 0; a < rank; ++a) {
      covered = covered && index[a] >= 1 - tie_width &&
                index[a] <= static_cast<double>(size[a] - 2) + tie_width;
    }
    return covered ? plus(point, spline.at(index)) : point;
  };
}

Step step_of(const SlicePositions& slices, int /*rank*/) {
  return [z = slices.positions](Vector point) {
    std::size_t below = 0;
    while (below + 2 < z.size() && z[below + 1] <= point[2]) {
      ++below;
    }
    point[2] = static_cast<double>(below) + (point[2] - z[below]) / (z[below + 1] - z[below]);
    return point;
  };
}

/// The adapters' private steps have a reference in the adapters' tests.
template <class Private>
Step step_of(const Private& /*step*/, int /*rank*/) {
  throw std::logic_error("the reference does not know this step");
}

}  // namespace

Chain::Chain(const Transform& transform, int rank) {
  for (const detail::Step& step : detail::steps_of(transform)) {
    steps_.push_back(std::visit([&](const auto& kind) { return step_of(kind, rank); }, step));
    affine_ = affine_ && std::holds_alternative<Affine>(step);
  }
}

Vector Chain::operator()(Vector point) const {
  for (const Step& step : steps_) {
    point = step(point);
  }
  return point;
}

std::optional<Linear> GridMapping::index_matrix() const {
  if (!chain_.is_affine()) {
    return std::nullopt;
  }
  // A long step keeps the rounding of the offset out of the difference.
  constexpr Index step = 0x40000000;
  const Vector origin = (*this)(Cell{});
  Linear matrix{};
  for (int column = 0; column < max_rank; ++column) {
    Cell cell{};
    cell[column] = step;
    const Vector moved = (*this)(cell);
    for (int row = 0; row < max_rank; ++row) {
      matrix[row][column] = (moved[row] - origin[row]) / step;
    }
  }
  return matrix;
}

}  // namespace texwarp::reference
