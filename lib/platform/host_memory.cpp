#include "platform/host_memory.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <new>
#include <string>
#include <texwarp/detail/system.hpp>
#include <texwarp/error.hpp>

#include "platform/memory.hpp"

namespace texwarp::detail::cpu {
namespace {

constexpr std::size_t huge_page = std::size_t{2} << 20U;
constexpr std::size_t least_large = 2 * huge_page;
constexpr std::size_t most_kept = std::size_t{1} << 30U;

/// The header of the cached block. The size is stored in the block, so caching allocates nothing.
struct Kept {
  std::size_t bytes;
};

/// The cached block. It is swapped without a lock, so that a fork at any moment leaves it usable.
std::atomic<Kept*> kept{nullptr};

std::align_val_t alignment_for(std::size_t bytes) {
  return std::align_val_t{bytes >= least_large ? huge_page : 128};
}

void free_kept(Kept* block) { ::operator delete(block, alignment_for(least_large)); }

}  // namespace

void GiveBack::operator()(void* memory) const noexcept {
  if (!keep) {
    ::operator delete(memory, alignment_for(bytes));
    return;
  }
#if defined(MADV_FREE)
  // Lets the system reclaim the pages when it is short of memory, unless they are written again.
  madvise(memory, bytes, MADV_FREE);
#endif
  free_kept(kept.exchange(new (memory) Kept{bytes}));
}

HostMemory allocate_on_host(std::size_t bytes) {
  const bool large = bytes >= least_large;
  const std::size_t rounded = large ? (bytes + huge_page - 1) / huge_page * huge_page : bytes;
  const bool keep = large && rounded <= std::min(most_kept, total_memory() / 8);
  if (large) {
    Kept* spare = kept.exchange(nullptr);
    if (spare != nullptr && spare->bytes >= rounded && spare->bytes <= rounded + rounded / 4) {
      return {spare, {spare->bytes, keep}};
    }
    free_kept(spare);
    // Linux would overcommit, and then kill the process when it touches the memory.
    if (bytes > total_memory()) {
      throw Error(ErrorCode::out_of_memory, "out of host memory: " + std::to_string(bytes) +
                                                " bytes are needed, and this process may have " +
                                                std::to_string(total_memory()));
    }
  }
  HostMemory memory(::operator new(rounded, alignment_for(bytes), std::nothrow), {rounded, keep});
  if (!memory) {
    throw Error(ErrorCode::out_of_memory,
                "out of host memory: cannot allocate " + std::to_string(bytes) + " bytes");
  }
  // Faulting in small pages costs more than the prefilter, and oblique reads thrash the TLB.
  if (large) {
    prefer_huge_pages(memory.get(), rounded);
  }
  return memory;
}

void release_cached_memory() { free_kept(kept.exchange(nullptr)); }

}  // namespace texwarp::detail::cpu
