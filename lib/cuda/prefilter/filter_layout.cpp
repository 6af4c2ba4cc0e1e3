#include "cuda/prefilter/filter_layout.hpp"

#include <algorithm>
#include <cmath>

namespace texwarp::detail::cuda {
namespace {

std::string why_not_filtered(const Spec& spec) {
  if (spec.method != Method::spline) {
    return "kernel " + kernel_names(spec) + " has nothing to filter";
  }
  if (spec.domain.rank == 1) {
    return "the filter takes 2-D and 3-D images, not 1-D";
  }
  if (spec.is_wide()) {
    return "the filter works in float, but this job (" + std::string(name(spec.image_type)) +
           " input) is computed in double";
  }
  if (spec.antialias || spec.area) {
    return std::string(spec.area ? "area resampling" : "antialias") + " has no hardware path";
  }
  if (std::ranges::count(spec.kernel, Kernel::mitchell()) > 0) {
    return "the outer taps of kernel mitchell change sign, so they cannot be merged";
  }
  for (const Kernel& kernel : spec.kernel) {
    if (kernel.family() == Kernel::Family::keys && (kernel.a() > 0 || kernel.a() < -3)) {
      return "the taps of kernel " + kernel.name() + " cannot be merged: a must be in [-3, 0]";
    }
  }
  return {};
}

}  // namespace

FilterLayout filter_layout(const Spec& spec) {
  FilterLayout layout{.why_not = why_not_filtered(spec)};
  for (int a = 0; a < spec.domain.rank; ++a) {
    layout.alternating |= spec.kernel[a].family() != Kernel::Family::bspline ? 1 << a : 0;
  }
  // Half's 11 bits hold 8-bit samples exactly, and their coefficients better than the filter can.
  const Range fill = spec.range_of_fill();
  layout.half = size_of(spec.image_type) == 1 && fill.low >= -128 && fill.high <= 255;
  return layout;
}

}  // namespace texwarp::detail::cuda
