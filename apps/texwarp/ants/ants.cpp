#include "ants/ants.hpp"

#include <algorithm>
#include <cstdlib>
#include <iostream>

#include "ants/outputs.hpp"

namespace texwarp::cli::ants {
namespace {

// Scripts on shared machines limit ANTs' threads with this variable. A result of 0 means no limit.
int threads_allowed() {
  const char* value = std::getenv("ITK_GLOBAL_DEFAULT_NUMBER_OF_THREADS");
  constexpr long most = 1 << 16;
  return value == nullptr ? 0
                          : static_cast<int>(std::clamp(std::strtol(value, nullptr, 10), 0L, most));
}

Report write_output(const Arguments& a) {
  switch (a.output_kind) {
    case OutputKind::displacement_field:
      return output_displacement_field(a);
    case OutputKind::composite:
      return output_composite(a);
    case OutputKind::linear:
    case OutputKind::inverse_linear:
      return output_linear(a);
    case OutputKind::image:
      break;
  }
  return output_image(a);
}

void print_report(const Arguments& a, const Report& report) {
  std::string files = a.output_kind == OutputKind::image ? a.input.string() : "";
  for (const TransformFile& file : a.transforms) {
    files += text(files.empty() ? "" : ", ", file.inverted ? "the inverse of " : "",
                  file.path.empty() ? "identity" : file.path.string());
  }
  std::cout << timing_line("read", report.read_ms, files);
  if (!report.path.empty()) {
    std::cout << sampling_lines({.path = report.path,
                                 .resample_ms = report.compute_ms,
                                 .prefilter_ms = report.prefilter_ms});
  }
  std::cout << timing_line("write", report.write_ms, text(a.output.string(), ", ", report.written));
}

}  // namespace

Subcommand subcommand() {
  const auto arguments = std::make_shared<Arguments>();
  return {"ants", "Run a command line of antsApplyTransforms",
          "  texwarp ants -d 3 -i moving.nii.gz -r fixed.nii.gz -o warped.nii.gz \\\n"
          "    -t reg_1Warp.nii.gz -t reg_0GenericAffine.mat\n"
          "  texwarp ants -i atlas.nii.gz -r moving.nii.gz -o labels.nii.gz -n GenericLabel \\\n"
          "    -u short -t [ reg_0GenericAffine.mat,1 ] reg_1InverseWarp.nii.gz",
          flags(*arguments),
          [arguments] { throw UsageError("`ants` must be the first word after `texwarp`"); }};
}

std::optional<std::vector<std::string>> own_words(std::span<char*> command_line) {
  const std::vector<std::string> words(command_line.begin(), command_line.end());
  if (!words.empty() && std::filesystem::path(words[0]).filename() == "antsApplyTransforms") {
    return std::vector(words.begin() + 1, words.end());
  }
  if (words.size() > 1 && words[1] == "ants") {
    return std::vector(words.begin() + 2, words.end());
  }
  return std::nullopt;
}

bool asks_for_help(const std::vector<std::string>& words) {
  return std::ranges::any_of(
      words, [](const std::string& word) { return word == "-h" || word == "--help"; });
}

void run(const std::vector<std::string>& words) {
  Arguments a;
  a.hardware.threads = threads_allowed();
  parse_words(words, flags(a));
  if (a.time_index && a.input_kind != InputKind::time_series) {
    throw UsageError("--time-index needs -e 3");
  }
  const Report report = write_output(a);
  if (a.verbose) {
    print_report(a, report);
  }
}

}  // namespace texwarp::cli::ants
