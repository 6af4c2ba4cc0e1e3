// Reads transform files of any convention as maps from fixed to moving points, in LPS millimetres.
#pragma once

#include <optional>
#include <vector>

#include "io/image/image_file.hpp"
#include "io/transforms/transform_chain.hpp"
#include "io/transforms/transform_path.hpp"

namespace texwarp::io {

/// What to do with a field whose header gives two placements that disagree.
enum class TwoPlacements { refuse, follow_form };

/// The two images that a transform joins, as their files have them and in one rank.
struct TransformContext {
  /// The reference, or with none the input.
  Space fixed;
  Space moving;
  /// The grid whose points will be mapped, if not that of `fixed`.
  std::optional<Geometry> output;
  /// For a field that is stored as an image.
  ReadOptions options;
  TwoPlacements two_placements = TwoPlacements::refuse;
  Tell warn = tell_nobody;
};

struct ReadTransforms {
  TransformChain chain;
  /// If false, the files mean the same between any other two images.
  bool depends_on_images = false;
};

/// The first file acts first on a point of the output.
ReadTransforms read_transforms(const std::vector<TransformPath>& files,
                               const TransformContext& context);

/// The affines of a file that lists several, or of a folder's files in the order of their names.
std::vector<Affine> read_transform_series(const TransformPath& source,
                                          const TransformContext& context);

/// A transform was estimated for one placement of an image, so this throws if there are two.
void expect_one_placement(const fs::path& path, const Space& space);

}  // namespace texwarp::io
