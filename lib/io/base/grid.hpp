// Output grids, and questions about where a grid lies.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <texwarp/resample.hpp>
#include <vector>

#include "io/base/vectors.hpp"

namespace texwarp::io {

/// What stays in place when a grid gets another spacing.
enum class Alignment { centre, first };

/// Converts `samples` to the length of an axis, at least 1. Throws if it is over 2^31 - 1, or NaN;
/// `spacing` is only for that message.
Index axis_length(double samples, double spacing);

/// The grid with exactly that spacing, and max(1, round(n * old / new)) samples on each axis.
Geometry with_spacing(const Geometry& grid, const Vector& spacing, Alignment alignment);
/// The grid with that size, and the spacing that keeps the length of its field of view.
Geometry with_size(const Geometry& grid, const Size& size, Alignment alignment);
/// Adds or drops trailing axes of length 1.
Geometry with_rank(Geometry grid, int rank);

/// The unit vector along which an axis runs.
Vector axis_of(const Geometry& grid, int axis);
/// The vector from one sample to the next along an axis.
Vector step_along(const Geometry& grid, int axis);
/// Sets the direction of an axis. `along` need not be a unit vector.
void set_axis(Geometry& grid, int axis, const Vector& along);

/// The point midway between the first sample and the last.
Vector centre_of(const Geometry& grid);
/// The points of `count` samples from number `first` on, counted with x fastest.
std::vector<Vector> grid_points(const Geometry& grid, Index first, Index count);

/// Applies the transform to the first `rank` coordinates of each point. Pass `inverse_points` as
/// `move` to apply its inverse. `points` must not be empty.
std::vector<Vector> moved_by(const Transform& transform, const std::vector<Vector>& points,
                             int rank, const Options& options,
                             decltype(transform_points)* move = transform_points);

Affine index_to_point(const Geometry& grid);
/// The grid whose points are where `affine` takes those of `grid`.
Geometry moved_by(const Affine& affine, Geometry grid);
/// The product of the transform's steps. Empty unless every step is affine.
std::optional<Affine> as_affine(const Transform& transform);

/// Why the grid cannot be sampled (a zero spacing, parallel axes, a NaN); empty if it can be.
std::optional<std::string> defect(const Geometry& grid);

/// Whether `Affine::inverse` would refuse the matrix. Of a `Square`, only the first `rank` rows and
/// columns count.
bool is_singular(const Affine& affine);
bool is_singular(const Square& matrix, int rank = max_rank);
/// Zeroes each entry that is mere rounding error relative to its column, such as cos(90 degrees).
Square without_noise(Square axes);

bool is_sheared(const Geometry& grid);
/// Whether one of the grid's first `rank` axes has a component beyond the first `rank` world axes.
bool leaves_plane(const Geometry& grid, int rank);

/// The farthest that a corner sample of one grid lies from the same sample of the other.
double corner_distance(const Geometry& a, const Geometry& b);

/// The world axis that a grid axis runs most nearly along.
struct Heading {
  int world_axis = 0;
  bool reversed = false;
};
std::array<Heading, max_rank> headings(const Geometry& grid);

}  // namespace texwarp::io
