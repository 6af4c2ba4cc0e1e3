// Facts about a job that the file layer (lib/io) reports to its user.
#pragma once

#include <texwarp/transform.hpp>

namespace texwarp::detail {

/// The time that this thread's latest `resample` or `sample` spent on the upload and the prefilter,
/// measured on the host.
TEXWARP_API double latest_load_ms();

/// The largest factor by which the transform shrinks an axis of the image, in input samples per
/// output step, as `Options::antialias_above` measures it. It is 1 for a transform that the library
/// does not low-pass.
TEXWARP_API double shrink_factor(const Geometry& image, const Transform& transform,
                                 const Geometry& output);

}  // namespace texwarp::detail
