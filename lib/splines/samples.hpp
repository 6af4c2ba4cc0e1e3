// The knots and values of one spline: checked, sorted and in double.
#pragma once

#include <texwarp/image_view.hpp>
#include <texwarp/spline_options.hpp>
#include <vector>

#include "splines/pulse.hpp"

namespace texwarp::detail {

struct SplineSamples {
  /// Rising, and exact in the spline's type.
  std::vector<double> knots;
  /// One list a channel.
  std::vector<std::vector<double>> values;
};

/// Errors number the knots as the caller does. Device memory is read on the stream of the options.
SplineSamples read_samples(const ImageView& knots, const ImageView& values, const SplineEnds& ends,
                           ElementType type, const Options& options, Pulse& pulse);

}  // namespace texwarp::detail
