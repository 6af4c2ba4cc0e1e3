// Affine maps, matrices and chains.
#include <cmath>
#include <numbers>
#include <texwarp/texwarp.hpp>
#include <tuple>

#include "support/refusal.hpp"

namespace texwarp::test {
namespace {

using std::numbers::pi;

/// A few roundings of numbers near 10.
constexpr double rounding = 1e-13;

double distance(const Vector& a, const Vector& b) {
  return std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
}

TEST(Affine, TakesMatricesWithAndWithoutTheLastRow) {
  const Affine plane{{1, 2, 3}, {4, 5, 6}};
  EXPECT_EQ(plane.rank(), 2);
  EXPECT_EQ(plane({1, 10, 7}), (Vector{24, 60, 7}));
  EXPECT_EQ((Affine{{1, 2, 3}, {4, 5, 6}, {0, 0, 1}}).matrix(), plane.matrix());
  EXPECT_EQ(Affine(Matrix(std::vector<std::vector<float>>{{2, 1}}))({3}), (Vector{7}));
  EXPECT_EQ((Affine{{1, 0, 0, 1}, {0, 1, 0, 2}, {0, 0, 2, 3}})({1, 1, 1}), (Vector{2, 3, 5}));
}

TEST(Affine, SomeSuitAnyRank) {
  EXPECT_EQ(Affine().rank(), 0);
  EXPECT_EQ(Affine()({1, 2, 3}), (Vector{1, 2, 3}));
  EXPECT_EQ(Affine::translation({1, 2}).rank(), 0);
  EXPECT_EQ(Affine::scaling({2, 4}).inverse()({1, 1, 1}), (Vector{0.5, 0.25, 1}));
  EXPECT_EQ(Affine::scaling({2, 3, 4}, {1, 1, 1})({1, 1, 1}), (Vector{3, 4, 5}));
  EXPECT_EQ(Affine::translation({1, 2}).then(Affine::rotation(1)).rank(), 2);
}

TEST(Affine, ActsAboutACentre) {
  EXPECT_EQ(Affine::from_linear({{2, 0}, {0, 3}}, {1, 1}, {10, 10})({11, 12}), (Vector{13, 17}));
  EXPECT_LT(distance(Affine::rotation(pi / 2, {1, 1})({2, 1}), {1, 2}), rounding);
  EXPECT_LT(distance(Affine::rotation({0, 0, 5}, pi / 2, {})({1, 0, 4}), {0, 1, 4}), rounding);
  // A third of a turn about the diagonal takes x to y.
  EXPECT_LT(distance(Affine::rotation({1, 1, 1}, 2 * pi / 3, {1, 2, 3})({2, 2, 3}), {1, 3, 3}),
            rounding);
}

TEST(Affine, ComposesInOrderAndInverts) {
  EXPECT_EQ(Affine::translation({1}).then(Affine::scaling({2, 1, 1}))({3}), (Vector{8}));
  const Affine map{{0, 2, 1, 5}, {3, 0, -1, 2}, {1, 1, 4, -7}};
  EXPECT_LT(distance(map.inverse()(map({1, -2, 3})), {1, -2, 3}), rounding);
  // Small is not singular.
  const Affine tiny{{1e-9, 0, 0, 0}, {0, 1e-9, 0, 0}, {0, 0, 1e-9, 0}};
  EXPECT_LT(distance(tiny.inverse()({1e-9, 0, 2e-9}), {1, 0, 2}), rounding);
}

TEST(Affine, ScalingRowsAndColumnsNeitherMakesNorMendsASingularMatrix) {
  const Affine turn = Affine::rotation({1, 2, 3}, 1, {});
  // Its third row is the sum of the others, but for rounding.
  const Affine flat{{0.1, 0.7, 0.3, 0}, {0.2, 0.4, 0.6, 0}, {0.3, 1.1, 0.9, 0}};
  for (const double unit : {1e-60, 1e-9, 1e-4, 1.0, 1e9, 1e60}) {
    const Affine before = Affine::scaling({unit, 1, 1 / unit});
    const Affine after = Affine::scaling({1, unit, unit * unit});
    const Affine inverse = before.then(turn).then(after).inverse();
    const Vector point = after.then(inverse).then(before)(turn({1, -2, 3}));
    EXPECT_LT(distance(point, {1, -2, 3}), rounding) << unit;
    const Affine scaled = before.then(flat).then(after);
    EXPECT_TRUE(refuses([&] { return scaled.inverse(); }, invalid, {"singular"})) << unit;
  }
}

// The zero that the braces leave in z belongs to no axis of a plane.
TEST(Affine, AScalingOfThePlaneInvertsOnceItsRankIsKnown) {
  const Affine map = Affine::scaling({2, 4}).then(Affine{{1, 0, 1}, {0, 1, 0}});
  EXPECT_EQ(map.inverse()({3, 8}), (Vector{1, 2}));
}

TEST(Affine, RefusesNonsense) {
  EXPECT_TRUE(
      refuses([] { std::ignore = Affine{{1, 2, 0}, {2, 4, 0}}.inverse(); }, invalid, {"singular"}));
  EXPECT_TRUE(refuses([] { return Affine{{1, 0, 0, 0}, {0, 1, 0, 0}}; }, invalid, {"2", "4"}));
  EXPECT_TRUE(
      refuses([] { return Affine{{1, 0, 0}, {0, 1, 0}, {0.5, 0, 1}}; }, invalid, {"last row"}));
  EXPECT_TRUE(refuses([] { return Affine{{1, 0, std::nan("")}, {0, 1, 0}}; }, invalid, {"nan"}));
  EXPECT_TRUE(refuses([] { Affine::from_linear({{1, 0, 0}, {0, 1, 0}}); }, invalid, {"2", "3"}));
  EXPECT_TRUE(refuses([] { Affine::rotation({0, 0, 0}, 1, {}); }, invalid, {"axis"}));
  EXPECT_TRUE(
      refuses([] { std::ignore = Affine::rotation(1).then(Affine::rotation({0, 0, 1}, 1, {})); },
              invalid, {"2", "3"}));
}

TEST(Matrix, RefusesRaggedAndOversizedRows) {
  using Rows = std::vector<std::vector<double>>;
  EXPECT_TRUE(refuses([] { return Matrix{{1, 0, 0}, {0, 1}}; }, invalid, {"row"}));
  EXPECT_TRUE(refuses([] { return Matrix(Rows(5, {1, 2, 3, 4})); }, invalid, {"4"}));
  EXPECT_TRUE(refuses([] { return Matrix(Rows(2, {1, 2, 3, 4, 5})); }, invalid, {"4"}));
}

TEST(Transform, FlattensNestedChainsInOrder) {
  const Transform inner{Affine::translation({1}), Projective{{{1, 0}, {0, 1}}}};
  Transform chain{inner, Affine::translation({2})};
  chain.append(chain);
  ASSERT_EQ(detail::steps_of(chain).size(), 6);
  EXPECT_TRUE(std::holds_alternative<Projective>(detail::steps_of(chain)[4]));
  EXPECT_EQ(std::get<Affine>(detail::steps_of(chain)[5])({}), (Vector{2}));
  EXPECT_TRUE(detail::steps_of(Transform()).empty());
}

}  // namespace
}  // namespace texwarp::test
