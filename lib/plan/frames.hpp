// What the paths that read 2-D images in place share, on either back end.
#pragma once

#include "core/math/frame.hpp"
#include "plan/request.hpp"

namespace texwarp::detail {

/// The taps of a frame are limited to this.
constexpr int widest_frame_kernel = 8;

/// Whether the request is for 2-D grids that need no coefficients, and has no option that only they
/// allow.
bool can_read_in_place(const Request& request);

/// The affine and projective steps that start the item's chain become one homography.
FramePair frame_of(const Request& request, const Item& item);

/// Its `steps` are the request's; a back end whose kernels cannot read the host replaces them.
FrameTask make_frame_task(const Request& request);

}  // namespace texwarp::detail
