// How a failure is worded and reported.
#pragma once

#include <filesystem>
#include <functional>
#include <sstream>
#include <stdexcept>
#include <string>
#include <texwarp/geometry.hpp>

namespace texwarp::io {

namespace fs = std::filesystem;

/// The parts as a stream prints them, one after another.
template <class... Parts>
std::string text(const Parts&... parts) {
  std::ostringstream stream;
  (stream << ... << parts);
  return stream.str();
}

/// Formats a size as in "175x248x58".
std::string to_text(const Size& size);
/// Formats a number of bytes as in "3.22 GB".
std::string size_text(double bytes);

/// The request is wrong, whatever the files hold.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class FileError : public std::runtime_error {
 public:
  template <class... Parts>
  explicit FileError(const fs::path& file, const Parts&... cause)
      : std::runtime_error(text(file.string(), ": ", cause...)) {}
};

/// An error in a file, thrown by code that does not know the file's name. `naming` adds the name.
class Flaw : public std::runtime_error {
 public:
  template <class... Parts>
  explicit Flaw(const Parts&... cause) : std::runtime_error(text(cause...)) {}
};

template <class... Parts>
Flaw line_fault(std::size_t line, const Parts&... cause) {
  return Flaw("line ", line, ": ", cause...);
}

/// Returns `read()`, and turns its `Flaw` into a `FileError`.
template <class Read>
auto naming(const fs::path& file, const Read& read) try {
  return read();
} catch (const Flaw& flaw) {
  throw FileError(file, flaw.what());
}

/// The system's message for the current `errno`.
std::string system_cause();

/// A callback that receives one line of text for the user. This library itself never prints.
using Tell = std::function<void(const std::string&)>;
inline void tell_nobody(const std::string& /*line*/) {}

}  // namespace texwarp::io
