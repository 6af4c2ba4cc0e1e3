#include "core/spec.hpp"

#include <algorithm>
#include <limits>
#include <ranges>
#include <span>

#include "core/fail.hpp"

namespace texwarp::detail {
namespace {

Method method_of(const Kernel& kernel) {
  switch (kernel.family()) {
    case Kernel::Family::label:
      return Method::label;
    case Kernel::Family::gaussian:
      return Method::gaussian;
    case Kernel::Family::multi_label:
      return Method::multi_label;
    default:
      return Method::spline;
  }
}

Method method_of(const Spec& spec) {
  const auto used = std::span(spec.kernel).first(spec.domain.rank);
  const Kernel& leader = *std::ranges::min_element(
      used, {}, [](const Kernel& kernel) { return kernel == Kernel::nearest(); });
  const Method method = method_of(leader);
  auto peers = used | std::views::filter([&](const Kernel& kernel) {
                 return method != Method::label || kernel != Kernel::nearest();
               });
  if (std::ranges::any_of(peers,
                          [&](const Kernel& kernel) { return method_of(kernel) != method; })) {
    refuse(
        "kernels gaussian and multi-label must be used on all axes or none, and label mixes only "
        "with nearest, not as in ",
        kernel_names(spec));
  }
  if (std::ranges::any_of(peers,
                          [&](const Kernel& kernel) { return kernel.ties() != leader.ties(); })) {
    refuse("a tie of labels has one rule on all axes, not as in ", kernel_names(spec));
  }
  if (method != Method::spline && (spec.argmax || spec.antialias)) {
    refuse("kernel ", kernel_names(spec), " cannot be combined with ",
           spec.argmax ? "argmax" : "antialias");
  }
  // The `nearest` method only copies values, but argmax has to compare them.
  const bool nearest =
      std::ranges::count(used, Kernel::nearest()) == spec.domain.rank && !spec.argmax;
  return nearest ? Method::nearest : method;
}

void check_options(const ImageShape& image, const Options& options) {
  if (image.size.count() == 0) {
    reject("image has size ", image.size, ", so it is empty");
  }
  const auto fills = static_cast<Index>(options.fill.values.size());
  if (fills != 1 && fills != image.channels) {
    reject("fill has ", fills, " values, but the image has ", image.channels, " channel(s)");
  }
  if (options.argmax && fills != 1) {
    reject("fill has ", fills, " values, but with argmax the output has one channel");
  }
  if (options.argmax && image.channels > std::numeric_limits<int>::max()) {
    refuse("argmax takes at most 2^31 - 1 channels, not ", image.channels);
  }
  if (options.rounding < Rounding::nearest || options.rounding > Rounding::half_away) {
    reject("unknown rounding number ", static_cast<int>(options.rounding));
  }
  if (!(options.antialias_above >= 1)) {
    reject("antialias_above is ", options.antialias_above, "; it must be 1 or more");
  }
  // These calls throw if the value is not a valid enumerator.
  name(options.outside);
  name(options.precision);
  for (int a = 0; a < image.size.rank(); ++a) {
    name(options.boundary[a]);
  }
}

Outside outside_of(const Options& options, int rank) {
  if (options.outside != Outside::automatic) {
    return options.outside;
  }
  for (int a = 0; a < rank; ++a) {
    if (options.boundary[a] != Boundary::automatic) {
      return Outside::extend;
    }
  }
  return Outside::fill;
}

double least_shrink_to_low_pass(const Options& options) {
  // A file's spacings are rounded to float32 or to a few decimals. That must not push a ratio such
  // as 1.2 / 0.8 over the threshold.
  constexpr double rounding_of_spacings = 1e-5;
  if (options.antialias) {
    return 1 + tie_tolerance;
  }
  return options.precision == Precision::hardware
             ? std::numeric_limits<double>::infinity()
             : options.antialias_above * (1 + rounding_of_spacings);
}

/// The stored part of an axis whose coefficients vary up to `reach` past its ends.
Axis stored_axis(Index size, Boundary boundary, Index reach, int width) {
  if (is_periodic(boundary)) {
    // A folded coordinate's cell is in [-1, size].
    return {size, boundary, -width / 2, size + width + 1};
  }
  // A position far outside reads the first or last `width` entries, so those must be constant.
  const Index halo = reach + width;
  return {size, boundary, -halo, size + 2 * halo};
}

}  // namespace

Range Spec::range_of_fill() const {
  Range range = known_range;
  if (std::ranges::count(domain.axis.at, Boundary::constant, &Axis::boundary) > 0) {
    for (const double value : fill) {
      range.include(value);
    }
  }
  return range;
}

ElementType compute_type_for(ElementType image_type) {
  const bool fits = image_type == ElementType::float32 || size_of(image_type) <= 2;
  return fits ? ElementType::float32 : ElementType::float64;
}

Spec make_spec(const ImageShape& image, ElementType compute_type, const Options& options) {
  check_options(image, options);
  const int rank = image.size.rank();
  Spec spec{.domain = {rank, image.channels, {}, outside_of(options, rank), {}},
            .width = 2,
            .image_type = image.type,
            .compute_type = compute_type,
            .fill = options.fill.values,
            .precision = options.precision,
            .rounding = options.rounding,
            .clip = options.clip,
            .argmax = options.argmax,
            .antialias = options.antialias,
            .antialias_above = least_shrink_to_low_pass(options)};
  for (int a = 0; a < max_rank; ++a) {
    spec.kernel[a] = a < rank ? options.kernel[a] : Kernel::nearest();
    spec.width = std::max(spec.width, static_cast<int>(round_up(spec.kernel[a].taps(), 2)));
    spec.poles[a] = options.prefilter ? poles_of(spec.kernel[a], compute_type) : Poles{};
  }
  spec.method = method_of(spec);
  for (int a = 0; a < max_rank; ++a) {
    const Index reach = std::max<Index>(spec.poles[a].horizon, image.halo[a]);
    spec.domain.axis[a] =
        a < rank ? stored_axis(image.size[a], in_effect(options.boundary[a]), reach, spec.width)
                 : Axis{1, Boundary::clamp, 0, 1};
    spec.domain.inside[a] = inside_of(image.size[a], spec.domain.outside);
  }
  return spec;
}

Spec resized(Spec spec, const Triple<Index>& size) {
  Domain& domain = spec.domain;
  for (int a = 0; a < domain.rank; ++a) {
    domain.axis[a] =
        stored_axis(size[a], domain.axis[a].boundary, spec.poles[a].horizon, spec.width);
    domain.inside[a] = spec.given_inside ? domain.inside[a] : inside_of(size[a], domain.outside);
  }
  return spec;
}

std::string kernel_names(const Spec& spec) {
  const auto used = std::span(spec.kernel).first(spec.domain.rank);
  std::string names = used[0].name();
  if (std::ranges::count(used, used[0]) != spec.domain.rank) {
    for (const Kernel& kernel : used.subspan(1)) {
      names.append(",").append(kernel.name());
    }
  }
  return names;
}

}  // namespace texwarp::detail
