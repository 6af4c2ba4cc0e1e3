#include "core/pyramid.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/fail.hpp"

namespace texwarp::detail {
namespace {

/// The variances of a level's Gaussian smoothing and of the cubic B-spline, in squared samples of
/// that level. The smoothing keeps the aliasing caused by halving under 1%.
constexpr double smoothing_variance = 0.52;
constexpr double spline_variance = 1.0 / 3;

/// The variance of the kernel as a continuous function, in squared samples.
double variance_of(const Kernel& kernel, int width) {
  constexpr int places = 8;
  const AxisKernel<double> data = polynomials_of<double>(kernel, width);
  double sum = 0;
  for (int i = 0; i < places; ++i) {
    const double t = (i + 0.5) / places;
    for (int k = data.begin; k < data.end; ++k) {
      sum += data.weight(k, t) * std::pow(k - lead_of(width) + data.shift - t, 2);
    }
  }
  return sum / places;
}

/// One axis of a level.
struct Lattice {
  Axis axis;
  /// Sample i lies at `origin + i * spacing` in the image.
  double spacing;
  double origin;
  /// The variance of the smoothing applied to its samples, minus that of the image's own kernel.
  double variance;
};

/// The axis of a level whose spacing is about `factor`. On a periodic axis the spacing is adjusted
/// so that a period holds a whole number of samples, and the boundary rule still applies.
Lattice coarser(const Axis& image, const Lattice& finer, Index factor, double variance) {
  constexpr Index width = Probing<float>::coarse_width;
  const Index ends = image.boundary == Boundary::mirror ? 1 : 0;
  const Index cells = divide_up(image.size - ends, factor);
  const Index size = cells + ends;
  Lattice next{
      {size, image.boundary, -width / 2, size + width + 1}, static_cast<double>(factor), 0, 0};
  if (is_periodic(image.boundary)) {
    next.spacing =
        cells > 0 ? static_cast<double>(image.size - ends) / static_cast<double>(cells) : 1;
    next.origin = ends > 0 ? 0 : (next.spacing - 1) / 2;
  } else {
    // The halo extends as far as the smoothing spreads values that are not constant.
    constexpr Index reach = 8;
    const Index halo = divide_up(reach - finer.axis.first, factor > 1 ? 2 : 1) + width / 2;
    next.axis = {size, image.boundary, -halo, size + 2 * halo};
  }
  next.variance = variance - spline_variance * next.spacing * next.spacing;
  return next;
}

/// The Gaussian pass that makes `next` from `finer`. Its taps are slightly off centre, and the
/// level must keep the symmetry of a mirrored boundary, so it is cut only where the type cannot
/// resolve it.
Pass pass_between(const Lattice& finer, const Lattice& next, bool is_wide) {
  // The upper limit on sigma is enough to flatten an axis that has only a sample or two left.
  const double sigma = std::clamp(
      std::sqrt(std::max(next.variance - finer.variance, 0.0)) / finer.spacing, 0.5, 2.0);
  const double first = next.origin + static_cast<double>(next.axis.first) * next.spacing;
  return {.shape = Pass::Shape::gaussian,
          .axis = finer.axis,
          .outputs = next.axis.count,
          .scale = next.spacing / finer.spacing,
          .offset = (first - finer.origin) / finer.spacing,
          .spread = sigma,
          .taps = 2 * static_cast<int>(std::ceil((is_wide ? 7.5 : 3.5) * sigma)) + 2};
}

}  // namespace

std::vector<PyramidLevel> plan_pyramid(const Spec& spec) {
  const Triple<Axis>& image = spec.domain.axis;
  Triple<Lattice> finer{};
  Index longest = 1;
  for (int a = 0; a < max_rank; ++a) {
    if (image[a].count > std::numeric_limits<int>::max() / 16) {
      refuse("antialias takes axes of up to 2^27 samples, not ", image[a].size);
    }
    finer[a] = {image[a], 1, 0, -variance_of(spec.kernel[a], spec.width)};
    longest = std::max(longest, image[a].size);
  }
  std::vector<PyramidLevel> levels;
  for (Index factor = 1; factor <= 4 * longest; factor *= 2) {
    PyramidLevel& made = levels.emplace_back();
    made.passes = {.output_axis = {{0, 1, 2}}, .required = true};
    made.level.variance =
        (smoothing_variance + spline_variance) * std::pow(static_cast<double>(factor), 2);
    for (int a = 0; a < max_rank; ++a) {
      const bool blends = spec.kernel[a].taps() > 1;
      Lattice next = blends ? coarser(image[a], finer[a], factor, made.level.variance) : finer[a];
      if (!blends && a < spec.domain.rank) {
        next.axis = coarser(image[a], {image[a]}, 1, 0).axis;
      }
      Pass& pass = made.passes.pass[a] = pass_between(finer[a], next, spec.is_wide());
      pass.taps = blends ? pass.taps : 1;
      find_touched(pass);
      made.level.axis[a] = next.axis;
      made.level.scale[a] = 1 / next.spacing;
      made.level.offset[a] = -next.origin / next.spacing;
      finer[a] = next;
    }
  }
  return levels;
}

}  // namespace texwarp::detail
