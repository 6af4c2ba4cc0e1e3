// Words and numbers, as they are typed on a command line or in a text file.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace texwarp::cli {

std::string lower_case(std::string_view word);
std::string_view trimmed(std::string_view word);

/// The trimmed parts between separators, empty ones included.
std::vector<std::string_view> split(std::string_view list, char separator);
/// The parts between runs of white space.
std::vector<std::string_view> words(std::string_view line);

/// Empty unless the whole word is a number. `nan` and `inf` are numbers.
std::optional<double> to_number(std::string_view word);

}  // namespace texwarp::cli
