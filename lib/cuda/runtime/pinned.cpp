#include "cuda/runtime/pinned.hpp"

#include <algorithm>
#include <bit>

namespace texwarp::detail::cuda {

PinnedCache::Slot::Slot(std::size_t size) : capacity(size) {
  void* memory = nullptr;
  check(cudaMallocHost(&memory, size), "allocating pinned host memory");
  bytes.reset(static_cast<std::byte*>(memory));
}

PinnedCache::Lease::Lease(PinnedCache& cache, std::size_t bytes) : cache_(cache) {
  constexpr std::size_t smallest = 4096;
  // Small slots carry the parameters of calls that must not wait, so many may be in flight.
  constexpr std::size_t most_bytes_in_flight = std::size_t{48} << 20U;
  const std::size_t capacity = std::bit_ceil(std::max(bytes, smallest));
  {
    const std::scoped_lock lock(cache.mutex_);
    const auto oldest = std::ranges::find(cache.idle_, capacity, &Slot::capacity);
    if (oldest != cache.idle_.end() &&
        (oldest->copied.is_done() ||
         capacity * std::ranges::count(cache.idle_, capacity, &Slot::capacity) >=
             most_bytes_in_flight)) {
      held_.splice(held_.end(), cache.idle_, oldest);
    }
  }
  if (held_.empty()) {
    held_.emplace_back(capacity);
  }
  held_.front().copied.wait();
}

PinnedCache::Lease::~Lease() {
  // A large slot that is free already must not wait its turn behind those still on the bus.
  constexpr std::size_t large = std::size_t{1} << 20U;
  const bool free = held_.front().capacity >= large && held_.front().copied.is_done();
  const std::scoped_lock lock(cache_.mutex_);
  cache_.idle_.splice(free ? cache_.idle_.begin() : cache_.idle_.end(), held_);
}

void PinnedCache::clear() {
  const std::scoped_lock lock(mutex_);
  idle_.remove_if([](const Slot& slot) { return slot.copied.is_done(); });
}

}  // namespace texwarp::detail::cuda
