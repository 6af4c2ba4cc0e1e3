#include "platform/progress.hpp"

#include <algorithm>
#include <texwarp/error.hpp>

namespace texwarp::detail {

void Progress::report(double done) {
  if (cancelled_) {
    std::rethrow_exception(reason_);
  }
  if (std::this_thread::get_id() != owner_) {
    return;
  }
  // Progress never goes backward, even if the job restarts in tiles. Only `finish` reports 1.
  constexpr double nearly_all = 0.999;
  done_ = std::clamp(done, done_, nearly_all);
  if (Clock::now() - reported_ < interval) {
    return;
  }
  try {
    if (!listener_(done_)) {
      throw Error(ErrorCode::cancelled, "the job was cancelled by its progress function");
    }
  } catch (...) {
    reason_ = std::current_exception();
    cancelled_ = true;
    throw;
  }
  reported_ = Clock::now();
}

void Progress::finish() const {
  if (listener_) {
    listener_(1);
  }
}

void Progress::mark_loaded() {
  if (std::this_thread::get_id() == owner_) {
    loaded_ = Clock::now();
  }
}

}  // namespace texwarp::detail
