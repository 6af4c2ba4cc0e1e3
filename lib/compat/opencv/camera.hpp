// OpenCV's camera models as a chain.
#pragma once

#include "compat/opencv/homography.hpp"

namespace texwarp::detail::compat {

/// From a pixel of the corrected picture to one of the camera's, in two parts.
struct CameraChain {
  /// To ideal coordinates, in units of the focal length.
  Homography to_ray;
  Transform to_sensor;
};

CameraChain chain_of(const Camera& camera);

}  // namespace texwarp::detail::compat
