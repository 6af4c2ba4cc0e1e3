// What the command tells its user when something is wrong or doubtful.
#pragma once

#include <filesystem>
#include <sstream>
#include <stdexcept>
#include <string>
#include <texwarp/geometry.hpp>

namespace texwarp::cli {

/// The parts as a stream prints them, one after another.
template <class... Parts>
std::string text(const Parts&... parts) {
  std::ostringstream stream;
  (stream << ... << parts);
  return stream.str();
}

/// "175x248x58"
std::string to_text(const Size& size);
/// "3.22 GB"
std::string size_text(double bytes);

constexpr int job_failed = 1;
constexpr int bad_usage = 2;

/// The command line is wrong: `bad_usage`. Any other exception is `job_failed`.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class FileError : public std::runtime_error {
 public:
  template <class... Parts>
  explicit FileError(const std::filesystem::path& file, const Parts&... cause)
      : std::runtime_error(text(file.string(), ": ", cause...)) {}
};

/// The system's words for `errno`.
std::string system_cause();

/// As it is printed, with its line feed.
std::string error_line(const std::string& message);
/// One line on standard error.
void print_warning(const std::string& message);
void print_hint(const std::string& message);

/// One line of -v.
std::string timing_line(std::string_view step, double milliseconds, const std::string& remark);

/// Whether standard error is a terminal that understands `erase_line`.
bool errors_go_to_terminal();
constexpr std::string_view erase_line = "\x1b[K";
/// Makes room for standard output on a terminal that may show a progress bar.
void clear_progress();

}  // namespace texwarp::cli
