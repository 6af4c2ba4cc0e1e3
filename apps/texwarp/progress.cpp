#include "progress.hpp"

#include <unistd.h>

#include <algorithm>
#include <chrono>

#include "messages.hpp"

namespace texwarp::cli {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t bar_cells = 24;

void put(std::string_view characters) {
  [[maybe_unused]] const ssize_t written =
      write(STDERR_FILENO, characters.data(), characters.size());
}

}  // namespace

ProgressBar::ProgressBar() {
  if (errors_go_to_terminal()) {
    painter_ = std::jthread([this](const std::stop_token& stop) { draw_until(stop); });
  }
}

ProgressBar::~ProgressBar() {
  if (painter_.joinable()) {
    painter_.request_stop();
    painter_.join();
    put(erase_line);
  }
}

void ProgressBar::start_part(std::size_t part, std::size_t parts) {
  const std::scoped_lock lock(mutex_);
  part_ = part;
  parts_ = parts;
  done_ = length_ = advance_ = 0;
  activity_ = "reading";
}

void ProgressBar::show(double done, std::string_view activity, double length) {
  const std::scoped_lock lock(mutex_);
  done_ = std::clamp(done, 0.0, 1.0);
  length_ = length;
  advance_ = 0;
  activity_ = printable(activity);
}

std::function<bool(double)> ProgressBar::listener() {
  if (!painter_.joinable()) {
    return {};
  }
  return [this](double share) {
    const std::scoped_lock lock(mutex_);
    // Never move backward: one activity may call the library again, as when it restores missing
    // values.
    advance_ = std::max(advance_, share);
    return true;
  };
}

Audience ProgressBar::audience() {
  return {print_warning, print_note, std::bind_front(&ProgressBar::show, this), listener()};
}

void ProgressBar::draw_until(const std::stop_token& stop) {
  const auto start = std::chrono::steady_clock::now();
  std::condition_variable_any stopped;
  std::unique_lock lock(mutex_);
  for (auto pause = 500ms;
       !stopped.wait_for(lock, stop, pause, [&] { return stop.stop_requested(); }); pause = 100ms) {
    const double done =
        (static_cast<double>(part_) + done_ + advance_ * length_) / static_cast<double>(parts_);
    std::string bar(static_cast<std::size_t>(done * bar_cells), '#');
    bar.resize(bar_cells, '.');
    // The cursor goes back to the start, where a message can erase the bar.
    put(text(erase_line, "[", bar, "] ", static_cast<int>(100 * done), "%  ",
             (std::chrono::steady_clock::now() - start) / 1s, " s  ", activity_,
             parts_ > 1 ? text(" ", part_ + 1, " of ", parts_) : "", "\r"));
  }
}

}  // namespace texwarp::cli
