#pragma once

#include "io/image/image_header.hpp"
#include "messages.hpp"
#include "picture/canvas.hpp"

namespace texwarp::cli {

/// Draws the three central slices of the first frame, or all of a 2-D image. With a `reference`, a
/// second row overlays the two images.
Canvas draw_preview(const ImageHeader& header, const Buffer& frames,
                    std::unique_ptr<ImageReader> reference, int threads);

}  // namespace texwarp::cli
