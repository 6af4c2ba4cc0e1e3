// A slow reference for 1-D splines. It solves for the second derivatives, where the library solves
// for the slopes, by dense elimination in long double.
#pragma once

#include <texwarp/spline_options.hpp>
#include <vector>

namespace texwarp::test {

class SplineOracle {
 public:
  /// `x` rises.
  SplineOracle(const std::vector<double>& x, const std::vector<double>& y, const SplineEnds& ends,
               std::size_t channel = 0);

  /// Extrapolates.
  [[nodiscard]] double operator()(double x, int derivative = 0) const;
  [[nodiscard]] std::vector<double> operator()(const std::vector<double>& x,
                                               int derivative = 0) const;

 private:
  std::vector<long double> x_;
  std::vector<long double> y_;
  std::vector<long double> moments_;
};

}  // namespace texwarp::test
