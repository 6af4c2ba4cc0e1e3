// The transforms of --rotate and --homography, as maps from output to input points.
#pragma once

#include <string>
#include <texwarp/transform.hpp>

namespace texwarp::io {

/// Rotates anticlockwise as a picture is shown, with y downward. The centre of `output` maps to the
/// centre of `input`.
Affine rotation_between(const Geometry& output, const Geometry& input, double degrees);

/// The grid with the same centre and spacing that holds all of `grid` after that rotation.
Geometry expanded_for_rotation(const Geometry& grid, double degrees);

/// `typed` is nine numbers or a file of them. The matrix takes input pixels to output pixels, or
/// the reverse if it is given as `[...,1]`.
Transform homography_between(const Geometry& output, const Geometry& input,
                             const std::string& typed);

}  // namespace texwarp::io
