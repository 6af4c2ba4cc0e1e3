// Transforms that are given in the terms of a picture, as maps from output to input points.
#pragma once

#include <string>
#include <texwarp/transform.hpp>

namespace texwarp::io {

/// Anticlockwise as a picture is shown, with y downward. The centres of the two grids meet.
Affine rotation_between(const Geometry& output, const Geometry& input, double degrees);

/// The grid with the same centre and spacing that holds all of `grid` after that rotation.
Geometry expanded_for_rotation(const Geometry& grid, double degrees);

/// `typed` is nine numbers or a file; they take input pixels to output pixels.
Transform homography_between(const Geometry& output, const Geometry& input,
                             const std::string& typed);

}  // namespace texwarp::io
