// Code shared by the CPU and GPU paths that read 2-D images (frames) in place, without first
// copying them to coefficients.
#pragma once

#include "core/math/frame.hpp"
#include "plan/request.hpp"

namespace texwarp::detail {

/// The most taps per axis that these paths support.
constexpr int widest_frame_kernel = 8;

/// Whether the request is for 2-D grids, and neither its kernel nor its options need coefficients.
bool can_read_in_place(const Request& request);

/// The affine and projective steps that start the item's chain become one homography.
FramePair frame_of(const Request& request, const Item& item);

/// The task's `steps` point into the request. A back end that cannot read host memory must replace
/// them with a copy.
FrameTask make_frame_task(const Request& request);

}  // namespace texwarp::detail
