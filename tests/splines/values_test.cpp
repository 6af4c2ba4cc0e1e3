// What a CubicSpline gives, on every route.
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

#include "splines/oracle.hpp"
#include "splines/stage.hpp"

namespace texwarp::test {
namespace {

using testing::HasSubstr;

class Spline : public OnEachRoute {
 protected:
  const List x = uneven_knots(40, 1);
  const List y = random_list(40, -1, 1, 2);
  const SplineOracle oracle{x, y, {}};
  const CubicSpline spline{view(x), view(y), host_or_route()};

  /// The third derivative tells intervals apart, so it must be that of the exported one exactly.
  template <class T>
  static void expect_right_intervals(const List& knots) {
    const List values = random_list(std::ssize(knots), -1, 1, 3);
    const CubicSpline made(view(knots), view(values), on_route({.type = element_type_of<T>()}));
    const List stored = made.knots();
    const List powers = made.coefficients();
    List queries;
    List expected;
    const std::size_t step = 1 + stored.size() / 50'000;
    for (std::size_t i = 0; i + 1 < stored.size(); i += step) {
      const auto from = static_cast<T>(stored[i]);
      const auto to = static_cast<T>(stored[i + 1]);
      queries.insert(queries.end(), {from, from + (to - from) / 3, std::nextafter(to, from)});
      expected.insert(expected.end(), 3, 6 * static_cast<T>(powers[i]));
    }
    EXPECT_TRUE(agree(sample<T>(made, queries, {.derivative = 3}), expected, 0));
    const List inner(stored.begin(), stored.end() - 1);
    EXPECT_TRUE(agree(sample<T>(made, inner), List(values.begin(), values.end() - 1), 0));
  }

