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

/// Draws on standard error if that is a terminal, from half a second on, and leaves no trace.
class ProgressBar {
 public:
  ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  /// The calls of `show` that follow are about this one of several equal parts, from 0.
  void start_part(std::size_t part, std::size_t parts);
  /// `done` is from 0 to 1. The activity takes it `length` further, as the `listener` is told.
  void show(double done, std::string_view activity, double length = 0);
  /// For `Options::progress`. It is empty if no bar is drawn.
  [[nodiscard]] std::function<bool(double)> listener();
  /// This bar, and standard error.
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
