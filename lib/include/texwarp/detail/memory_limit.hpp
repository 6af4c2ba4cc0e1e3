#pragma once

#include <cstddef>
#include <texwarp/detail/export.hpp>

namespace texwarp::detail {

/// The bytes of the machine with its swap, or of this process's container. Linux may grant an
/// allocation of more, and then kills the process once it is used.
TEXWARP_API std::size_t host_memory_limit();

}  // namespace texwarp::detail
