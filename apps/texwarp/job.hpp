// One image onto one grid: what every subcommand that writes an image ends in.
#pragma once

#include <filesystem>
#include <optional>
#include <texwarp/options.hpp>
#include <texwarp/transform.hpp>

#include "io/image_file.hpp"

namespace texwarp::cli {

struct Job {
  ImageReader* input = nullptr;
  /// Of the output.
  Space space;
  Transform transform;
  /// The fill is in real units.
  Options options;
  std::filesystem::path output;
  /// By default the input's, or float32 where its scaling must be applied.
  std::optional<ElementType> type;
  /// Under `Outside::keep`: an image on the output's grid, whose values are kept.
  ImageReader* background = nullptr;
  /// Empty for none.
  std::filesystem::path preview;
};

struct JobReport {
  ImageHeader output;
  /// What the library ran.
  std::string path;
  double read_ms = 0;
  double resample_ms = 0;
  double write_ms = 0;
};

JobReport run_job(const Job& job);

}  // namespace texwarp::cli
