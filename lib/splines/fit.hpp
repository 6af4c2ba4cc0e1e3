// The O(n) fit: one tridiagonal system for the slopes at the knots.
#pragma once

#include <array>
#include <span>
#include <texwarp/spline_options.hpp>
#include <vector>

#include "splines/pulse.hpp"

namespace texwarp::detail {

/// The coefficients of (x - knot)^0 to (x - knot)^3 on one interval.
using Cubic = std::array<double, 4>;

/// Fits one channel, and returns the cubic of each interval. `x` must be increasing. `channel`
/// selects that channel's derivatives from `ends`.
std::vector<Cubic> fit_spline(std::span<const double> x, std::span<const double> y,
                              const SplineEnds& ends, Index channel, Pulse& pulse);

}  // namespace texwarp::detail
