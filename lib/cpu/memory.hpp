// How much host memory there is.
#pragma once

#include <cstddef>

namespace texwarp::detail::cpu {

/// The machine's, or its container's limit.
std::size_t total_memory();

/// What can be had now without swapping.
std::size_t available_memory();

}  // namespace texwarp::detail::cpu
