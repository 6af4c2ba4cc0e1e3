#pragma once

#include "reslice/arguments.hpp"

namespace texwarp::cli {

struct Plane {
  Vector centre{};
  /// Unit vectors, right-handed: to the right, down, and the normal, along which one looks.
  std::array<Vector, max_rank> axes{};
};

/// From a centre and a normal, or three points. `box` gives the default centre.
Plane plane_from(const ResliceArguments& arguments, const Geometry& box);

/// How far from the centre, along each axis of the plane, the box reaches within `depth` of the
/// plane. Empty if it does not come that near.
std::optional<Vector> reach_within(const Geometry& box, const Plane& plane, double depth);

}  // namespace texwarp::cli
