// Parses ANTs' command lines, whose grammar no general parser accepts.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "subcommand.hpp"

namespace texwarp::cli::ants {

/// `name` or `name[parameter,...]`. Before brackets, the name may be empty.
struct Term {
  std::string name;
  std::vector<std::string> parameters;
};

/// If the value does not end in a closing bracket, all of it is the name. So file names may contain
/// brackets.
Term parse_term(const std::string& value);

/// The `Flag::value` of a flag that takes 0 or 1, and means 1 if no value follows it.
constexpr const char* optional_bit = "[0|1]";
bool parse_bit(std::string_view value);

/// Hands each flag the values that follow it. A repeated flag takes them all; for any other the
/// last value counts.
void parse_words(const std::vector<std::string>& words, const std::vector<FlagGroup>& groups);

}  // namespace texwarp::cli::ants
