// ITK's readers and the libraries under them report faults by exception, by printing, or both.
#pragma once

#include <filesystem>
#include <functional>
#include <string>

namespace texwarp::cli {

/// Runs `call` with the standard streams diverted, and returns the first line that it printed.
/// An ITK exception becomes a `FileError` of one line, which starts with `failure`.
std::string call_itk(const std::filesystem::path& file, const std::string& failure,
                     const std::function<void()>& call);

}  // namespace texwarp::cli
