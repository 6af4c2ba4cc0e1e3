// The options of `CubicSpline` and `SplineSet`.
#pragma once

#include <functional>
#include <limits>
#include <optional>
#include <texwarp/math/curve.hpp>
#include <texwarp/options.hpp>
#include <utility>

namespace texwarp {

/// The condition at one end of a spline.
struct SplineEnd {
  enum class Kind { first_derivative, second_derivative, not_a_knot, periodic };
  Kind kind = Kind::second_derivative;
  /// Of the derivative: one for all channels, or one a channel.
  PerChannel value{};

  static SplineEnd natural() { return {}; }
  static SplineEnd clamped(PerChannel slope = 0) {
    return {Kind::first_derivative, std::move(slope)};
  }
  static SplineEnd second_derivative(PerChannel value) {
    return {Kind::second_derivative, std::move(value)};
  }
  /// The two intervals at the end share one polynomial. This is SciPy's default.
  static SplineEnd not_a_knot() { return {Kind::not_a_knot}; }
  /// For both ends. The first and the last value must be equal.
  static SplineEnd periodic() { return {Kind::periodic}; }
};

/// One condition for both ends, or those at the smallest and at the largest knot.
struct SplineEnds {
  SplineEnd first;
  SplineEnd last;

  SplineEnds(const SplineEnd& both = {}) : first(both), last(both) {}
  SplineEnds(SplineEnd low, SplineEnd high) : first(std::move(low)), last(std::move(high)) {}
};

struct SplineOptions {
  SplineEnds ends{};
  /// By default `periodic` with periodic ends, and `extrapolate` with others.
  std::optional<SplineOutside> outside{};
  /// For `SplineOutside::fill`, and for queries that are not finite.
  double fill = std::numeric_limits<double>::quiet_NaN();
  /// float32 or float64: what the spline is stored and evaluated in. By default float32 if all
  /// knots and values are. The fit is always in double.
  std::optional<ElementType> type{};
  /// `auto` chooses for each call, by where its arrays are.
  Device device{};
  /// The most CPU threads to use; 0 is all.
  int threads = 0;
  Stream stream = nullptr;
  /// As `Options::paths`.
  std::function<Favour(std::string_view)> paths{};
  /// As in `Options`, for the fit. The shares are rough.
  std::function<bool(double)> progress{};
};

/// What one call may choose. The optional members default to those of `SplineOptions`.
struct SplineCall {
  /// 0 is the value. At a knot, the third derivative is that of the interval that starts there.
  int derivative = 0;
  std::optional<SplineOutside> outside{};
  std::optional<Stream> stream{};
  /// As in `Options`.
  std::function<bool(double)> progress{};
};

}  // namespace texwarp
