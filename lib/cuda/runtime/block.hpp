#pragma once

#include "cuda/runtime/gpu.hpp"

namespace texwarp::detail::cuda {

/// Returns a texture that lives as long as the queue's scratch block, or until the same lane asks
/// for one of the same kind but another shape. Returns null in a rehearsal (the planner's dry run).
const Texture* take_texture(const TextureShape& shape, const Queue& queue);

}  // namespace texwarp::detail::cuda
