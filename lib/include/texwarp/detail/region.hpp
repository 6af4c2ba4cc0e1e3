// Finds the part of an image that an output needs, as tiling does, for callers that load an image
// in parts themselves.
#pragma once

#include <array>
#include <texwarp/options.hpp>
#include <texwarp/transform.hpp>
#include <vector>

namespace texwarp::detail {

/// `count` consecutive samples of an axis, counted up from `first`, or down if `backward`.
struct SampleRun {
  Index first = 0;
  Index count = 1;
  bool backward = false;
};

/// One axis of a smaller image that can be resampled in place of the whole image.
struct AxisRegion {
  /// The samples of the whole image that it holds, in order: one run, or two if it crosses the seam
  /// of `Boundary::wrap`.
  std::vector<SampleRun> runs{SampleRun{}};
  /// Subtract this from an index in the whole image to get the index in the smaller one.
  Index origin = 0;

  [[nodiscard]] Index size() const { return runs[0].count + (runs.size() > 1 ? runs[1].count : 0); }
};

using Region = std::array<AxisRegion, max_rank>;

/// Returns the samples that `resample` reads for the grid `output`, including the halo that the
/// kernel, the prefilter and antialiasing need. With the same options, they give the same result as
/// the whole image, except that `clip` uses only their range. `computed_in` is float32 or float64.
/// Fields must be in host memory.
TEXWARP_API Region input_region(const Geometry& image, const Transform& transform,
                                const Geometry& output, const Options& options = {},
                                ElementType computed_in = ElementType::float32);

}  // namespace texwarp::detail
