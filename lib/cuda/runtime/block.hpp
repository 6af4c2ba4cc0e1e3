#pragma once

#include "cuda/runtime/gpu.hpp"

namespace texwarp::detail::cuda {

/// A texture that lives as long as the block of the queue's scratch, or until its lane asks for one
/// of another shape. Null in a rehearsal.
const Texture* take_texture(const TextureShape& shape, const Queue& queue);

}  // namespace texwarp::detail::cuda
