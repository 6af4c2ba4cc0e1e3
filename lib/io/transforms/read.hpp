// Reads transform files of any convention as maps from fixed to moving points, in LPS millimetres.
#pragma once

#include <optional>
#include <vector>

#include "io/transforms/open_transform.hpp"

namespace texwarp::io {

/// What to do with a field whose header gives two placements that disagree.
enum class TwoPlacements { refuse, follow_form };

/// Whether the user has named the image at one end of a chain.
enum class Named {
  yes,
  stands_in,  ///< The other image serves for it, except under FSL's convention.
  no,
};

/// The two images that a transform joins, placed as in their files and given the same rank, and the
/// settings for reading it.
struct TransformContext {
  Space fixed;
  Space moving;
  Named reference = Named::yes;
  Named input = Named::yes;
  /// For reading fields, and the images that `via:` names.
  ReadOptions options;
  TwoPlacements two_placements = TwoPlacements::refuse;
  /// Only its device and its threads are used.
  Options hardware;
  Tell warn = tell_nobody;
};

struct ReadTransforms {
  TransformSteps steps;
  /// If false, the files mean the same between any other two images.
  bool depends_on_images = false;
  /// The files that the transform files refer to, which were read too.
  Paths other_files;
};

/// The first file acts first on a point of the output.
ReadTransforms read_transforms(const std::vector<TransformPath>& files,
                               const TransformContext& context);

/// The steps as one transform, for the points of `grid`.
TransformChain chain_on(const Geometry& grid, const TransformSteps& steps, const Options& hardware);

/// The affines of a file that lists several, or of a folder's files in the order of their names.
std::vector<Affine> read_transform_series(const TransformPath& source,
                                          const TransformContext& context);

/// Reads one file, and inverts it if `file.inverse` is set. The result borrows both arguments.
OpenTransform open_transform(const TransformPath& file, const TransformContext& context);

/// Throws if the image's sform and qform disagree, since a transform was estimated for only one.
void expect_one_placement(const fs::path& path, const Space& space);

}  // namespace texwarp::io
