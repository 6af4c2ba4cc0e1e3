// Progress reports and cancellation for the fit of a spline, which is many short loops on one
// thread. The loops count their steps, and the count is compared with an estimate of the total.
#pragma once

#include <algorithm>
#include <vector>

#include "platform/progress.hpp"

namespace texwarp::detail {

class Pulse {
 public:
  /// `values` is the number of values to fit: knots times channels, over all splines.
  Pulse(const std::function<bool(double)>& listener, double values)
      : progress_(listener), expected_(steps_a_value * values) {}

  /// Counts steps of a loop. Throws once the fit is cancelled.
  void count(std::size_t steps) {
    done_ += steps;
    if (done_ % steps_a_report < steps && progress_.is_watched()) {
      progress_.report(static_cast<double>(done_) / expected_);
    }
  }
  /// Call this in each step of a tight loop, with the step's index. It counts them in batches.
  void operator()(std::size_t step) {
    if ((step + 1) % steps_at_once == 0) [[unlikely]] {
      count(steps_at_once);
    }
  }
  void finish() const { progress_.finish(); }

  /// Returns the vector of `make(0)` to `make(size - 1)`. The vector grows in parts, because one
  /// large `resize` could not be cancelled.
  template <class Make>
  auto list(std::size_t size, const Make& make) {
    std::vector<decltype(make(0))> made;
    made.reserve(size);
    for (std::size_t i = 0; i < size;) {
      made.resize(std::min(i + steps_at_once, size));
      count(made.size() - i);
      for (; i < made.size(); ++i) {
        made[i] = make(i);
      }
    }
    return made;
  }

 private:
  static constexpr double steps_a_value = 16;
  static constexpr std::size_t steps_at_once = 512;
  static constexpr std::size_t steps_a_report = 1 << 14;

  Progress progress_;
  double expected_;
  std::size_t done_ = 0;
};

}  // namespace texwarp::detail
