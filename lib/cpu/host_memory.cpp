#include "cpu/host_memory.hpp"

#include <sys/mman.h>

#include <atomic>
#include <cstdlib>
#include <new>

#include "core/fail.hpp"
#include "cpu/memory.hpp"

namespace texwarp::detail::cpu {
namespace {

constexpr std::size_t huge_page = std::size_t{2} << 20U;
constexpr std::size_t least_large = 2 * huge_page;
constexpr std::size_t most_kept = std::size_t{1} << 30U;

struct Block {
  void* memory;
  std::size_t bytes;
};

/// Swapped without a lock, so that a fork at any moment leaves the child a usable one.
std::atomic<Block*> kept{nullptr};

/// Returns what was kept, which the caller then owns.
Block swap_kept(Block* block) {
  const std::unique_ptr<Block> before(kept.exchange(block));
  return before ? *before : Block{};
}

}  // namespace

void GiveBack::operator()(void* memory) const noexcept {
  const bool keep = bytes >= least_large && bytes <= most_kept && bytes <= total_memory() / 8;
  auto* block = keep ? new (std::nothrow) Block{memory, bytes} : nullptr;
  if (block == nullptr) {
    std::free(memory);
    return;
  }
#if defined(MADV_FREE)
  // The system may take the pages back whenever it is short of them.
  madvise(memory, bytes, MADV_FREE);
#endif
  std::free(swap_kept(block).memory);
}

HostMemory allocate_on_host(std::size_t bytes) {
  const bool large = bytes >= least_large;
  const std::size_t alignment = large ? huge_page : 128;
  const std::size_t rounded = (bytes + alignment - 1) / alignment * alignment;
  if (large) {
    const Block spare = swap_kept(nullptr);
    if (spare.bytes >= rounded && spare.bytes <= rounded + rounded / 4) {
      return {spare.memory, {spare.bytes}};
    }
    std::free(spare.memory);
  }
  HostMemory memory(std::aligned_alloc(alignment, rounded), {rounded});
  if (!memory) {
    fail(ErrorCode::out_of_memory, "out of host memory: cannot allocate ", bytes, " bytes");
  }
#if defined(MADV_HUGEPAGE)
  // Faulting in small pages costs more than the prefilter, and oblique reads thrash their TLB.
  if (large) {
    madvise(memory.get(), rounded, MADV_HUGEPAGE);
  }
#endif
  return memory;
}

void release_cached_memory() { std::free(swap_kept(nullptr).memory); }

}  // namespace texwarp::detail::cpu
