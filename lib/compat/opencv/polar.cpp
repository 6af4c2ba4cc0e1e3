// `cv::warpPolar`: a column is a radius, and a row an angle.
#include <cmath>
#include <limits>
#include <numbers>
#include <texwarp/detail/steps.hpp>

#include "compat/opencv/settings.hpp"
#include "core/fail.hpp"

namespace texwarp::detail::compat {
namespace {

/// Without a size, the output has about the area of the circle.
Extent size_of_output(Extent size, double max_radius) {
  if (size.width <= 0 && size.height <= 0) {
    return {rounded_length(max_radius, "maxRadius"),
            rounded_length(max_radius * std::numbers::pi, "maxRadius")};
  }
  if (size.width <= 0) {
    reject("dsize is ", size.width, " x ", size.height, "; with a height it needs a width");
  }
  if (size.height <= 0) {
    size.height = rounded_length(static_cast<double>(size.width) * std::numbers::pi, "dsize");
  }
  return size;
}

}  // namespace

Call describe_polar(const ImageView& image, Extent size, std::array<double, 2> centre,
                    double max_radius, const Settings& settings) {
  const bool logarithmic = (settings.flags & warp_polar_log) != 0;
  const bool inverse = (settings.flags & warp_inverse_map) != 0;
  const double reach = logarithmic ? std::log(max_radius) : max_radius;
  if (!std::isfinite(reach) || (inverse && reach == 0)) {
    reject("maxRadius is ", max_radius,
           ", which gives the radius no scale; use a finite one above ", logarithmic ? 1 : 0);
  }
  if (!std::isfinite(centre[0]) || !std::isfinite(centre[1])) {
    reject("center is (", centre[0], ", ", centre[1], "); it must be finite");
  }
  size = size_of_output(size, max_radius);
  const Extent polar_size = inverse ? extent_of(image) : size;
  const Vector step{reach / static_cast<double>(polar_size.width),
                    2 * std::numbers::pi / static_cast<double>(polar_size.height), 1};
  const Polar polar{inverse ? Polar::To::polar : Polar::To::cartesian,
                    logarithmic ? Polar::Radius::logarithmic : Polar::Radius::linear};
  const Transform chain = inverse ? Transform{Affine::translation({-centre[0], -centre[1]}), polar,
                                              Affine::scaling({1 / step[0], 1 / step[1], 1})}
                                  : Transform{Affine::scaling(step), polar,
                                              Affine::translation({centre[0], centre[1]})};

  Settings bordered = settings;
  bordered.border =
      (settings.flags & warp_fill_outliers) != 0 ? border_constant : border_transparent;
  bordered.border_value = {};
  Call call = call_at_points(image, chain, size, bordered, Ties::to_even);
  if (inverse) {
    // The angle is periodic, so no position is outside along that axis.
    call.options.boundary[1] = Boundary::wrap;
    // At the centre the filter reaches negative radii, where it must not read the border's value.
    const bool filters_border = call.options.antialias && !call.transparent();
    if (filters_border) {
      call.options.boundary[0] = Boundary::clamp;
      call.options.outside = Outside::fill;
    }
    if (call.transparent() || filters_border) {
      constexpr double endless = std::numeric_limits<double>::max();
      const auto usual = std::array{-0.5, static_cast<double>(polar_size.width) - 0.5, 0.0, 0.0};
      const auto box = call.inside.value_or(usual);
      call.inside = {box[0], box[1], -endless, endless};
    }
  }
  return call;
}

}  // namespace texwarp::detail::compat
