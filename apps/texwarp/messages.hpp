// What the command tells its user when something is wrong or doubtful.
#pragma once

#include <string>
#include <string_view>

#include "io/job/job.hpp"

namespace texwarp::cli {

// The command is a thin layer over that library, and speaks in its terms throughout.
using namespace io;

/// A `UsageError` ends with `bad_usage`, and any other exception with `job_failed`.
constexpr int job_failed = 1;
constexpr int bad_usage = 2;

/// Text from a file or from the command line, made safe for a terminal. Line breaks and tabs become
/// spaces. Other control characters, those that reorder text and bytes that are not UTF-8 are
/// spelled out: `\x1b`, `\u202e`. Every function here applies it.
std::string printable(std::string_view characters);

/// As it is printed, with its line feed.
std::string error_line(const std::string& message);
/// One line on standard error.
void print_warning(const std::string& message);
/// Says what the command chose where the user named nothing.
void print_note(const std::string& message);

/// One line of -v.
std::string timing_line(std::string_view step, double milliseconds, const std::string& remark);

/// Those for the prefilter and the sampling.
std::string sampling_lines(const JobTimes& times);

/// Whether standard error is a terminal that understands `erase_line`.
bool errors_go_to_terminal();
constexpr std::string_view erase_line = "\x1b[K";
/// Makes room for standard output on a terminal that may show a progress bar.
void clear_progress();

}  // namespace texwarp::cli
