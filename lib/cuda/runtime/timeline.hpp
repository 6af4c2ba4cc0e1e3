#pragma once

#include <deque>
#include <mutex>

#include "cuda/runtime/runtime.hpp"

namespace texwarp::detail::cuda {

/// Orders the writes and reads of one block of memory across streams. It stores events rather than
/// streams, because the caller may destroy a stream at any time.
class Timeline {
 public:
  void before_read(cudaStream_t stream) const { written_.precede(stream); }

  void wait_until_written() const { written_.wait(); }

  void after_read(cudaStream_t stream) {
    const std::scoped_lock lock(mutex_);
    while (reads_.size() > 1 && reads_[0].is_done() && reads_[1].is_done()) {
      reads_.pop_front();
    }
    try {
      if (!reads_.empty() && reads_.front().is_done()) {
        reads_.push_back(std::move(reads_.front()));
        reads_.pop_front();
      } else {
        reads_.emplace_back();
      }
    } catch (...) {
      // No event could be created to track the read, so wait for it here, before the block can be
      // changed or freed.
      check(cudaStreamSynchronize(stream), "running the job");
      return;
    }
    reads_.back().record(stream);
  }

  /// This is also called before the memory is freed, so it must not throw.
  void before_write(cudaStream_t stream) const noexcept {
    ignore(cudaStreamWaitEvent(stream, written_.get()));
    for (const Event& read : reads_) {
      ignore(cudaStreamWaitEvent(stream, read.get()));
    }
  }

  /// The write follows all earlier reads, so their events can go. One is kept for reuse.
  void after_write(cudaStream_t stream) {
    written_.record(stream);
    while (reads_.size() > 1) {
      reads_.pop_back();
    }
  }

 private:
  Event written_;
  std::mutex mutex_;
  /// Oldest first.
  std::deque<Event> reads_;
};

}  // namespace texwarp::detail::cuda
