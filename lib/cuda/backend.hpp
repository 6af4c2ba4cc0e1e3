// The CUDA back end, as the rest of the library sees it. A build without CUDA has it too.
#pragma once

#include <string>
#include <vector>

#include "plan/backend.hpp"

namespace texwarp::detail::cuda {

struct Memory {
  /// -1 for host memory.
  int device = -1;
  /// Managed memory, which the host and every device can read.
  bool managed = false;
};

// These two do not start CUDA, which takes a fifth of a second or more.
bool is_started();
Memory memory_of(const void* pointer);

/// Empty if there is a usable GPU.
std::string why_absent();
std::vector<DeviceInfo> describe();

/// -1 is the calling thread's current device. Throws if there is no such device.
const Backend& backend(int ordinal);

void release_cached_memory();

}  // namespace texwarp::detail::cuda
