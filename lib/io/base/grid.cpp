#include "io/base/grid.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <texwarp/resample.hpp>

#include "core/affine_map.hpp"
#include "io/base/errors.hpp"

namespace texwarp::io {
namespace {

// The largest cosine between two axes that count as perpendicular. ITK has the same limit, which is
// far above the rounding error of float32 headers.
constexpr double shear_tolerance = 1e-4;
// The relative error of a spacing, which headers round to float32 or to a few decimals. It is added
// to a length before rounding, so that n + 0.5 samples still round up.
constexpr double spacing_noise = 1e-6;

Geometry regrid(const Geometry& grid, const Size& size, const Vector& spacing,
                Alignment alignment) {
  Geometry result = grid;
  result.size = size;
  for (int axis = 0; axis < size.rank(); ++axis) {
    result.spacing[axis] = spacing[axis];
    if (alignment == Alignment::centre) {
      const double shift = (static_cast<double>(grid.size[axis] - 1) * grid.spacing[axis] -
                            static_cast<double>(size[axis] - 1) * spacing[axis]) /
                           2;
      for (int row = 0; row < size.rank(); ++row) {
        result.origin[row] += grid.direction[row][axis] * shift;
      }
    }
  }
  return result;
}

}  // namespace

Index axis_length(double samples, double spacing) {
  if (!(samples <= std::numeric_limits<int>::max())) {
    throw std::runtime_error(text("a spacing of ", spacing, " gives ", samples,
                                  " samples on one axis, which is too many"));
  }
  return static_cast<Index>(std::max(samples, 1.0));
}

Geometry with_spacing(const Geometry& grid, const Vector& spacing, Alignment alignment) {
  std::array<Index, max_rank> lengths{1, 1, 1};
  for (int axis = 0; axis < grid.size.rank(); ++axis) {
    const double length = static_cast<double>(grid.size[axis]) * grid.spacing[axis] / spacing[axis];
    lengths[axis] =
        axis_length(std::round(length + std::min(spacing_noise * length, 0.01)), spacing[axis]);
  }
  return regrid(grid, Size::of_rank(grid.size.rank(), lengths), spacing, alignment);
}

Geometry with_size(const Geometry& grid, const Size& size, Alignment alignment) {
  Vector spacing = grid.spacing;
  for (int axis = 0; axis < size.rank(); ++axis) {
    spacing[axis] *= static_cast<double>(grid.size[axis]) / static_cast<double>(size[axis]);
  }
  return regrid(grid, size, spacing, alignment);
}

Geometry with_rank(Geometry grid, int rank) {
  grid.size = Size::of_rank(rank, {grid.size[0], grid.size[1], grid.size[2]});
  return grid;
}

Vector axis_of(const Geometry& grid, int axis) {
  return {grid.direction[0][axis], grid.direction[1][axis], grid.direction[2][axis]};
}

Vector step_along(const Geometry& grid, int axis) {
  return grid.spacing[axis] * axis_of(grid, axis);
}

void set_axis(Geometry& grid, int axis, const Vector& along) {
  for (int row = 0; row < max_rank; ++row) {
    grid.direction[row][axis] = along[row] / length(along);
  }
}

Vector centre_of(const Geometry& grid) {
  return grid.point_at(0.5 * (as_vector(grid.size) - Vector{1, 1, 1}));
}

std::vector<Vector> grid_points(const Geometry& grid, Index first, Index count) {
  std::vector<Vector> points;
  points.reserve(count);
  for (Index sample = first; sample < first + count; ++sample) {
    const Index row = sample / grid.size[0];
    const Index slice = row / grid.size[1];
    points.push_back(
        grid.point_at({static_cast<double>(sample % grid.size[0]),
                       static_cast<double>(row % grid.size[1]), static_cast<double>(slice)}));
  }
  return points;
}

std::vector<Vector> moved_by(const Transform& transform, const std::vector<Vector>& points,
                             int rank, const Options& options, decltype(transform_points)* move) {
  Points list(points);
  list.rank = rank;
  std::vector<Vector> moved(points.size());
  const ImageView view(moved.front().data(), Size{rank, points.size()});
  move(transform, list, view.with_strides({1, max_rank}), options);
  return moved;
}

Geometry moved_by(const Affine& affine, Geometry grid) {
  for (int axis = 0; axis < grid.size.rank(); ++axis) {
    const Vector step = affine(step_along(grid, axis)) - affine({});
    grid.spacing[axis] = length(step);
    set_axis(grid, axis, step);
  }
  grid.origin = affine(grid.origin);
  return grid;
}

Affine index_to_point(const Geometry& grid) {
  const int rank = grid.size.rank();
  std::vector<std::vector<double>> rows(rank);
  for (int row = 0; row < rank; ++row) {
    for (int axis = 0; axis < rank; ++axis) {
      rows[row].push_back(grid.direction[row][axis] * grid.spacing[axis]);
    }
    rows[row].push_back(grid.origin[row]);
  }
  return Affine(Matrix(rows));
}

std::optional<Affine> as_affine(const Transform& transform) {
  Affine whole;
  for (const detail::Step& step : detail::steps_of(transform)) {
    const auto* affine = std::get_if<Affine>(&step);
    if (affine == nullptr) {
      return std::nullopt;
    }
    whole = whole.then(*affine);
  }
  return whole;
}

std::optional<std::string> defect(const Geometry& grid) {
  for (int axis = 0; axis < grid.size.rank(); ++axis) {
    if (!std::isfinite(grid.spacing[axis]) || grid.spacing[axis] <= 0) {
      return text("the spacing along ", "xyz"[axis], " is ", grid.spacing[axis]);
    }
    if (!std::isfinite(grid.origin[axis])) {
      return "the origin is not finite";
    }
  }
  if (is_singular(without_noise(grid.direction), grid.size.rank())) {
    return "the direction matrix is singular";
  }
  return std::nullopt;
}

bool is_singular(const Affine& affine) { return !detail::invert(detail::map_of(affine)); }

bool is_singular(const Square& matrix, int rank) {
  detail::AffineMap map = detail::identity_map;
  for (int row = 0; row < rank; ++row) {
    std::copy_n(matrix[row].begin(), rank, map.m[row]);
  }
  return !detail::invert(map);
}

Square without_noise(Square axes) {
  // Half of a double's digits.
  constexpr double noise = 1e-8;
  for (int axis = 0; axis < max_rank; ++axis) {
    const double least = noise * length({axes[0][axis], axes[1][axis], axes[2][axis]});
    for (Vector& row : axes) {
      row[axis] = std::abs(row[axis]) < least ? 0 : row[axis];
    }
  }
  return axes;
}

bool is_sheared(const Geometry& grid) {
  for (int a = 0; a < max_rank; ++a) {
    if (std::abs(dot(axis_of(grid, a), axis_of(grid, (a + 1) % max_rank))) > shear_tolerance) {
      return true;
    }
  }
  return false;
}

bool leaves_plane(const Geometry& grid, int rank) {
  // The rounding error of a direction cosine in float32.
  constexpr double tolerance = 1e-6;
  for (int axis = 0; axis < rank; ++axis) {
    for (int row = rank; row < max_rank; ++row) {
      if (std::abs(grid.direction[row][axis]) > tolerance) {
        return true;
      }
    }
  }
  return false;
}

double corner_distance(const Geometry& a, const Geometry& b) {
  double farthest = 0;
  for (const Vector& index : corners_up_to(as_vector(a.size) - Vector{1, 1, 1})) {
    Vector gap = a.origin - b.origin;
    for (int axis = 0; axis < max_rank; ++axis) {
      gap = gap + index[axis] * (step_along(a, axis) - step_along(b, axis));
    }
    farthest = std::max(farthest, length(gap));
  }
  return farthest;
}

std::array<Heading, max_rank> headings(const Geometry& grid) {
  std::array<int, max_rank> world{0, 1, 2};
  std::array<Heading, max_rank> best{};
  double best_agreement = -1;
  do {
    double agreement = 0;
    std::array<Heading, max_rank> candidate{};
    for (int axis = 0; axis < max_rank; ++axis) {
      const double cosine = grid.direction[world[axis]][axis];
      agreement += std::abs(cosine);
      candidate[axis] = {world[axis], cosine < 0};
    }
    if (agreement > best_agreement) {
      best_agreement = agreement;
      best = candidate;
    }
  } while (std::next_permutation(world.begin(), world.end()));
  return best;
}

}  // namespace texwarp::io
