// A subcommand describes itself as data, so that only command_line.cpp compiles the parser.
#pragma once

#include <functional>
#include <string>
#include <texwarp/options.hpp>
#include <vector>

namespace texwarp::cli {

struct Flag {
  /// A `list` is required, and takes all words up to the next flag.
  enum class Use { optional, required, repeated, list };

  /// "-i,--input", or a bare word for a positional argument.
  std::string names;
  /// What the help calls the value. Empty for a switch.
  std::string value;
  std::string help;
  /// Takes each value in turn.
  std::function<void(const std::string&)> take;
  Use use = Use::optional;

  [[nodiscard]] std::string long_name() const { return names.substr(names.rfind(',') + 1); }
  /// Calls `take`, and reports whatever that throws as bad usage of this flag.
  void give(const std::string& word) const;
};

struct FlagGroup {
  std::string title;
  std::vector<Flag> flags;
};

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
Subcommand info_subcommand();
Subcommand demo_subcommand();

}  // namespace texwarp::cli
