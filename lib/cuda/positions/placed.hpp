// Uploads a request's transform steps and batch items, for kernels to read.
#pragma once

#include "cuda/runtime/gpu.hpp"

namespace texwarp::detail::cuda {

/// Returns null if the transform has no steps.
const MapStep* place_steps(const Request& request, const Queue& queue);

/// The items must have the same layout (`Likeness::alike`).
Items place_items(const Request& request, const Queue& queue);

}  // namespace texwarp::detail::cuda
