// The behaviour of scipy.ndimage that `Options` cannot express. The Python package implements the
// rest of SciPy's rules.
#pragma once

#include <texwarp/detail/region.hpp>
#include <texwarp/options.hpp>
#include <texwarp/points.hpp>
#include <texwarp/transform.hpp>
#include <vector>

namespace texwarp::detail::compat {

/// As `resample` and `sample`, in SciPy's mode `wrap`: an index outside [0, n - 1] first moves into
/// it by a multiple of n - 1.
TEXWARP_API void resample_repeating(const ImageView& image, const Transform& transform,
                                    const ImageView& output, const Options& options);
TEXWARP_API void sample_repeating(const ImageView& image, const Points& points,
                                  const ImageView& values, const Options& options);
/// As `input_region`, in the same mode.
TEXWARP_API Region input_region_repeating(const Geometry& image, const Transform& transform,
                                          const Geometry& output, const Options& options,
                                          ElementType computed_in);

/// A B-spline of more axes than the back ends take. It is sampled on the CPU, in double.
struct AnyRankSpline {
  /// Dense, in host memory, with the last axis fastest. They are not prefiltered here.
  const double* coefficients = nullptr;
  std::vector<Index> shape;
  Kernel kernel;
  Boundary boundary = Boundary::mirror;
  /// `extend`, `fill` or `fill_centres`.
  Outside outside = Outside::extend;
  double fill = 0;
  /// As in `sample_repeating`.
  bool repeats = false;
  /// As in `Options`.
  std::function<bool(double)> progress{};
};

/// `points` has `count` rows, with a coordinate for each entry of the shape.
TEXWARP_API void sample_any_rank(const AnyRankSpline& spline, const double* points, Index count,
                                 double* values);

}  // namespace texwarp::detail::compat
