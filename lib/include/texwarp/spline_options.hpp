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
  /// The value of the derivative at this end: one for all channels, or one per channel.
  PerChannel value{};

  /// The second derivative is 0 at this end. This is the default.
  static SplineEnd natural() { return {}; }
  /// The first derivative is `slope` at this end.
  static SplineEnd clamped(PerChannel slope = 0) {
    return {Kind::first_derivative, std::move(slope)};
  }
  static SplineEnd second_derivative(PerChannel value) {
    return {Kind::second_derivative, std::move(value)};
  }
  /// The two intervals at the end share one polynomial. This is SciPy's default.
  static SplineEnd not_a_knot() { return {Kind::not_a_knot}; }
  /// Must be used at both ends. The first and the last value must be equal.
  static SplineEnd periodic() { return {Kind::periodic}; }
};

/// The conditions at the smallest and at the largest knot. A single `SplineEnd` applies to both.
struct SplineEnds {
  SplineEnd first;
  SplineEnd last;

  SplineEnds(const SplineEnd& both = {}) : first(both), last(both) {}
  SplineEnds(SplineEnd low, SplineEnd high) : first(std::move(low)), last(std::move(high)) {}
};

struct SplineOptions {
  SplineEnds ends{};
  /// What a query outside the knots gives. The default is `periodic` if the ends are periodic, and
  /// otherwise `extrapolate`.
  std::optional<SplineOutside> outside{};
  /// The result under `SplineOutside::fill`, and for queries that are not finite.
  double fill = std::numeric_limits<double>::quiet_NaN();
  /// The type in which the spline is stored and evaluated: float32 or float64. The default is
  /// float32 only if all knots and values are float32. The fit is always computed in double.
  std::optional<ElementType> type{};
  /// With `auto`, each call chooses a device from its size and from where its arrays are.
  Device device{};
  /// The maximum number of CPU threads; 0 means all.
  int threads = 0;
  Stream stream = nullptr;
  /// As `Options::paths`.
  std::function<Favour(std::string_view)> paths{};
  /// As `Options::progress`, for the fit. The fractions are rough estimates.
  std::function<bool(double)> progress{};
};

/// The options of one call to `sample`. Unset optional members default to those of `SplineOptions`.
struct SplineCall {
  /// The order of the derivative to compute; 0 gives the value. At a knot, the third derivative is
  /// that of the interval that starts there.
  int derivative = 0;
  std::optional<SplineOutside> outside{};
  std::optional<Stream> stream{};
  /// As `Options::progress`.
  std::function<bool(double)> progress{};
};

}  // namespace texwarp
