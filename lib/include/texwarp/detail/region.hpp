// The planning behind tiles, for callers who fetch the image in parts themselves.
#pragma once

#include <array>
#include <texwarp/options.hpp>
#include <texwarp/transform.hpp>
#include <vector>

namespace texwarp::detail {

/// `count` samples of an axis, from `first` up, or if `backward` from `first` down.
struct SampleRun {
  Index first = 0;
  Index count = 1;
  bool backward = false;
};

/// One axis of a smaller image that stands in for the whole.
struct AxisRegion {
  /// Its samples in order: one run, or two on either side of the seam of `Boundary::wrap`.
  std::vector<SampleRun> runs{SampleRun{}};
  /// An index of the whole image, less this, is the same place in the smaller one.
  Index origin = 0;

  [[nodiscard]] Index size() const { return runs[0].count + (runs.size() > 1 ? runs[1].count : 0); }
};

using Region = std::array<AxisRegion, max_rank>;

/// The samples that `resample` reads for the grid `output`, with the halo that kernel, prefilter
/// and antialiasing need. With the same options they give the same result as the whole image, but
/// for `clip`, which takes the range of what it is given. `computed_in` is float32 or float64.
/// Fields must be in host memory.
TEXWARP_API Region input_region(const Geometry& image, const Transform& transform,
                                const Geometry& output, const Options& options = {},
                                ElementType computed_in = ElementType::float32);

}  // namespace texwarp::detail
