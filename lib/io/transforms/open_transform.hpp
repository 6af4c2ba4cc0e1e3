// A transform file that has been read, before the images at its two ends are known.
#pragma once

#include "io/image/image_file.hpp"
#include "io/transforms/transform_chain.hpp"
#include "io/transforms/transform_path.hpp"

namespace texwarp::io {

struct OpenTransform {
  /// From LPS points of `fixed` to those of `moving`. It is called once, and may throw a `Flaw`.
  std::function<TransformSteps(const Space& fixed, const Space& moving)> between;
  /// Empty for a matrix that does not show one.
  std::optional<Convention> convention = Convention::lps;
  /// The image at an end, if the file itself shows it.
  std::optional<Space> fixed;
  std::optional<Space> moving;
  /// Those that this file names, which were read too.
  Paths other_files;

  /// For steps that are in LPS already.
  static OpenTransform of(TransformSteps steps) {
    return {[steps = std::move(steps)](const Space&, const Space&) { return steps; }};
  }
};

/// Whether its coordinates come from the grid of each image, and not from the patient.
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
