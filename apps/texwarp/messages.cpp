#include "messages.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <iomanip>
#include <iostream>
#include <system_error>

namespace texwarp::cli {
namespace {

// A message may quote a file, whose control characters must not reach the terminal.
std::string line_of(const char* kind, std::string message) {
  std::ranges::replace_if(message, [](unsigned char c) { return c < ' ' || c == 0x7f; }, ' ');
  return text(errors_go_to_terminal() ? erase_line : "", "texwarp: ", kind, ": ", message, '\n');
}

}  // namespace

std::string to_text(const Size& size) {
  std::string joined;
  for (int axis = 0; axis < size.rank(); ++axis) {
    joined += text(axis > 0 ? "x" : "", size[axis]);
  }
  return joined;
}

std::string size_text(double bytes) {
  constexpr std::array units{"bytes", "kB", "MB", "GB", "TB", "PB", "EB"};
  std::size_t unit = 0;
  for (; bytes >= 999.5 && unit + 1 < units.size(); ++unit) {
    bytes /= 1000;
  }
  return text(std::setprecision(3), bytes, ' ', units[unit]);
}

std::string system_cause() { return std::generic_category().message(errno); }

std::string error_line(const std::string& message) { return line_of("error", message); }
void print_warning(const std::string& message) { std::cerr << line_of("warning", message); }
void print_hint(const std::string& message) { std::cerr << line_of("hint", message); }

std::string timing_line(std::string_view step, double milliseconds, const std::string& remark) {
  return text(std::left, std::setw(10), step, std::right, std::fixed, std::setprecision(1),
              std::setw(8), milliseconds, " ms", remark.empty() ? "" : "  ", remark, "\n");
}

bool errors_go_to_terminal() {
  const char* kind = std::getenv("TERM");  // NOLINT(concurrency-mt-unsafe)
  return isatty(STDERR_FILENO) == 1 && kind != nullptr && std::string_view(kind) != "dumb";
}

void clear_progress() { std::cerr << (errors_go_to_terminal() ? erase_line : ""); }

}  // namespace texwarp::cli
