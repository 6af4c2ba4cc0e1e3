#pragma once

#include <functional>

#include "io/image/image_file.hpp"

namespace texwarp::io {

/// Guesses whether the frame is a label map: flat regions of whole numbers, or of colours, whose
/// values are in no order.
bool looks_like_labels(const ImageHeader& header, const Buffer& frame);

using Reopen = std::function<std::unique_ptr<ImageReader>()>;

/// The same for a series, which may start with empty frames or with a mask. Unless the first frame
/// rules labels out, the series is reopened, and further frames vote until the answer is clear.
bool looks_like_labels(const ImageHeader& header, const Buffer& first_frame, const Reopen& reopen);

}  // namespace texwarp::io
