// What the command tells its user when something is wrong or doubtful.
#pragma once

#include <string>
#include <string_view>

#include "io/job/job.hpp"

namespace texwarp::cli {

// The command is a thin layer over texwarp::io, and uses its names throughout.
using namespace io;

/// Exit statuses: `bad_usage` after a `UsageError`, and `job_failed` after any other exception.
constexpr int job_failed = 1;
constexpr int bad_usage = 2;

/// Text from a file or from the command line, made safe for a terminal. Line breaks and tabs become
/// spaces. Other control characters, those that reorder text and bytes that are not UTF-8 are
/// spelled out: `\x1b`, `\u202e`. Every function here applies it.
std::string printable(std::string_view characters);

/// The text to print for an error, including its line feed.
std::string error_line(const std::string& message);
/// One line on standard error.
void print_warning(const std::string& message);
/// Tells the user of a choice that the command made because no flag specified it.
void print_note(const std::string& message);

/// One line of -v.
std::string timing_line(std::string_view step, double milliseconds, const std::string& remark);

/// The lines of -v for the prefilter and the sampling.
std::string sampling_lines(const JobTimes& times);

/// Whether standard error is a terminal that understands `erase_line`.
bool errors_go_to_terminal();
constexpr std::string_view erase_line = "\x1b[K";
/// Erases any progress bar, so that standard output starts on a clean line.
void clear_progress();

}  // namespace texwarp::cli
