// From the arguments of `texwarp resample` to a job for each input.
#pragma once

#include "io/request/grid_flags.hpp"
#include "io/request/input.hpp"
#include "io/request/run_job.hpp"

namespace texwarp::io {

struct ResampleArguments {
  /// If null, the extension selects the format.
  const Format* format = nullptr;
  std::optional<ElementType> type;
  bool saturate = false;
  Values values = Values::unsaid;
  bool modulate = false;

  InputArguments input;
  GridArguments grid;
  TransformArguments transform;
  SamplingWishes sampling;

  /// Throws a `UsageError` for flags that do not go together.
  void check() const;
};

/// All flags but those that name the input and the output. The first group is about files.
std::vector<FlagGroup> resample_flags(ResampleArguments& arguments);

/// One input, ready to run.
struct Resampling {
  NamedImage image;
  std::unique_ptr<ImageReader> background;
  std::unique_ptr<Job> job;
  /// A note that tells the user which default was chosen; or empty.
  std::string choice;
};

/// Holds what the inputs of one request share.
class Resampler {
 public:
  /// It borrows the arguments.
  Resampler(const ResampleArguments& arguments, Audience audience);

  /// Builds the job for one input, with values stored as `format` needs. The result is valid only
  /// until the next call.
  Resampling prepare(const NamedImage& image, const Format& format);
  /// Gives all frames to `write`. Returns the milliseconds that `write` took.
  double run(const Resampling& resampling, const std::function<void(Buffer frames)>& write) const;

  [[nodiscard]] WriteOptions writing(const Resampling& resampling, const fs::path& output) const;
  /// Null if there is no --reference.
  [[nodiscard]] std::unique_ptr<ImageReader> open_reference() const;

 private:
  void check_placement(const fs::path& path, const ImageHeader& header) const;
  [[nodiscard]] JobRequest request_for(const fs::path& path, const ImageHeader& stored);
  void settle_kernel(Source& source, const JobRequest& request) const;

  const ResampleArguments& a_;
  Audience audience_;
  std::optional<ImageHeader> reference_;
  TransformSource transforms_;
};

}  // namespace texwarp::io
