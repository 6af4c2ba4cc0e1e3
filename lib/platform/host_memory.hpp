// Host memory for coefficients. The latest large block that was freed is kept for the next call,
// because faulting in new pages takes as long as the prefilter.
#pragma once

#include <memory>

namespace texwarp::detail::cpu {

/// The deleter of `HostMemory`. With `keep`, it caches the block instead of freeing it.
struct GiveBack {
  std::size_t bytes;
  bool keep;
  void operator()(void* memory) const noexcept;
};

using HostMemory = std::unique_ptr<void, GiveBack>;

/// The memory is aligned for any SIMD vector, and is not initialised.
HostMemory allocate_on_host(std::size_t bytes);

void release_cached_memory();

}  // namespace texwarp::detail::cpu
