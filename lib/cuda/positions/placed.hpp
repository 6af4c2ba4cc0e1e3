// Puts on the device what kernels need to find their positions and their items.
#pragma once

#include "cuda/runtime/gpu.hpp"

namespace texwarp::detail::cuda {

/// Null if there are none.
const MapStep* place_steps(const Request& request, const Queue& queue);

/// The items must be alike.
Items place_items(const Request& request, const Queue& queue);

}  // namespace texwarp::detail::cuda
