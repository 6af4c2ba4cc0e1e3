#include "messages.hpp"

#include <algorithm>
#include <cerrno>
#include <iostream>
#include <system_error>

namespace texwarp::cli {
namespace {

// A message may quote a file, whose control characters must not reach the terminal.
void print_line(const char* kind, std::string message) {
  std::ranges::replace_if(
      message, [](unsigned char c) { return c < ' ' || c == 0x7f; }, ' ');
  std::cerr << "texwarp: " << kind << ": " << message << '\n';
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

void print_error(const std::string& message) { print_line("error", message); }
void print_warning(const std::string& message) { print_line("warning", message); }

}  // namespace texwarp::cli
