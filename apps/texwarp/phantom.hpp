// A head-like test object whose value is known at every point.
#pragma once

#include <texwarp/transform.hpp>
#include <vector>

namespace texwarp::cli {

/// The phantom fills a cube of this many unit voxels; its values lie within [0, 1].
constexpr int phantom_side = 128;

/// The exact value at `transform` of each point of `grid`.
std::vector<float> phantom_on(const Geometry& grid, const Affine& transform = {});

}  // namespace texwarp::cli
