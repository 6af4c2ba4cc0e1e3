#pragma once

#include <texwarp/detail/export.hpp>

namespace texwarp::detail {

/// What this thread's latest `resample` or `sample` spent on the upload and the prefilter, as the
/// host saw it.
TEXWARP_API double latest_load_ms();

}  // namespace texwarp::detail
