// Every tolerance of Precision::exact. Those of values are shares of the range of the data.
#pragma once

#include <numbers>

namespace texwarp::test {

/// What `Precision::exact` promises.
constexpr double float_tolerance = 1e-5;
constexpr double double_tolerance = 1e-11;

/// In samples: how well a transform that is not affine must place a position, in float.
constexpr double deformed_position_error = 1e-4;

/// Bernstein's inequality: differentiating a signal that the lattice can hold multiplies its
/// amplitude by at most pi. The error of an interpolant is such a signal too.
constexpr double derivative_gain = std::numbers::pi;

/// `Rounding::truncate` first moves a value by up to this much, onto an integer.
constexpr double float_snap = 2e-6;
constexpr double double_snap = 1e-12;

/// Beside a sample that is not finite, the prefilter may use any nearby sample in its place.
constexpr double beside_gap_tolerance = 1e-3;

}  // namespace texwarp::test
