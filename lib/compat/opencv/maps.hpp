// The formats of `cv::remap`'s maps.
#pragma once

#include <texwarp/detail/steps.hpp>

#include "compat/opencv/settings.hpp"

namespace texwarp::detail::compat {

PixelMap pixel_map_of(const Maps& maps, int flags);

/// Views the two channels of `points` as the x and y of a map.
PixelMap pixel_map_of(const ImageView& points);

/// OpenCV rounds a fixed-point coordinate up from 16/32, and a float one to even.
inline Ties ties_of(const PixelMap& map) {
  return map.x.type == ElementType::int16 ? Ties::up : Ties::to_even;
}

/// Returns each pixel's absolute position, as interleaved x and y in host memory.
std::vector<float> points_of(const PixelMap& map, Stream stream);

}  // namespace texwarp::detail::compat
