// What the library knows of its process, for the adapters and the command.
#pragma once

#include <cstddef>
#include <texwarp/options.hpp>

namespace texwarp::detail {

/// The bytes of the machine with its swap, or of this process's container. Linux may grant an
/// allocation of more, and then kills the process once it is used.
TEXWARP_API std::size_t host_memory_limit();

/// `device`, or if that is automatic, the one that `TEXWARP_DEVICE` names.
TEXWARP_API Device requested_device(const Device& device);

}  // namespace texwarp::detail
