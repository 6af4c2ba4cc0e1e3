#pragma once

#include "cuda/runtime/gpu.hpp"
#include "splines/lookup.hpp"

namespace texwarp::detail::cuda {

/// One launch, for 1-D arrays on the device. Returns whether it put the table in shared memory.
bool launch_splines(const SplineLookup& line, const Queue& queue);

}  // namespace texwarp::detail::cuda
