#include "reslice/plane.hpp"

#include <algorithm>

#include "io/base/grid.hpp"
#include "messages.hpp"
#include "reslice/directions.hpp"

namespace texwarp::cli {
namespace {

constexpr unsigned corner_count = 8;

/// Bit `axis` of `number` picks the far face of that axis.
Vector corner(const Geometry& box, unsigned number) {
  Vector index{};
  for (unsigned axis = 0; axis < max_rank; ++axis) {
    index[axis] = static_cast<double>((number >> axis & 1U) * box.size[axis]) - 0.5;
  }
  return box.point_at(index);
}

/// Returns the standard direction of view (axial, coronal or sagittal) most parallel to `normal`.
Vector nearest_view(const Vector& normal) {
  return std::ranges::max({superior, -anterior, -left}, {},
                          [&](const Vector& view) { return std::abs(dot(view, normal)); });
}

std::vector<Vector> three_points(const ResliceArguments& a) {
  std::vector<Vector> points;
  points.reserve(a.points.size());
  for (const Vector& point : a.points) {
    points.push_back(as_lps(point, a.axes()));
  }
  if (!a.points_file.empty()) {
    points = read_points(a.points_file, max_rank, a.point_options).points;
    if (points.size() != 3) {
      throw FileError(a.points_file, "a plane needs three points, not ", points.size());
    }
  }
  return points;
}

/// The unit normal of the plane through three points. It points along the nearest standard view,
/// whatever the order of the points.
Vector normal_through(const std::vector<Vector>& points) {
  const Vector normal = cross(unit(points[1] - points[0]), unit(points[2] - points[0]));
  if (!(length(normal) > parallel_sine)) {
    throw std::runtime_error("the three points lie on one line, so they do not fix a plane");
  }
  return unit(dot(normal, nearest_view(normal)) > 0 ? normal : -normal);
}

}  // namespace

Plane plane_from(const ResliceArguments& a, const Geometry& box) {
  Vector centre = centre_of(box);
  Vector normal = a.normal ? as_lps(*a.normal, a.axes()) : a.named_normal.value_or(Vector{});
  const std::vector<Vector> points = three_points(a);
  if (!points.empty()) {
    centre = (1.0 / 3) * (points[0] + points[1] + points[2]);
    normal = normal_through(points);
  }
  if (a.centre) {
    const Vector wanted = as_lps(*a.centre, a.axes());
    centre = points.empty() ? wanted : centre + across(wanted - centre, normal);
  }
  const Vector usual_up = nearest_view(normal) == superior ? anterior : superior;
  const Vector up = across(a.up ? as_lps(*a.up, a.axes()) : usual_up, normal);
  if (length(up) < parallel_sine) {
    throw UsageError("--up lies along the normal, and must point across it");
  }
  const Vector down = -unit(up);
  return {centre, {cross(down, normal), down, normal}};
}

std::optional<Vector> reach_within(const Geometry& box, const Plane& plane, double depth) {
  std::array<Vector, corner_count> corners{};
  for (unsigned number = 0; number < corner_count; ++number) {
    for (int axis = 0; axis < max_rank; ++axis) {
      corners[number][axis] = dot(corner(box, number) - plane.centre, plane.axes[axis]);
    }
  }
  std::optional<Vector> reach;
  const auto include = [&reach](const Vector& point) {
    const Vector old = reach.value_or(Vector{});
    reach = {std::max(old[0], std::abs(point[0])), std::max(old[1], std::abs(point[1])),
             std::max(old[2], std::abs(point[2]))};
  };
  // Each vertex of that part is a corner of the box, or a point where an edge crosses +-`depth`.
  for (unsigned number = 0; number < corner_count; ++number) {
    const Vector& from = corners[number];
    if (std::abs(from[2]) <= depth) {
      include(from);
    }
    for (const unsigned bit : {1U, 2U, 4U}) {
      const Vector edge = corners[number ^ bit] - from;
      for (const double face : {-depth, depth}) {
        if (const double t = (face - from[2]) / edge[2]; t >= 0 && t <= 1) {
          include(from + t * edge);
        }
      }
    }
  }
  return reach;
}

}  // namespace texwarp::cli
