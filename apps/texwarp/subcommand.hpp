// A subcommand describes itself as data, so that only command_line.cpp compiles the parser.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "io/request/flags.hpp"
#include "messages.hpp"

namespace texwarp::cli {

struct Subcommand {
  std::string name;
  std::string summary;
  std::string examples;
  std::vector<FlagGroup> groups;
  /// Owns the arguments that the flags write to.
  std::function<void()> run;
};

Subcommand resample_subcommand();
Subcommand reslice_subcommand();
Subcommand sample_subcommand();
Subcommand transform_subcommand();
Subcommand info_subcommand();
Subcommand demo_subcommand();

}  // namespace texwarp::cli
