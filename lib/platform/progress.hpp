// Tells a job's caller how far it has got, and carries a cancellation to all of its threads.
#pragma once

#include <atomic>
#include <chrono>
#include <exception>
#include <functional>
#include <texwarp/detail/export.hpp>
#include <thread>

namespace texwarp::detail {

class Progress {
 public:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds interval{20};

  /// `listener` is `Options::progress`. It may be empty, and is called on this thread only.
  explicit Progress(const std::function<bool(double)>& listener) : listener_(listener) {}

  [[nodiscard]] bool is_watched() const { return static_cast<bool>(listener_); }
  /// May be called from any thread. Throws once the job is cancelled.
  TEXWARP_API void report(double done);
  /// Reports completion. The listener can no longer cancel the job.
  void finish() const;

  /// Records the time at which the image is uploaded and prefiltered, as far as the host can tell.
  void mark_loaded();
  [[nodiscard]] Clock::duration load_time() const { return loaded_ - start_; }

 private:
  const std::function<bool(double)>& listener_;
  std::thread::id owner_ = std::this_thread::get_id();
  Clock::time_point start_ = Clock::now();
  Clock::time_point loaded_ = start_;
  Clock::time_point reported_ = start_;
  double done_ = 0;
  std::exception_ptr reason_;
  std::atomic<bool> cancelled_{false};
};

/// How many threads a piece of work may use, and which part of the job's progress it accounts for:
/// the fractions from `from` to `from + length`.
struct Threads {
  Threads(int most, Progress* job = nullptr) : count(most), progress(job) {}

  [[nodiscard]] Threads at_most(int most) const {
    Threads fewer = *this;
    fewer.count = most < count ? most : count;
    return fewer;
  }
  /// The same threads, for the part of this work between the fractions `begin` and `end`.
  [[nodiscard]] Threads during(double begin, double end) const {
    Threads part = *this;
    part.from = from + begin * length;
    part.length = (end - begin) * length;
    return part;
  }
  /// The same threads, for part number `part` of `parts` equal parts of this work.
  [[nodiscard]] Threads for_part(long long part, long long parts) const {
    const double share = 1 / static_cast<double>(parts);
    return during(static_cast<double>(part) * share, static_cast<double>(part + 1) * share);
  }

  [[nodiscard]] bool are_watched() const { return progress != nullptr && progress->is_watched(); }
  /// `done` is a fraction of this work. Throws if the job is cancelled.
  void report(double done = 0) const {
    if (are_watched()) {
      progress->report(from + done * length);
    }
  }

  int count;
  Progress* progress;
  /// If set, each loop starts on the calling thread alone, and uses others only if it proves long.
  bool may_be_brief = false;
  double from = 0;
  double length = 1;
};

}  // namespace texwarp::detail
