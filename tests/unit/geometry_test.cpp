// Sizes, geometries, and the views and points that borrow memory.
#include <cmath>
#include <texwarp/texwarp.hpp>
#include <tuple>
#include <utility>

#include "support/refusal.hpp"

namespace texwarp::test {
namespace {

using Strides = std::array<Index, max_rank>;

TEST(Size, HasOnesPastItsRank) {
  const Size size{5, 7};
  EXPECT_EQ(size.rank(), 2);
  EXPECT_EQ(size[2], 1);
  EXPECT_EQ(size.count(), 35);
  EXPECT_EQ(Size::of_rank(2, {5, 7, 9}), size);
  EXPECT_NE((Size{5, 7, 1}), size);
  EXPECT_EQ((Size{1300, 1300, 1300}).count(), 2'197'000'000);
  EXPECT_EQ((Size{5, 0}).count(), 0);
}

TEST(Size, RefusesNonsense) {
  const Index huge = 1'099'511'627'776;
  EXPECT_TRUE(refuses([] { std::ignore = Size(3, -2).count(); }, invalid, {"-2"}));
  EXPECT_TRUE(refuses([&] { std::ignore = Size(huge, huge).count(); }, invalid, {"1099511627776"}));
  EXPECT_TRUE(refuses([] { Size::of_rank(4, {1, 1, 1}); }, invalid, {"rank", "4"}));
  EXPECT_TRUE(refuses([] { Size::of_rank(0, {1, 1, 1}); }, invalid, {"rank", "0"}));
}

TEST(Geometry, PlacesIndicesAsItkDoes) {
  const Geometry sheared{
      {4, 5, 6}, {2, 4, 0.5}, {10, 20, 30}, {{{0, -1, 0}, {1, 0, 0.5}, {0, 0, 1}}}};
  EXPECT_EQ(sheared.point_at({1, 2, 4}), (Vector{2, 23, 32}));
  EXPECT_EQ(sheared.index_at({2, 23, 32}), (Vector{1, 2, 4}));
  EXPECT_EQ((Geometry{{4, 5, 6}}.point_at({1.5, -2, 9})), (Vector{1.5, -2, 9}));
}

TEST(Geometry, IgnoresEntriesPastItsRank) {
  Geometry flat{{4, 5}, {2, 4}, {1, 1}};
  flat.direction[0][2] = 7;
  flat.direction[2] = {};
  const Vector index = flat.index_at({5, 13, 99});
  EXPECT_EQ(index[0], 2);
  EXPECT_EQ(index[1], 3);
  EXPECT_EQ(flat.point_at({2, 3, 99})[0], 5);
}

TEST(Geometry, AnExtentMayRunBackwardOrHoldOneSample) {
  const Geometry grid = Geometry::from_extent({5, 3, 1}, {-1, 8, 2}, {1, 0, 2});
  EXPECT_EQ(grid.point_at({0, 0, 0}), (Vector{-1, 8, 2}));
  EXPECT_EQ(grid.point_at({4, 2, 0}), (Vector{1, 0, 2}));
  EXPECT_EQ(grid.index_at({0, 4, 2}), (Vector{2, 1, 0}));
}

TEST(Geometry, RefusesGridsThatHaveNoInverse) {
  EXPECT_TRUE(refuses([] { Geometry::from_extent(5, {3}, {3}); }, invalid, {"extent", "3"}));
  EXPECT_TRUE(refuses([] { Geometry::from_extent(5, {0}, {HUGE_VAL}); }, invalid, {"inf"}));
  EXPECT_TRUE(
      refuses([] { std::ignore = Geometry{{4, 5}, {1, 0}}.index_at({}); }, invalid, {"spacing"}));
  const Geometry folded{{4, 5}, {1, 1}, {}, {{{1, 2, 0}, {2, 4, 0}}}};
  EXPECT_TRUE(
      refuses([&] { std::ignore = folded.index_at({}); }, invalid, {"direction", "singular"}));
}

TEST(ImageView, DescribesInterleavedAndPlanarMemory) {
  std::vector<float> elements(120);
  const ImageView view(elements, {5, 4, 2}, 3);
  EXPECT_EQ(view.strides, (Strides{3, 15, 60}));
  EXPECT_EQ(view.channel_stride, 1);
  EXPECT_EQ(view.planar().strides, (Strides{1, 5, 20}));
  EXPECT_EQ(view.planar().channel_stride, 40);
  EXPECT_TRUE(view.writable);
  EXPECT_FALSE(ImageView(std::as_const(elements), 120).writable);
  EXPECT_EQ(ImageView(elements).size(), Size{120});
}

TEST(ImageView, ChecksItsSize) {
  std::vector<float> elements(120);
  EXPECT_TRUE(refuses([&] { return ImageView(elements, {11, 11}); }, invalid, {"120", "11"}));
  EXPECT_TRUE(
      refuses([&] { std::ignore = ImageView(elements, {12, 10}).with_geometry({{10, 12}}); },
              invalid, {"geometry", "10", "12"}));
}

TEST(Points, DescribeInterleavedAndPlanarMemory) {
  const std::vector<std::array<double, 2>> pairs(7);
  const Points interleaved(pairs);
  EXPECT_EQ(interleaved.axes[1], &pairs[0][1]);
  EXPECT_EQ(std::tuple(interleaved.rank, interleaved.count, interleaved.stride),
            std::tuple(2, 7, 2));
  EXPECT_EQ(interleaved.type, ElementType::float64);

  const std::array<float, 4> x{};
  const std::array<float, 4> y{};
  const Points planar = Points::planar(4, x.data(), y.data());
  EXPECT_EQ(planar.axes[1], y.data());
  EXPECT_EQ(std::tuple(planar.rank, planar.count, planar.stride), std::tuple(2, 4, 1));
}

}  // namespace
}  // namespace texwarp::test
