// A progress bar for work that turns out to be long.
#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>

#include "io/request/audience.hpp"

namespace texwarp::cli {

/// Draws on standard error if that is a terminal. The bar appears after half a second, and is
/// erased at the end.
class ProgressBar {
 public:
  ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  /// Starts part number `part` (from 0) of `parts` equal ones. Later calls of `show` refer to it.
  void start_part(std::size_t part, std::size_t parts);
  /// Starts an activity when the share `done` (0 to 1) of the part is complete. The activity covers
  /// a further share `length`, through which `listener` advances the bar.
  void show(double done, std::string_view activity, double length = 0);
  /// A callback for `Options::progress`. It is empty if no bar is drawn.
  [[nodiscard]] std::function<bool(double)> listener();
  /// An `Audience` that shows progress on this bar, and prints warnings and notes to standard
  /// error.
  [[nodiscard]] io::Audience audience();

 private:
  void draw_until(const std::stop_token& stop);

  std::mutex mutex_;
  std::size_t part_ = 0;
  std::size_t parts_ = 1;
  double done_ = 0;
  double length_ = 0;
  /// The share of `length_` that is done.
  double advance_ = 0;
  std::string activity_ = "reading";
  std::jthread painter_;
};

}  // namespace texwarp::cli
