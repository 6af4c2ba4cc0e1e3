// texwarp ants, which parses its own command line.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "subcommand.hpp"

namespace texwarp::cli::ants {

/// Describes the subcommand for --help only. `run` parses and runs it.
Subcommand subcommand();

/// The words after `texwarp ants`, or after a program name of antsApplyTransforms. Empty for any
/// other command line.
std::optional<std::vector<std::string>> own_words(std::span<char*> command_line);

bool asks_for_help(const std::vector<std::string>& words);
void run(const std::vector<std::string>& words);

}  // namespace texwarp::cli::ants
