// Converts between a file's axis order and ours: channels fastest, then space, then frames.
#pragma once

#include <texwarp/geometry.hpp>
#include <vector>

#include "io/image/image_header.hpp"

namespace texwarp::io {

enum class AxisRole { channel, space, frame };

struct FileAxis {
  AxisRole role = AxisRole::space;
  Index length = 1;
};

/// The fastest axis comes first. Empty means our order.
using AxisOrder = std::vector<FileAxis>;

/// The order in which each channel is stored whole, with all its frames, before the next.
inline AxisOrder planar_order(const ImageHeader& header) {
  return {{AxisRole::space, header.geometry().size.count() * header.frames()},
          {AxisRole::channel, header.channels}};
}

/// If true, frames can be read or written one by one.
bool is_our_order(AxisOrder axes);
Buffer to_our_order(const Buffer& image, ElementType type, const AxisOrder& axes);
Buffer to_file_order(const Buffer& image, ElementType type, const AxisOrder& axes);

}  // namespace texwarp::io
