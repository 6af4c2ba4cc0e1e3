// Command-line flags as data, with the flags and value parsers that several requests share.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/image/format.hpp"

namespace texwarp::io {

struct Flag {
  /// A `list` is required, and takes all words up to the next flag.
  enum class Use { optional, required, repeated, list };

  /// "-i,--input", or a bare word for a positional argument.
  std::string names;
  /// What the help calls the value. Empty for a switch.
  std::string value;
  std::string help;
  /// Is called with each value of the flag in turn.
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

/// Numbers between commas.
std::vector<double> parse_numbers(const std::string& list);
Index parse_count(std::string_view word);

/// A switch that sets `target` to true.
Flag switch_flag(std::string names, std::string help, bool& target);

/// --device, --precision and --threads.
FlagGroup hardware_flags(Options& options);

NiftiForm form_named(const std::string& name);
/// --xform
Flag nifti_form_flag(std::optional<NiftiForm>& form);
/// --format
Flag format_flag(const Format*& format);
/// --saturate
Flag saturate_flag(bool& saturate);
/// --external-data
Flag data_files_flag(DataFiles& data_files);

}  // namespace texwarp::io
