#include "phantom.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "io/base/grid.hpp"

namespace texwarp::cli {
namespace {

/// Lengths are in voxels, and the centre is relative to the middle of the cube.
struct Ellipsoid {
  Vector centre;
  Vector radii;
  double level;
};

constexpr std::array<Ellipsoid, 8> parts{{{{0, 0, 0}, {46, 56, 51}, 0.95},
                                          {{0, 0, 0}, {41, 51, 46}, -0.55},
                                          {{-12, -12, 0}, {7, 16, 20}, -0.3},
                                          {{12, -12, 0}, {7, 16, 20}, -0.3},
                                          {{0, -38, 0}, {7, 6, 18}, 0.35},
                                          {{-29, -10, 0}, {4, 4, 20}, 0.5},
                                          {{28, -16, 0}, {3, 3, 20}, 0.5},
                                          {{30, -4, 0}, {3, 3, 20}, 0.5}}};

// Each edge is blurred by a Gaussian of this sigma, as in a scan, so it is nearly band-limited.
constexpr double edge_sigma = 1;

double share_inside(const Ellipsoid& part, const Vector& p) {
  double squared = 0;
  for (int axis = 0; axis < max_rank; ++axis) {
    const double u = (p[axis] - part.centre[axis]) / part.radii[axis];
    squared += u * u;
  }
  // A smooth approximation of the signed distance to the surface. It is right to first order along
  // the shortest axis.
  const double distance = (squared - 1) * std::ranges::min(part.radii) / 2;
  if (std::abs(distance) > 6 * edge_sigma) {
    return distance < 0 ? 1 : 0;
  }
  return std::erfc(distance / (edge_sigma * std::numbers::sqrt2)) / 2;
}

// Rings that grow finer outward, to a period of about 3 voxels where they fade.
double rings(const Vector& p) {
  constexpr double fade = 19;
  const double y = p[1] - 25;
  const double squared = (p[0] * p[0] + y * y + p[2] * p[2]) / (fade * fade);
  return squared > 2 ? 0 : 0.3 * std::exp(-std::pow(squared, 4)) * std::cos(20 * squared);
}

}  // namespace

std::vector<float> phantom_on(const Geometry& grid, const Affine& transform) {
  constexpr double middle = (phantom_side - 1) / 2.0;
  const Affine to_phantom = transform.then(Affine::translation({-middle, -middle, -middle}));
  std::vector<float> values;
  values.reserve(grid.size.count());
  const Index per_slice = grid.size[0] * grid.size[1];
  for (Index z = 0; z < grid.size[2]; ++z) {
    for (const Vector& point : io::grid_points(grid, z * per_slice, per_slice)) {
      const Vector p = to_phantom(point);
      double value = rings(p);
      for (const Ellipsoid& part : parts) {
        value += part.level * share_inside(part, p);
      }
      values.push_back(static_cast<float>(value));
    }
  }
  return values;
}

}  // namespace texwarp::cli
