#pragma once

#include "io/image/image_header.hpp"
#include "messages.hpp"
#include "picture/canvas.hpp"

namespace texwarp::cli {

/// The three central slices of the first frame; of a 2-D image, the image. With a `reference`, a
/// second row shows the two together.
Canvas draw_preview(const ImageHeader& header, const Buffer& frames,
                    std::unique_ptr<ImageReader> reference, int threads);

}  // namespace texwarp::cli
