// One update of the filter with ITK's types erased, and ITK's conventions as texwarp's options.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <texwarp/itk/decision.hpp>
#include <texwarp/resample.hpp>
#include <vector>

namespace texwarp::detail::itk_bridge {

/// One run of the filter.
struct Update {
  Decision decision;
  ImageView input;
  /// The output is always a dense array.
  ImageView output;
  /// The components of the default pixel, in the output's type. An empty view means zeros.
  ImageView default_pixel;
  Device device;
  Precision precision = Precision::exact;
  int threads = 0;
  /// ITK's modification times of the input and the interpolator. ITK never gives two objects the
  /// same time, so these also identify the objects.
  std::array<itk::ModifiedTimeType, 2> versions{};
  /// For the route `CoordinateMap`: evaluates the transform at the points of a grid.
  std::function<CoordinateMap(const Geometry&, std::vector<double>&)> evaluate;
  /// Is called with the fraction that is done, and throws to abort the update.
  std::function<void(double)> report;
};

/// Copies `image` into `storage` as doubles, and returns a view of the copy.
inline ImageView copy_as_doubles(const ImageView& image, std::vector<double>& storage) {
  storage.resize(static_cast<std::size_t>(image.size().count() * image.channels));
  const ImageView copy(storage, image.size(), image.channels);
  Options options;
  options.kernel = Kernel::nearest();
  options.device = Device::cpu();
  resample(image.with_geometry(copy.geometry), Transform{}, copy, options);
  return copy.with_geometry(image.geometry);
}

inline bool is_computed_in_double(ElementType type) {
  return type != ElementType::float32 && size_of(type) >= 4;
}

/// Whether the input must first be converted to double. ITK computes in double, and the difference
/// from float shows in a double output, or in a 32- or 64-bit integer output from a float input,
/// whose values may be far above 2^24.
inline bool needs_widening(const Update& update) {
  const ElementType from = update.input.type;
  const ElementType to = update.output.type;
  return update.precision == Precision::exact &&
         update.decision.interpolation.kernel != Kernel::nearest() &&
         !is_computed_in_double(from) &&
         (to == ElementType::float64 ||
          (from == ElementType::float32 && is_computed_in_double(to)));
}

/// Whether a component of the default pixel would be written exactly if used as the fill value.
inline bool survives_as_fill(double value, const Update& update) {
  if (update.output.type == ElementType::int64 || update.output.type == ElementType::uint64) {
    constexpr double first_inexact = 0x1p53;
    if (std::abs(value) >= first_inexact) {
      return false;
    }
  }
  return !std::isfinite(value) || is_computed_in_double(update.input.type) ||
         (std::abs(value) <= std::numeric_limits<float>::max() &&
          static_cast<float>(value) == value);
}

/// The options that match ITK's behaviour. If the default pixel cannot serve as the fill value,
/// they have `Outside::keep`, and the caller must first fill the output with that pixel.
inline Options options_for(const Update& update) {
  Options options;
  options.kernel = update.decision.interpolation.kernel;
  options.boundary = update.decision.interpolation.boundary;
  options.outside = update.decision.outside;
  // ITK truncates to integers. That costs a pass over the input to find its range, so it is not
  // requested for floating-point outputs.
  const bool is_real =
      update.output.type == ElementType::float32 || update.output.type == ElementType::float64;
  options.rounding = is_real ? Rounding::nearest : Rounding::truncate;
  options.device = update.device;
  options.precision = update.precision;
  options.threads = update.threads;
  if (update.default_pixel.size().count() == 0 || options.outside != Outside::fill) {
    return options;
  }
  std::vector<double> values;
  copy_as_doubles(update.default_pixel, values);
  values.resize(static_cast<std::size_t>(update.output.channels));
  const bool pads_with_zeros = update.decision.interpolation.boundary == Boundary::constant;
  const auto can_be_fill = [&](double v) {
    return pads_with_zeros ? v == 0 : survives_as_fill(v, update);
  };
  if (std::all_of(values.begin(), values.end(), can_be_fill)) {
    options.fill = values;
  } else {
    options.outside = Outside::keep;
  }
  return options;
}

}  // namespace texwarp::detail::itk_bridge
