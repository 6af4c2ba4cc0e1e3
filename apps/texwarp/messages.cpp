#include "messages.hpp"

#include <algorithm>
#include <cerrno>
#include <iostream>
#include <system_error>

namespace texwarp::cli {
namespace {

// A message may quote a file, whose control characters must not reach the terminal.
std::string line_of(const char* kind, std::string message) {
  std::ranges::replace_if(message, [](unsigned char c) { return c < ' ' || c == 0x7f; }, ' ');
  return text("texwarp: ", kind, ": ", message, '\n');
}

}  // namespace

std::string to_text(const Size& size) {
  std::string joined;
  for (int axis = 0; axis < size.rank(); ++axis) {
    joined += text(axis > 0 ? "x" : "", size[axis]);
  }
  return joined;
}

std::string system_cause() { return std::generic_category().message(errno); }

std::string error_line(const std::string& message) { return line_of("error", message); }
void print_warning(const std::string& message) { std::cerr << line_of("warning", message); }

}  // namespace texwarp::cli
