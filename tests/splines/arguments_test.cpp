// What splines refuse, and the words that they use.
#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "splines/stage.hpp"
#include "support/refusal.hpp"

namespace texwarp::test {
namespace {

auto fitting(const List& x, const List& y, const SplineOptions& options = {}) {
  return [=] { CubicSpline(view(x), view(y), options); };
}

TEST(SplineArguments, BadKnotsAndValuesAreNamedByTheCallersIndex) {
  EXPECT_TRUE(refuses(fitting({5, 2, 9, 2}, {0, 0, 0, 0}), invalid, {"knot 3 repeats knot 1"}));
  EXPECT_TRUE(refuses(fitting({-0.0, 0.0}, {0, 0}), invalid, {"knot 1 repeats knot 0"}));
  EXPECT_TRUE(refuses(fitting({3, 1, nan}, {0, 0, 0}), invalid, {"knot 2", "nan"}));
  EXPECT_TRUE(refuses(fitting({3, infinity, 1}, {0, 0, 0}), invalid, {"knot 1", "inf"}));
  EXPECT_TRUE(refuses(fitting({3, 2, 1}, {nan, 0, 0}), invalid, {"value 0", "nan"}));
  EXPECT_TRUE(refuses(fitting({1}, {1}), invalid, {"at least 2", "knot 1"}));
  EXPECT_TRUE(refuses(fitting({}, {}), invalid, {"at least 2", "knot 0"}));
  EXPECT_TRUE(refuses(fitting({1, 2, 3}, {1, 2}), invalid, {"3 knots", "size 2"}));
  EXPECT_TRUE(refuses(fitting({1e308, -1e308}, {1, 2}), invalid, {"knot 1 to knot 0"}));
}

TEST(SplineArguments, AFitReportsItsEndOnceAndCanBeCancelled) {
  const List x = uneven_knots(50'000, 1);
  List shares;
  const auto record = [&](double done) {
    shares.push_back(done);
    return true;
  };
  fitting(x, x, {.progress = record})();
  EXPECT_EQ(std::ranges::count(shares, 1), 1);
  EXPECT_EQ(shares.back(), 1);

  // Reports are 20 ms apart, and the fit of this many knots writes 600 MB.
  List many(4'000'000);
  std::iota(many.begin(), many.end(), 0);
  EXPECT_TRUE(refuses(fitting(many, many, {.progress = [](double) { return false; }}),
                      ErrorCode::cancelled, {"cancelled"}));
}

TEST(SplineArguments, WhatFloatCannotHoldIsRefused) {
  const SplineOptions single{.type = ElementType::float32};
  EXPECT_TRUE(refuses(fitting({0, 1, 1 + 1e-9}, {0, 1, 2}, single), invalid,
                      {"knot 2 repeats knot 1", "float32"}));
  EXPECT_TRUE(refuses(fitting({0, 1}, {0, 1e300}, single), invalid, {"value 1", "float32"}));
  for (const double unit : {1e-15, 1e18}) {
    EXPECT_TRUE(refuses(fitting({0, unit, 2 * unit}, {0, 1, 0}, single), invalid, {"use float64"}));
    EXPECT_NO_THROW(fitting({0, unit, 2 * unit}, {0, 1, 0})());
  }
  EXPECT_TRUE(refuses(fitting({0, 1}, {0, 1}, {.type = ElementType::int16}), invalid, {"int16"}));
}

TEST(SplineArguments, WhatDoubleCannotHoldIsRefused) {
  EXPECT_TRUE(refuses(fitting({0, 1e110, 2e110}, {0, 1, 0}), invalid, {"change the units"}));
  EXPECT_TRUE(refuses(fitting({0, 1e300}, {0, 1}, {.ends = SplineEnd::clamped(1e10)}), invalid,
                      {"change the units"}));
  EXPECT_NO_THROW(fitting({0, 1e3, 2e3}, {1e-300, 1e-310, 0})());
}

TEST(SplineArguments, CoefficientsThatUnderflowUnseenAreTaken) {
  // The ringing of a spike dies away to nothing.
  const List x = uneven_knots(2000, 1);
  List y(x.size());
  y[1000] = 1;
  EXPECT_NO_THROW(fitting(x, y, {.type = ElementType::float32})());
  y[1000] = 0;
  EXPECT_NO_THROW(fitting(x, y, {.ends = SplineEnd::clamped(1), .type = ElementType::float32})());
}

TEST(SplineArguments, TheTypeIsFloatOnlyIfAllDataIs) {
  const std::vector<float> single{0, 1};
  EXPECT_EQ(CubicSpline(view(single), view(single)).type(), ElementType::float32);
  EXPECT_EQ(CubicSpline(view(std::vector{0, 1}), view(single)).type(), ElementType::float64);
}

TEST(SplineArguments, EndsMustFitTheData) {
  const SplineOptions periodic{.ends = SplineEnd::periodic()};
  EXPECT_TRUE(refuses(fitting({1, 2, 0}, {3, 4, 3}, periodic), invalid, {"value 2", "value 1"}));
  EXPECT_NO_THROW(fitting({0, 1, 2}, {0, 1e3, 1e3 * std::sin(2 * std::numbers::pi)}, periodic)());
  EXPECT_TRUE(refuses(fitting({0, 1}, {0, 0}, {.ends = {SplineEnd::periodic(), {}}}), invalid,
                      {"periodic"}));
  EXPECT_TRUE(refuses(fitting({0, 1}, {0, 0}, {.ends = SplineEnd::clamped({1, 2})}), invalid,
                      {"2 derivatives", "1 channel"}));
  EXPECT_TRUE(refuses(fitting({0, 1}, {0, 0}, {.ends = {{}, SplineEnd::clamped(nan)}}), invalid,
                      {"last end", "nan"}));
}

TEST(SplineArguments, ACallChecksItsArrays) {
  List x{0, 1, 2, 3};
  List four(4);
  const CubicSpline spline(x, x, {.device = Device::cpu()});
  const auto sampling = [&](const ImageView& queries, const ImageView& values, int order = 0) {
    return [=] { spline.sample(queries, values, {order}); };
  };
  EXPECT_TRUE(refuses(sampling(x, {four.data(), {3}}), invalid, {"size 3", "size 4"}));
  EXPECT_TRUE(refuses(sampling({x.data(), {2}}, {four, {2}, 2}), invalid, {"2 channel", "have 1"}));
  EXPECT_TRUE(refuses(sampling({x, {2}, 2}, {four.data(), {2}}), invalid, {"queries have 2"}));
  EXPECT_TRUE(refuses(sampling({x.data(), {3}}, {x.data() + 1, {3}}), invalid, {"overlap"}));
  EXPECT_TRUE(refuses(sampling(x, view(four)), invalid, {"read-only"}));
  EXPECT_TRUE(refuses(sampling(x, four, -1), invalid, {"derivative is -1"}));
  EXPECT_NO_THROW(sampling({x.data(), {0}}, {four.data(), {0}})());
  EXPECT_TRUE(refuses([&] { (void)spline.sampler<float>(); }, invalid, {"float32", "float64"}));
  EXPECT_TRUE(refuses([&] { (void)spline.sampler<double>(); }, ErrorCode::unsupported, {"cpu"}));
  EXPECT_TRUE(refuses(fitting(x, x, {.device = Device::cuda(99)}), ErrorCode::no_device, {"cuda"}));
}

TEST(SplineArguments, ASetNamesTheSplineOrTheTarget) {
  List x{0, 1, 2, 3};
  List repeated{0, 1, 1, 3};
  const std::vector<SplineSet::Member> two{{x, x}, {x, x}};
  EXPECT_TRUE(refuses([&] { SplineSet({{x, x}, {repeated, x}}); }, invalid, {"spline 1: knot 2"}));
  EXPECT_TRUE(refuses([] { SplineSet({}, {}); }, invalid, {"at least one"}));
  EXPECT_TRUE(refuses([&] { SplineSet(two, {0}); }, invalid, {"1 targets", "2 spline"}));
  EXPECT_TRUE(refuses([&] { SplineSet(two, {0, -1}); }, invalid, {"target 1 is -1"}));
  EXPECT_TRUE(refuses([&] { SplineSet(two, {4, 4}); }, invalid, {"target 1 repeats target 0"}));

  const SplineSet crossed(two, {1, 0});
  EXPECT_TRUE(refuses([&] { crossed.sample(x, repeated); }, invalid, {"at least 2"}));
  EXPECT_TRUE(refuses([&] { crossed.sample({x, {2}, 2}, {x, {2}, 2}); }, invalid, {"overlap"}));
  EXPECT_TRUE(refuses([&] { (void)crossed.knots(2); }, invalid, {"spline is 2"}));
}

}  // namespace
}  // namespace texwarp::test
