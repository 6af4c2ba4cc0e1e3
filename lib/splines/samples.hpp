// The knots and values of one spline: checked, sorted and in double.
#pragma once

#include <texwarp/image_view.hpp>
#include <texwarp/spline_options.hpp>
#include <vector>

#include "splines/pulse.hpp"

namespace texwarp::detail {

struct SplineSamples {
  /// The knots in increasing order, already rounded to the spline's type.
  std::vector<double> knots;
  /// One list per channel.
  std::vector<std::vector<double>> values;
};

/// Copies, validates and sorts the knots and values. Error messages number the knots in the
/// caller's order. Device memory is read on the stream of the options.
SplineSamples read_samples(const ImageView& knots, const ImageView& values, const SplineEnds& ends,
                           ElementType type, const Options& options, Pulse& pulse);

}  // namespace texwarp::detail
