// 1-D splines on the GPU, on device memory: 1e8 outputs a row.
#include <algorithm>
#include <cmath>

#include "on_device.hpp"
#include "splines/oracle.hpp"
#include "support/overrides.hpp"

namespace texwarp::bench {
namespace {

constexpr Index outputs = 100'000'000;

/// Steps from 0.01 to 1.01, scaled so that the knots span [0, 1].
template <class T>
std::vector<T> uneven_knots(Index count, unsigned seed) {
  const std::vector<float>& noise = white_noise(count, seed);
  std::vector<double> sums(count);
  for (Index i = 1; i < count; ++i) {
    sums[i] = sums[i - 1] + noise[i] + 0.01;
  }
  std::vector<T> knots(count);
  std::ranges::transform(sums, knots.begin(), [&](double sum) { return sum / sums.back(); });
  return knots;
}

/// From the knots near `at`: 40 further on, the cut changes a value by less than 1e-20.
template <class T>
double reference_at(const std::vector<T>& x, const std::vector<T>& y, T at) {
  const Index middle = std::ranges::upper_bound(x, at) - x.begin();
  const Index begin = std::max<Index>(middle - 40, 0);
  const Index end = std::min<Index>(middle + 40, std::ssize(x));
  return test::SplineOracle({x.begin() + begin, x.begin() + end},
                            {y.begin() + begin, y.begin() + end}, {})(at);
}

/// A `CubicSpline`, or for more `splines` than one a `SplineSet`.
template <class T>
void at_queries(benchmark::State& state, Index knots, int splines, const SplineOptions& options) {
  std::vector<std::vector<T>> x;
  std::vector<std::vector<T>> y;
  std::vector<SplineSet::Member> members;
  for (int s = 0; s < splines; ++s) {
    const std::vector<float>& noise = white_noise(knots, 100 + s);
    x.push_back(uneven_knots<T>(knots, 10 + s));
    y.emplace_back(noise.begin(), noise.end());
    members.push_back({x.back(), y.back()});
  }
  const Index rows = outputs / splines;
  const std::vector<float>& noise = white_noise(outputs, 4);
  const OnDevice<T> queries(std::vector<T>(noise.begin(), noise.begin() + rows));
  const OnDevice<T> values(outputs);
  const auto time = [&](const auto& f) {
    time_on_device(state,
                   [&] { f.sample({queries.data(), {rows}}, {values.data(), {rows}, splines}); });
  };
  if (splines == 1) {
    time(CubicSpline(x[0], y[0], options));
  } else {
    time(SplineSet(members, {}, options));
  }
  double largest = 0;
  check_probes(state, outputs, Precision::exact, [&](Index i) {
    const T at = noise[i / splines];
    const double error = values[i] - reference_at(x[i % splines], y[i % splines], at);
    largest = std::max(largest, std::abs(error));
    return error;
  });
  if (sizeof(T) == sizeof(double) && largest > 1e-12) {
    state.SkipWithError("the result is off by more than 1e-12");
  }
}

template <class T>
void row(const std::string& name, Index knots, int splines, const SplineOptions& options = {}) {
  add_gpu_row(name,
              [=](benchmark::State& state) { at_queries<T>(state, knots, splines, options); });
}

[[maybe_unused]] const bool registered = [] {
  row<double>("G11", 1000, 1);
  row<double>("paths/spline/global", 1000, 1, {.paths = test::table_in("global")});
  row<float>("paths/spline/float32", 1000, 1);
  row<double>("paths/spline/million_knots", 1'000'000, 1);
  row<double>("paths/spline/set_of_20", 100, 20);
  return true;
}();

}  // namespace
}  // namespace texwarp::bench
