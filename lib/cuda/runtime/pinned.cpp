#include "cuda/runtime/pinned.hpp"

namespace texwarp::detail::cuda {

PinnedCache::Slot::Slot() {
  void* memory = nullptr;
  check(cudaMallocHost(&memory, slot_bytes), "allocating pinned host memory");
  bytes.reset(static_cast<std::byte*>(memory));
}

PinnedCache::Lease::Lease(PinnedCache& cache) : cache_(cache) {
  constexpr std::size_t most_in_flight = 24;
  {
    const std::scoped_lock lock(cache.mutex_);
    std::list<Slot>& idle = cache.idle_;
    if (!idle.empty() && (idle.front().copied.is_done() || idle.size() >= most_in_flight)) {
      held_.splice(held_.end(), idle, idle.begin());
    }
  }
  if (held_.empty()) {
    held_.emplace_back();
  }
  held_.front().copied.wait();
}

PinnedCache::Lease::~Lease() {
  // A slot whose copy has finished goes to the front, ahead of those with copies still in flight.
  const bool free = held_.front().copied.is_done();
  const std::scoped_lock lock(cache_.mutex_);
  cache_.idle_.splice(free ? cache_.idle_.begin() : cache_.idle_.end(), held_);
}

void PinnedCache::clear() {
  const std::scoped_lock lock(mutex_);
  idle_.remove_if([](const Slot& slot) { return slot.copied.is_done(); });
}

}  // namespace texwarp::detail::cuda
