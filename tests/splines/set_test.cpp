// What a SplineSet gives, on every route.
#include <algorithm>

#include "splines/oracle.hpp"
#include "splines/stage.hpp"

namespace texwarp::test {
namespace {

class Set : public OnEachRoute {
 protected:
  /// Of 2 to 24 knots, every second one with ends of its own.
  void make_members(int count) {
    for (int i = 0; i < count; ++i) {
      knots_.push_back(uneven_knots(2 + 7 * i % 23, i));
      values_.push_back(random_list(std::ssize(knots_.back()), -1, 1, 1000 + i));
      members.push_back({knots_.back(), values_.back()});
      if (i % 2 == 1) {
        members.back().ends = SplineEnd::clamped(i % 5);
      }
      oracles.emplace_back(knots_.back(), values_.back(),
                           members.back().ends.value_or(SplineEnds{}));
    }
  }

  std::vector<SplineSet::Member> members;
  std::vector<SplineOracle> oracles;

 private:
  std::vector<List> knots_;
  std::vector<List> values_;
};
TEXWARP_ON_EACH_ROUTE(Set);

TEST_P(Set, WritesEachSplineToItsTargetAndLeavesOtherColumns) {
  make_members(4);
  const std::vector<Index> targets{5, 0, 3, 1};
  const SplineSet set(members, targets, on_route());
  ASSERT_EQ(set.columns(), 6);
  const List queries = random_list(200'000, -3.5, 4, 1);
  for (const int order : {0, 2}) {
    const List table = sample(set, queries, {order}, 7);
    for (int i = 0; i < 4; ++i) {
      EXPECT_TRUE(agree(column_of(table, targets[i], 7), oracles[i](queries, order)));
    }
    for (const int column : {2, 4, 6}) {
      EXPECT_TRUE(agree(column_of(table, column, 7), List(queries.size(), untouched), 0));
    }
  }
}

TEST_P(Set, GivesEachSplineItsOwnQueriesOnRequest) {
  make_members(3);
  const SplineSet set(members, {2, 0, 1}, on_route({.type = ElementType::float32}));
  const List queries = random_list(3 * 5000, -3.2, -1, 2);
  const List table = sample<float>(set, queries, {}, 3, 3);
  for (int i = 0; i < 3; ++i) {
    EXPECT_TRUE(agree(column_of(table, (i + 2) % 3, 3), oracles[i](column_of(queries, i, 3)),
                      float_tolerance));
  }
}

TEST_P(Set, MayHaveMoreOutputsInARowThanAGpuHasThreads) {
  constexpr int count = 5000;
  constexpr int rows = 70;
  make_members(count);
  const SplineSet set(members, {}, on_route());
  const List queries = random_list(rows, -3.2, -1, 3);
  const List interleaved = sample(set, queries, {}, count);
  List planar(rows * count);
  with_memory<double, double>(queries, planar, [&](const double* q, double* v) {
    set.sample({q, {rows}}, ImageView(v, {rows}, count).planar());
  });
  for (int i = 0; i < count; ++i) {
    const List expected = oracles[i](queries);
    ASSERT_TRUE(agree(column_of(interleaved, i, count), expected)) << i;
    ASSERT_TRUE(agree({planar.begin() + i * rows, planar.begin() + (i + 1) * rows}, expected)) << i;
  }
}

TEST_P(Set, ExportsWhatEachSplineWouldAlone) {
  make_members(3);
  const SplineSet set(members, {}, on_route());
  const CubicSpline alone(members[1].knots, members[1].values, {.ends = *members[1].ends});
  EXPECT_EQ(set.knots(1), alone.knots());
  EXPECT_EQ(set.coefficients(1), alone.coefficients());
}

}  // namespace
}  // namespace texwarp::test
