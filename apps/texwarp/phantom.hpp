// A head-like test object whose value is known at every point.
#pragma once

#include <texwarp/transform.hpp>
#include <vector>

namespace texwarp::cli {

/// The side of the phantom's cube, in voxels of unit spacing. Its values lie within [0, 1].
constexpr int phantom_side = 128;

/// The phantom's exact value at `transform(p)`, for each point p of `grid`.
std::vector<float> phantom_on(const Geometry& grid, const Affine& transform = {});

}  // namespace texwarp::cli
