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

/// With no images yet.
TransformContext context_for(const InputArguments& reading, const Options& hardware,
                             const Tell& warn);

/// For transforms on their own. With neither image, points have three coordinates.
TransformContext context_between(const std::optional<NamedImage>& fixed,
                                 const std::optional<NamedImage>& moving,
                                 const InputArguments& reading, const Options& hardware,
                                 const Tell& warn);

/// Reads the files once for all inputs that they mean the same for.
class TransformSource {
 public:
  TransformSource(const TransformArguments& arguments, TransformContext context)
      : arguments_(arguments), context_(std::move(context)) {}

  /// From points of `output` to points of the input. It lasts until the next call. `fixed` and
  /// `moving` are the reference and the input as their files have them, in the rank of `output`;
  /// with no reference both are the input.
  Transform between(const Geometry& output, const Space& fixed, const Space& moving);
  /// What `between` made its transform of.
  [[nodiscard]] const ReadTransforms& latest() const { return read_; }
  /// One for each frame, to act last; or none.
  [[nodiscard]] std::vector<Affine> for_frames(const ImageHeader& input) const;

 private:
  const TransformArguments& arguments_;
  TransformContext context_;
  ReadTransforms read_;
  std::optional<TransformChain> chain_;
  Geometry read_for_;
};

/// A transform file was estimated for one placement of an image, which may not be its sform's.
void expect_one_placement(const fs::path& path, const ImageHeader& header,
                          std::optional<NiftiForm> form);

}  // namespace texwarp::io
