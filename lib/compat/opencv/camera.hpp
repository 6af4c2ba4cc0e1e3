// OpenCV's camera models as a chain.
#pragma once

#include "compat/opencv/homography.hpp"

namespace texwarp::detail::compat {

/// Maps a pixel of the corrected picture to a pixel of the camera's picture, in two parts.
struct CameraChain {
  /// From the corrected picture to ideal coordinates, in units of the focal length.
  Homography to_ray;
  /// From ideal coordinates, through the lens distortion, to the camera's pixels.
  Transform to_sensor;
};

CameraChain chain_of(const Camera& camera);

}  // namespace texwarp::detail::compat
