// A transform file that has been read, before the images at its two ends are known.
#pragma once

#include "io/image/image_file.hpp"
#include "io/transforms/transform_chain.hpp"
#include "io/transforms/transform_path.hpp"

namespace texwarp::io {

struct OpenTransform {
  /// Given the two images, returns the steps from LPS points of `fixed` to those of `moving`. It
  /// must be called only once, and may throw a `Flaw`.
  std::function<TransformSteps(const Space& fixed, const Space& moving)> between;
  /// Empty for a matrix whose convention is unknown.
  std::optional<Convention> convention = Convention::lps;
  /// The space of the image at either end, if the file itself records it.
  std::optional<Space> fixed;
  std::optional<Space> moving;
  /// The files that this one refers to, which were read too.
  Paths other_files;

  /// For steps that are in LPS already.
  static OpenTransform of(TransformSteps steps) {
    return {[steps = std::move(steps)](const Space&, const Space&) { return steps; }};
  }
};

/// Whether the convention's coordinates depend on each image's grid, and not only on the patient.
bool follows_grids(Convention convention);

/// From LPS to the coordinates that a program gives that image.
Affine to_coordinates(Convention convention, const Space& space);

/// Throws a `Flaw` if the convention has no meaning for these images.
void expect_usable(Convention convention, const Space& fixed, const Space& moving);

// elastix's parameter files.

bool shows_elastix(std::string_view content);
/// With the initial transforms that it names.
OpenTransform open_elastix(const fs::path& path, int rank, const ReadOptions& options);

}  // namespace texwarp::io
