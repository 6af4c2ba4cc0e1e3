// From the arguments of `texwarp resample` to a job for each input.
#pragma once

#include "input.hpp"
#include "resample/grid_flags.hpp"
#include "run_job.hpp"

namespace texwarp::cli {

struct ResampleArguments {
  Paths inputs;
  std::filesystem::path output;
  std::filesystem::path preview;
  std::optional<ElementType> type;
  bool saturate = false;
  Values values = Values::unsaid;
  bool verbose = false;

  InputArguments input;
  GridArguments grid;
  TransformArguments transform;
  SamplingWishes sampling;
};

/// Every file that the transform flags name.
Paths transform_paths(const TransformArguments& arguments);

/// Holds what the inputs of one command share.
class Resampler {
 public:
  explicit Resampler(const ResampleArguments& arguments);

  void resample(const std::filesystem::path& path, const std::filesystem::path& output,
                ProgressBar& progress);

 private:
  void check_placement(const std::filesystem::path& path, const ImageHeader& header) const;
  [[nodiscard]] std::unique_ptr<ImageReader> open_reference() const;
  [[nodiscard]] JobRequest request_for(const std::filesystem::path& path, const ImageHeader& input);
  void settle_kernel(Source& source, const JobRequest& request) const;
  [[nodiscard]] Paths files_to_keep(const std::filesystem::path& path,
                                    const std::filesystem::path& output) const;

  const ResampleArguments& a_;
  std::optional<ImageHeader> reference_;
  TransformSource transforms_;
};

}  // namespace texwarp::cli
