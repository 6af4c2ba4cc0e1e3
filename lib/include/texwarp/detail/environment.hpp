// Queries about the process's environment, for the adapters and the command.
#pragma once

#include <cstddef>
#include <texwarp/options.hpp>

namespace texwarp::detail {

/// The machine's memory including swap, or the limit of this process's container, in bytes. Linux
/// may grant a larger allocation, and then kill the process when it uses the memory.
TEXWARP_API std::size_t host_memory_limit();

/// `device`, or if that is automatic, the one that `TEXWARP_DEVICE` names.
TEXWARP_API Device requested_device(const Device& device);

}  // namespace texwarp::detail