 private:
  /// Members are made before `SetUp` can skip the test.
  static SplineOptions host_or_route() {
    return why_no_gpu().empty() ? on_route() : SplineOptions{};
  }
};
TEXWARP_ON_EACH_ROUTE(Spline);

TEST_P(Spline, MatchesTheReferenceWithEveryPairOfEnds) {
  const std::vector kinds{SplineEnd::natural(), SplineEnd::clamped(0.7),
                          SplineEnd::second_derivative(-1.5), SplineEnd::not_a_knot()};
  std::vector<SplineEnds> pairs{SplineEnd::periodic()};
  for (const SplineEnd& first : kinds) {
    for (const SplineEnd& last : kinds) {
      pairs.emplace_back(first, last);
    }
  }
  for (const int count : {2, 3, 4, 5, 60}) {
    for (std::size_t p = 0; p < pairs.size(); ++p) {
      const List knots = uneven_knots(count, count);
      List values = random_list(count, -1, 1, p);
      values.back() = p == 0 ? values.front() : values.back();
      const SplineOracle expected(knots, values, pairs[p]);
      const auto make = [&](ElementType type) {
        return CubicSpline(
            view(knots), view(values),
            on_route({.ends = pairs[p], .outside = SplineOutside::extrapolate, .type = type}));
      };
      const CubicSpline wide = make(ElementType::float64);
      const CubicSpline narrow = make(ElementType::float32);
      const List queries = queries_within(knots, 200);
      for (int order = 0; order <= 4; ++order) {
        SCOPED_TRACE(testing::Message() << count << " knots, ends " << p << ", order " << order);
        ASSERT_TRUE(agree(sample(wide, queries, {order}), expected(queries, order)));
        ASSERT_TRUE(agree(sample<float>(narrow, queries, {order}), expected(queries, order),
                          float_tolerance));
      }
    }
  }
}

TEST_P(Spline, CoversEveryNumberOfQueriesOnTheRouteThatWasAskedFor) {
  const List all = random_list(1'300'001, x.front(), x.back(), 4);
  const List expected = oracle(all);
  for (const int count : {1, 31, 1025, 135'169, 600'000, 1'300'001}) {
    EXPECT_TRUE(agree(sample(spline, {all.begin(), all.begin() + count}),
                      {expected.begin(), expected.begin() + count}));
  }
  const char* words[] = {"cpu", "shared memory", "shared memory", "global memory"};
  EXPECT_THAT(path(), HasSubstr(words[static_cast<int>(GetParam())]));
}

TEST_P(Spline, FollowsEachOutsideRule) {
  const double period = x.back() - x.front();
  const List queries{x.front() - 0.5, x.back() + 0.25, x.back(), nan, infinity, -infinity};
  const auto with = [&](SplineOutside outside, int order) {
    const CubicSpline made(view(x), view(y), on_route({.outside = outside, .fill = 9}));
    return sample(made, queries, {order});
  };
  for (const int order : {0, 1, 2}) {
    const auto f = [&](double at) { return oracle(at, order); };
    const double fill = order == 0 ? 9 : 0;
    const double end = f(x.back());
    EXPECT_TRUE(agree(with(SplineOutside::extrapolate, order),
                      {f(queries[0]), f(queries[1]), end, fill, fill, fill}));
    EXPECT_TRUE(agree(with(SplineOutside::fill, order), {fill, fill, end, fill, fill, fill}));
    EXPECT_TRUE(agree(with(SplineOutside::clamp, order),
                      {order == 0 ? y[0] : 0, order == 0 ? end : 0, end, fill, fill, fill}));
    EXPECT_TRUE(agree(with(SplineOutside::periodic, order),
                      {f(queries[0] + period), f(queries[1] - period), f(x[0]), fill, fill, fill}));
    EXPECT_TRUE(agree(sample(spline, queries, {order, SplineOutside::fill}),
                      {nan, nan, end, nan, nan, nan}));
  }
}

TEST_P(Spline, WithPeriodicEndsRepeatsByDefault) {
  List closed = y;
  closed.back() = closed.front();
  const CubicSpline made(view(x), view(closed), on_route({.ends = SplineEnd::periodic()}));
  const SplineOracle expected(x, closed, SplineEnd::periodic());
  const double period = x.back() - x.front();
  EXPECT_TRUE(agree(sample(made, {1 + 1000 * period, 1 - 7 * period}), expected({1, 1})));
  for (const double value : sample(made, {1.7e308, -1.7e308})) {
    EXPECT_LT(std::abs(value), 10);
  }
}

TEST_P(Spline, FindsTheIntervalAmongKnotsOverTwelveDecades) {
  List knots(1500);
  for (std::size_t i = 0; i < knots.size(); ++i) {
    knots[i] = std::pow(10.0, -6 + 12.0 * static_cast<double>(i) / 1499);
  }
  expect_right_intervals<double>(knots);
  expect_right_intervals<float>(knots);
}

TEST_P(Spline, FindsTheIntervalWhereKnotsLieOnTheEdgesOfCells) {
  List knots(1001);
  for (std::size_t i = 0; i < knots.size(); ++i) {
    knots[i] = 0.1 * static_cast<double>(i) - 30;
  }
  expect_right_intervals<double>(knots);
  expect_right_intervals<float>(knots);
}

TEST_P(Spline, FindsTheIntervalAmongAMillionKnots) {
  expect_right_intervals<double>(uneven_knots(1'000'000, 5));
  EXPECT_THAT(path(), HasSubstr(GetParam() == SplineRoute::cpu ? "cpu" : "global memory"));
}

TEST_P(Spline, FitsEachChannelWithItsOwnEnds) {
  const List table = random_list(3 * std::ssize(x), -1, 1, 6);
  const SplineEnds ends{SplineEnd::clamped({1, -2, 0.5}), SplineEnd::second_derivative(3)};
  const CubicSpline made(view(x), view(table, 3), on_route({.ends = ends}));
  const List queries = queries_within(x, 100'000);
  const Index rows = std::ssize(queries);
  const List interleaved = sample(made, queries, {}, 3);
  List planar(3 * rows);
  with_memory<double, double>(queries, planar, [&](const double* q, double* v) {
    made.sample({q, {rows}}, ImageView(v, {rows}, 3).planar());
  });
  for (int c = 0; c < 3; ++c) {
    const List expected = SplineOracle(x, column_of(table, c, 3), ends, c)(queries);
    EXPECT_TRUE(agree(column_of(interleaved, c, 3), expected));
    EXPECT_TRUE(agree({planar.begin() + c * rows, planar.begin() + (c + 1) * rows}, expected));
  }
}

TEST_P(Spline, SortsKnotsWithTheirValues) {
  List knots;
  List values;
  for (std::size_t i = 0; i < x.size(); ++i) {
    knots.push_back(x[(7 * i + 3) % x.size()]);
    values.push_back(y[(7 * i + 3) % x.size()]);
  }
  const CubicSpline made(knots, values, on_route());
  EXPECT_EQ(made.knots(), x);
  EXPECT_TRUE(agree(sample(made, queries_within(x, 50)), oracle(queries_within(x, 50))));
}

TEST_P(Spline, TakesQueriesOfAnyShapeAndStride) {
  const List queries = random_list(6 * 5 * 4, x.front(), x.back(), 7);
  for (const Size& size : {Size{6, 5, 4}, Size{4, 3, 2}, Size{1, 5, 4}, Size{6, 2, 3}}) {
    // A corner of the block of queries, written backward into a dense array.
    List values(size.count());
    with_memory<double, double>(queries, values, [&](const double* q, double* v) {
      spline.sample(
          ImageView(q, size).with_strides({1, 6, 30}),
          ImageView(v + size.count() - 1, size).with_strides({-1, -size[0], -size[0] * size[1]}));
    });
    List expected;
    for (Index i = size.count() - 1; i >= 0; --i) {
      const Index row = i / size[0];
      expected.push_back(oracle(queries[i % size[0] + 6 * (row % size[1]) + 30 * (row / size[1])]));
    }
    EXPECT_TRUE(agree(values, expected));
  }
}

TEST_P(Spline, ConvertsOtherTypesAndWorksInPlace) {
  std::vector<float> values(3);
  with_memory<short, float>({-2, 0, 7}, values,
                            [&](const short* q, float* v) { spline.sample({q, {3}}, {v, {3}}); });
  EXPECT_TRUE(agree({values.begin(), values.end()}, oracle({-2, 0, 7}), float_tolerance));

  const List queries = queries_within(x, 700'000);
  List both = queries;
  with_memory<double, double>({0}, both, [&](const double* /*unused*/, double* v) {
    spline.sample({v, {both.size()}}, {v, {both.size()}});
  });
  EXPECT_TRUE(agree(both, oracle(queries)));
}

TEST_P(Spline, RoundsIntegerOutputs) {
  const List knots{0, 1};
  const List heights{0, 10};
  const CubicSpline line(knots, heights, on_route());
  std::vector<short> values(3);
  with_memory<double, short>({0.29, -0.29, 1e6}, values,
                             [&](const double* q, short* v) { line.sample({q, {3}}, {v, {3}}); });
  EXPECT_EQ(values, (std::vector<short>{3, -3, 32767}));
}

TEST(SplineExport, IsInTheLayoutOfPPoly) {
  // x^3 - 2 x and 5 - x^2, which not-a-knot ends reproduce.
  const List x{0, 1, 3, 4};
  const List y{0, 5, -1, 4, 21, -4, 56, -11};
  const CubicSpline spline(view(x), view(y, 2), {.ends = SplineEnd::not_a_knot()});
  EXPECT_TRUE(agree(spline.coefficients(), {1,  0, 1, 0,  1,  0,  0, -1, 3,  -1, 9,  -1,
                                            -2, 0, 1, -2, 25, -6, 0, 5,  -1, 4,  21, -4}));
}

}  // namespace
}  // namespace texwarp::test
