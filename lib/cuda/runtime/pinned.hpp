// A cache of pinned host buffers for staging copies, because pinning memory is slow.
#pragma once

#include <list>
#include <mutex>

#include "cuda/runtime/runtime.hpp"

namespace texwarp::detail::cuda {

class PinnedCache {
 public:
  static constexpr std::size_t slot_bytes = std::size_t{2} << 20U;

  struct Slot {
    Slot();

    struct Free {
      void operator()(std::byte* memory) const { ignore(cudaFreeHost(memory)); }
    };
    std::unique_ptr<std::byte, Free> bytes;
    /// Whoever queues a copy to or from the slot must record this event after it.
    Event copied;
  };

  /// Holds a slot that no copy is using, and gives it back at the end of its scope.
  class Lease {
   public:
    explicit Lease(PinnedCache& cache);
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;
    ~Lease();

    const Slot* operator->() const { return &held_.front(); }

   private:
    PinnedCache& cache_;
    std::list<Slot> held_;
  };

  /// Frees the slots that no copy is using.
  void clear();

 private:
  std::mutex mutex_;
  /// Slots that were free when returned come first, and then the others, oldest first.
  std::list<Slot> idle_;
};

}  // namespace texwarp::detail::cuda
