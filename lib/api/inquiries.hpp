// What the file layer asks the library about a job, to tell its user.
#pragma once

#include <texwarp/transform.hpp>

namespace texwarp::detail {

/// What this thread's latest `resample` or `sample` spent on the upload and the prefilter, as the
/// host saw it.
TEXWARP_API double latest_load_ms();

/// The most samples of one input axis that fit in an output step along it, judged as by
/// `Options::antialias_above`. It is 1 for a transform that the library does not low-pass.
TEXWARP_API double shrink_factor(const Geometry& image, const Transform& transform,
                                 const Geometry& output);

}  // namespace texwarp::detail
