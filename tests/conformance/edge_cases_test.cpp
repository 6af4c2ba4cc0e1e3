// Faults that users of other resamplers have hit. Each result is pinned as well as compared.
#include <algorithm>
#include <cmath>
#include <set>

#include "conformance/harness/fixtures.hpp"

namespace texwarp::test {
namespace {

using enum ElementType;

/// One channel under mirror, and an output of the same type.
Job plain(Cases& cases, const Size& size, ElementType type, const Kernel& kernel) {
  Job job = cases.draw(
      {.size = size, .type = type, .kernel = kernel, .boundary = Boundary::mirror, .channels = 1});
  job.options.fill = 0;
  job.output_type = type;
  return job;
}

/// The given lengths, with as many axes of 1 as the route needs.
Size sized(const Route& route, const std::array<Index, max_rank>& lengths, int rank) {
  return Size::of_rank(std::max(rank, route.ranks().front()), lengths);
}

std::set<Exact> distinct(const std::vector<Exact>& values) {
  return {values.begin(), values.end()};
}

TEST_P(EveryRoute, LinearResolvesAThousandthOfASample) {
  Job job = plain(cases, sized(route(), {2, 1, 1}, 1), float32, Kernel::linear());
  job.image.generate([](const Vector& index, Index) { return 4096 * index[0]; });
  cases.through(job, Affine::translation({0.001}), cube(job.rank(), 1));
  const std::vector<Exact> values = check(job);
  ASSERT_EQ(values.size(), 1);
  EXPECT_NEAR(static_cast<double>(values[0]), 4.096, 4096 * float_tolerance);
}

TEST_P(EveryRoute, OvershootSaturatesAndNeverWraps) {
  Job job = plain(cases, sized(route(), {16, 1, 1}, 1), uint16, Kernel::bspline(3));
  job.image.generate([](const Vector& index, Index) { return index[0] < 8 ? 0 : 65535; });
  cases.through(job, Affine::translation({0.5}), job.image.size());
  const std::vector<Exact> values = check(job);
  ASSERT_EQ(values.size(), 16);
  EXPECT_EQ(values[6], 0);
  EXPECT_EQ(values[8], 65535);
}

TEST_P(EveryRoute, AConstantStaysExactlyConstant) {
  for (const Kernel& kernel : some_of(route().kernels())) {
    if (kernel.normalisation() == Normalisation::none) {
      continue;
    }
    Job job = plain(cases, sized(route(), {12, 10, 4}, 2), int16, kernel);
    job.image.generate([](const Vector&, Index) { return 100; });
    job.image.view.geometry.spacing.fill(0.15 + 1e-9);
    const double step = cases.one_in(2) ? 0.3 : 0.11;
    cases.through(job, Affine::scaling({step, step, step}), sized(route(), {6, 5, 2}, 2));
    job.options.rounding = cases.one_in(2) ? Rounding::truncate : Rounding::nearest;
    EXPECT_EQ(distinct(check(job)), std::set<Exact>{100}) << describe(job);
  }
}

TEST_P(EveryRoute, TruncationReturnsAMaskExactly) {
  for (const ElementType type : some_of(route().types())) {
    Job job = plain(cases, cube(route().ranks().back(), 9), type, Kernel::bspline(3));
    job.image.generate([&](const Vector&, Index) { return cases.one_in(2) ? 127 : 1; });
    cases.through(job, Affine(), job.image.size());
    job.options.rounding = Rounding::truncate;
    job.output_type = uint8;
    EXPECT_EQ(check(job), job.image.elements()) << describe(job);
  }
}

TEST_P(EveryDevice, HalvesRoundToEvenAndTruncationGoesTowardZero) {
  for (const Kernel& kernel : {Kernel::nearest(), Kernel::linear()}) {
    Job job = plain(cases, 8, float32, kernel);
    const std::array samples{0.5, 1.5, 2.5, -0.5, -1.5, -2.75, 1e3, -1e3};
    job.image.generate([&](const Vector& p, Index) { return samples.at(std::lround(p[0])); });
    cases.through(job, Affine(), 8);
    job.output_type = int8;
    EXPECT_EQ(check(job), (std::vector<Exact>{0, 2, 2, 0, -2, -3, 127, -128}));
    job.options.rounding = Rounding::truncate;
    EXPECT_EQ(check(job), (std::vector<Exact>{0, 1, 2, 0, -1, -2, 127, -128}));
  }
}

TEST_P(EveryRoute, AClippedMaskStaysWithinZeroAndOneButTheFillIsExempt) {
  Job job = plain(cases, sized(route(), {12, 11, 4}, 2), float32, Kernel::bspline(3));
  job.image.generate([&](const Vector&, Index) { return cases.integer(0, 1); });
  cases.through(job, Affine::translation({1.4, 0.3}), job.image.size());
  job.options.clip = true;
  job.options.outside = Outside::fill;
  job.options.fill = -5;
  const std::set<Exact> values = distinct(check(job));
  ASSERT_GT(values.size(), 3);
  EXPECT_EQ(*values.begin(), -5);
  EXPECT_EQ(*std::next(values.begin()), 0);
  EXPECT_EQ(*values.rbegin(), 1);
}

TEST_P(EveryRoute, OneNaNSpoilsFourByFourOutputs) {
  Job job = plain(cases, sized(route(), {64, 64, 1}, 2), float32, Kernel::bspline(3));
  job.image.generate([](const Vector& p, Index) { return 1000 + p[0] + 2 * p[1]; });
  cases.through(job, Affine::translation({0.5, 0.5}), job.image.size());
  const std::vector<Exact> clean = check(job);
  job.image.set({30, 33, 0}, std::nan(""));
  job.tolerance = beside_gap_tolerance;
  const std::vector<Exact> values = check(job);
  ASSERT_TRUE(values.size() == 4096 && clean.size() == 4096);
  for (int i = 0; i < 4096; ++i) {
    const bool covers = i % 64 >= 28 && i % 64 <= 31 && i / 64 >= 31 && i / 64 <= 34;
    ASSERT_TRUE(covers ? std::isnan(values[i])
                       : std::abs(values[i] - clean[i]) <= 1189 * beside_gap_tolerance)
        << i << ": " << values[i];
  }
}

TEST_P(EveryRoute, AFillOfNaNSparesOutputsWhoseKernelLiesInside) {
  for (const Boundary boundary : some_of(std::array{Boundary::constant, Boundary::mirror})) {
    Job job = plain(cases, sized(route(), {12, 12, 1}, 2), float32, Kernel::bspline(3));
    job.options.boundary = {boundary, boundary, Boundary::mirror};
    job.options.outside = Outside::fill;
    job.options.fill = std::nan("");
    cases.through(job, Affine::translation({1.5, 1.5}), sized(route(), {9, 9, 1}, 2));
    const std::vector<Exact> values = check(job);
    EXPECT_EQ(std::ranges::count_if(values, [](Exact v) { return std::isfinite(v); }), 81);
  }
}

TEST_P(EveryRoute, TinyAndFlatImages) {
  for (const Size& size :
       some_of(std::array{Size{1, 8}, Size{8, 1}, Size{8, 8, 1}, Size{1, 1, 1}, Size{2, 2, 2}})) {
    check(draw({.size = size, .kernel = Kernel::bspline(3)}));
    check(draw({.size = size}));
  }
}

TEST_P(EveryRoute, NoPointsAndEmptyOutputsDoNothing) {
  Job job = draw();
  cases.at_points(job, {});
  EXPECT_EQ(run(job).values.damaged_guards(), 0);
  job.points.reset();
  job.grid = {Size::of_rank(job.rank(), {0, 3, 2})};
  EXPECT_EQ(run(job).values.damaged_guards(), 0);
}

TEST_P(EveryRoute, AViewGivesWhatItsContiguousCopyGives) {
  Job job = plain(cases, sized(route(), {10, 10, 3}, 2), float32, Kernel::bspline(3));
  job.output_layout = Layout::interleaved;
  const Array original = job.image;
  const auto through_layout = [&](Layout layout) {
    job.image = Array(original.size(), float32, 1, layout);
    reference::for_each_cell(original.size(),
                             [&](const Cell& cell) { job.image.set(cell, original.at(cell)); });
    return check(job);
  };
  const std::vector<Exact> dense = through_layout(Layout::interleaved);
  for (const Layout layout : some_of(all_layouts)) {
    EXPECT_TRUE(through_layout(layout) == dense) << describe(job);
  }
}

TEST_P(EveryDevice, LargeIdsComeBackBitForBit) {
  for (const auto& [type, id] : {std::pair{uint32, 614454277.0L}, std::pair{uint64, 0x1p63L + 1},
                                 std::pair{int64, -0x1p63L + 1}}) {
    for (const Kernel& kernel : {Kernel::nearest(), Kernel::label()}) {
      for (const Pattern pattern : some_of(route().patterns())) {
        Job job = plain(cases, {9, 8, 5}, type, kernel);
        job.image.generate([&, large = id](const Vector&, Index) {
          return large + static_cast<Exact>(cases.integer(0, 1));
        });
        cases.cover(job, pattern, {11, 9, 4}, 2);
        EXPECT_EQ(distinct(check(job)), (std::set<Exact>{id, id + 1})) << describe(job);
      }
    }
  }
}

TEST_P(EveryDevice, LabelInventsNoId) {
  for (const int rank : {1, 2, 3}) {
    Job job = plain(cases, cube(rank, 9), uint8, Kernel::label());
    job.image.generate([](const Vector& p, Index) {
      return p[0] < 3 ? 1 : p[0] + p[1] < 7 ? 9 : 3;
    });
    for (const double start : {0.0, -0.25}) {
      cases.through(job, Affine::scaling({0.5, 0.5, 0.5}, {start, start, start}), cube(rank, 18));
      EXPECT_EQ(distinct(check(job)), (std::set<Exact>{1, 3, 9}));
    }
  }
}

TEST_P(EveryDevice, TiesGoUpOrByNameToTheSmallestId) {
  Job job = plain(cases, 3, int16, Kernel::nearest());
  job.image.generate([](const Vector& p, Index) { return p[0] == 1 ? -7 : 4 + p[0]; });
  cases.at_points(job, {{0.5}, {1.5}, {0.5 - 1e-10}, {1.5 + 1e-10}, {0.5 - 1e-7}, {1.5 + 1e-7}});
  EXPECT_EQ(check(job), (std::vector<Exact>{-7, 6, -7, 6, 4, 6}));
  job.options.kernel = Kernel::label();
  EXPECT_EQ(check(job), (std::vector<Exact>{-7, 6, -7, 6, 4, 6}));
  job.options.kernel = Kernel::label().with_ties(LabelTies::smallest);
  EXPECT_EQ(check(job), (std::vector<Exact>{-7, -7, -7, -7, 4, 6}));
}

TEST_P(EveryDevice, AParaboloidInDoubleComesBackAtItsNodes) {
  constexpr double relative_tolerance = 1e-12;
  for (const Kernel& kernel : {Kernel::bspline(3), Kernel::bspline(5), Kernel::lanczos(4)}) {
    Job job = plain(cases, {20, 21}, float64, kernel);
    job.image.generate([](const Vector& p, Index) { return p[0] * p[0] + p[1] * p[1]; });
    cases.through(job, Affine(), job.image.size());
    const std::vector<Exact> values = check(job);
    const std::vector<Exact> samples = job.image.elements();
    ASSERT_EQ(values.size(), samples.size());
    for (std::size_t i = 0; i < values.size(); ++i) {
      ASSERT_LE(std::abs(values[i] - samples[i]), relative_tolerance * std::max(samples[i], 1.0L));
    }
  }
}

}  // namespace
}  // namespace texwarp::test
