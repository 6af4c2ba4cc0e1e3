#pragma once

#include "reslice/arguments.hpp"

namespace texwarp::cli {

struct Plane {
  Vector centre{};
  /// Unit vectors, right-handed: to the right, down, and the normal, along which one looks.
  std::array<Vector, max_rank> axes{};
};

/// The plane that the flags give, by a centre and a normal or by three points. The default centre
/// is that of `box`.
Plane plane_from(const ResliceArguments& arguments, const Geometry& box);

/// Takes the part of the box within `depth` of the plane, and returns its greatest distance from
/// the centre along each of the plane's axes. Empty if there is no such part.
std::optional<Vector> reach_within(const Geometry& box, const Plane& plane, double depth);

}  // namespace texwarp::cli
