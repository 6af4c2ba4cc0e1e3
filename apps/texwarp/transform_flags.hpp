// The flags that say how the output lies against the input, and the transforms that they give.
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "io/transforms/read.hpp"
#include "messages.hpp"
#include "subcommand.hpp"

namespace texwarp::cli {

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
  /// Whether a file means nothing without the image that it was estimated against, as FSL's.
  [[nodiscard]] bool needs_reference() const;
};

FlagGroup transform_flags(TransformArguments& arguments);

/// Reads the files once for all inputs that they mean the same for.
class TransformSource {
 public:
  TransformSource(const TransformArguments& arguments, std::optional<NiftiForm> form,
                  DataFiles data_files)
      : arguments_(arguments), form_(form), data_files_(data_files) {}

  /// From points of `output` to points of the input. It lasts until the next call. `fixed` and
  /// `moving` are the reference and the input as their files have them, in the rank of `output`;
  /// with no reference both are the input.
  Transform between(const Geometry& output, const Space& fixed, const Space& moving);
  /// One for each frame, to act last; or none.
  [[nodiscard]] std::vector<Affine> for_frames(const ImageHeader& input) const;

 private:
  [[nodiscard]] TransformContext context(const Space& fixed, const Space& moving) const;

  const TransformArguments& arguments_;
  std::optional<NiftiForm> form_;
  DataFiles data_files_;
  std::optional<ReadTransforms> read_;
  Geometry read_for_;
};

/// A transform file was estimated for one placement of an image, which may not be its sform's.
void expect_one_placement(const std::filesystem::path& path, const ImageHeader& header,
                          std::optional<NiftiForm> form);

}  // namespace texwarp::cli
