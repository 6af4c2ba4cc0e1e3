// The flags that say how the output lies against the input, and the transforms that they give.
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "io/request/flags.hpp"
#include "io/request/input.hpp"
#include "io/transforms/read.hpp"

namespace texwarp::io {

struct TransformArguments {
  std::vector<TransformPath> files;
  std::optional<TransformPath> per_volume;
  bool fsl = false;
  std::optional<double> degrees;
  /// Nine numbers, or a file of them.
  std::optional<std::string> homography;

  /// Throws a `UsageError` for flags that do not go together.
  void check() const;
  [[nodiscard]] bool reads_files() const { return !files.empty() || per_volume; }
  [[nodiscard]] bool moves() const { return reads_files() || degrees || homography; }
};

/// -t
Flag transform_flag(std::vector<TransformPath>& files);
FlagGroup transform_flags(TransformArguments& arguments);

/// Every file that the flags name.
Paths transform_paths(const TransformArguments& arguments);

/// A context with the settings for reading, but with no images yet.
TransformContext context_for(const InputArguments& reading, const Options& hardware,
                             const Tell& warn);

/// A context for commands that use transforms without resampling. If neither image is given, points
/// have three coordinates.
TransformContext context_between(const std::optional<NamedImage>& fixed,
                                 const std::optional<NamedImage>& moving,
                                 const InputArguments& reading, const Options& hardware,
                                 const Tell& warn);

/// Builds the transform for each input, and reuses the files it has read while their meaning and
/// the output's grid stay the same.
class TransformSource {
 public:
  TransformSource(const TransformArguments& arguments, TransformContext context)
      : arguments_(arguments), context_(std::move(context)) {}

  /// The transform from points of `output` to points of the input, valid until the next call.
  /// `fixed` and `moving` are the reference and the input as their files have them, in the rank of
  /// `output`. With no reference, both are the input.
  Transform between(const Geometry& output, const Space& fixed, const Space& moving);
  /// The steps behind the latest result of `between`.
  [[nodiscard]] const ReadTransforms& latest() const { return read_; }
  /// The affines of --volume-transforms, one for each frame, which act last. Empty without that
  /// flag.
  [[nodiscard]] std::vector<Affine> for_frames(const ImageHeader& input) const;

 private:
  const TransformArguments& arguments_;
  TransformContext context_;
  ReadTransforms read_;
  std::optional<TransformChain> chain_;
  Geometry read_for_;
};

/// Throws if the image's sform and qform disagree and --xform did not choose. A transform file was
/// estimated for one of them, which may not be the sform.
void expect_one_placement(const fs::path& path, const ImageHeader& header,
                          std::optional<NiftiForm> form);

}  // namespace texwarp::io
