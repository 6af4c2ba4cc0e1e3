#include "cuda/prefilter/filter_layout.hpp"

#include <algorithm>
#include <cmath>

#include "core/fail.hpp"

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
    return spec.area ? "area resampling has no hardware path"
                     : "under antialias only a warp is filtered";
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
  // A half float's 11 bits hold 8-bit samples exactly, and round their coefficients by less than
  // the hardware filter's own error.
  const Range fill = spec.range_of_fill();
  layout.half = size_of(spec.image_type) == 1 && fill.low >= -128 && fill.high <= 255;
  return layout;
}

bool filter_may_pay(const Spec& spec) {
  return spec.precision == Precision::fast && spec.domain.rank == 3 && spec.width == 4 &&
         filter_layout(spec).why_not.empty();
}

TextureShape layered_shape(const Request& request) {
  const Domain& domain = request.spec.domain;
  // The prefilter writes four texels at a time.
  return {static_cast<std::size_t>(round_up(domain.axis[0].count, 4)),
          static_cast<std::size_t>(domain.axis[1].count),
          static_cast<std::size_t>(domain.axis[2].count * domain.channels * request.images())};
}

TextureShape filtered_shape(const Request& request) {
  const FilterLayout layout = filter_layout(request.spec);
  if (!layout.why_not.empty()) {
    refuse("precision hardware: ", layout.why_not);
  }
  TextureShape shape = layered_shape(request);
  shape.volume = request.spec.domain.rank == 3;
  shape.half = layout.half;
  shape.filtered = true;
  return shape;
}

}  // namespace texwarp::detail::cuda
