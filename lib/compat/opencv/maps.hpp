// The formats of `cv::remap`'s maps.
#pragma once

#include <texwarp/detail/steps.hpp>

#include "compat/opencv/settings.hpp"

namespace texwarp::detail::compat {

PixelMap pixel_map_of(const Maps& maps, int flags);

/// Of an array with two channels.
PixelMap pixel_map_of(const ImageView& points);

/// A fixed-point coordinate rounds up from 16/32.
inline Ties ties_of(const PixelMap& map) {
  return map.x.type == ElementType::int16 ? Ties::up : Ties::to_even;
}

/// Each pixel's x and y, interleaved, in host memory.
std::vector<float> points_of(const PixelMap& map, Stream stream);

}  // namespace texwarp::detail::compat
