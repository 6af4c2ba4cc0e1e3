// Projective maps, displacement fields, B-spline deformations, coordinate maps and their chains.
#include <algorithm>
#include <cmath>

#include "conformance/harness/fixtures.hpp"
#include "conformance/harness/steps.hpp"
#include "reference/positions.hpp"

namespace texwarp::test {
namespace {

TEST_P(Warps, EachKindOfTransform) {
  for (const Step step : some_of(std::vector(all_steps.begin() + 1, all_steps.end()), 4)) {
    for (const int rank : some_of(route().ranks())) {
      for (int i = 0; i < repeats(3); ++i) {
        Job job = draw({.rank = rank, .pattern = Pattern::aligned});
        job.options.outside = cases.any_of(all_outside_rules);
        append(cases, job, step);
        check(job);
      }
    }
  }
}

TEST_P(Warps, Chains) {
  for (int i = 0; i < repeats(16); ++i) {
    Job job = draw({.pattern = Pattern::oblique});
    job.options.outside = cases.any_of(all_outside_rules);
    for (Index steps = cases.integer(2, 5); steps > 0; --steps) {
      append(cases, job, cases.any_of(all_steps));
    }
    if (cases.one_in(2)) {
      cases.place_in_space(job, Pattern::oblique);
    }
    check(job);
  }
}

TEST_P(Warps, ASliceThroughAField) {
  Job job = draw({.rank = 3});
  cases.cover(job, Pattern::oblique, {23, 17}, 1);
  append(cases, job, Step::displacement);
  check(job);
}

// A remap: the map lies on the output's grid, so that an entry spoils only its own output.
TEST_P(Warps, AMapOnTheOutputGridWithWildEntries) {
  const std::array wild{std::nan(""), HUGE_VAL, -HUGE_VAL, 1e30, -1e6};
  for (const Outside outside : some_of(all_outside_rules)) {
    for (const int rank : some_of(route().ranks())) {
      Job job = draw({.rank = rank, .pattern = Pattern::aligned});
      const Array map(job.grid.size, cases.one_in(2) ? ElementType::float32 : ElementType::float64,
                      rank, cases.one_in(2) ? Layout::interleaved : Layout::planar);
      map.generate([&](const Vector&, Index axis) {
        const auto length = static_cast<double>(job.image.size()[static_cast<int>(axis)]);
        return cases.one_in(30) ? cases.any_of(wild) : cases.uniform(-2, length + 1);
      });
      job.fields = {map};
      job.transform = CoordinateMap{map.view};
      job.options.outside = outside;
      check(job);
    }
  }
}

// The divisor is exactly 0 in column 16, and negative past it.
TEST_P(Warps, AHorizonThatCrossesTheOutput) {
  for (const Outside outside :
       some_of(std::array{Outside::fill, Outside::keep, Outside::nearest})) {
    Job job = draw({.rank = 2, .pattern = Pattern::aligned});
    job.grid = {{37, 15}};
    job.transform = Projective{{{-0.31, 0.13, 2.7}, {-0.23, 0.41, 1.9}, {-0.0625, 0, 1}}};
    job.options.outside = outside;
    check(job);
  }
}

TEST_P(Warps, PositionsOnTheRimsOfFields) {
  for (const Step step : some_of(std::array{Step::displacement, Step::deformation, Step::map})) {
    Job job = draw({.size = Size{12, 12}, .kernel = Kernel::linear(), .pattern = Pattern::aligned});
    Array field({5, 6}, ElementType::float32, 2);
    field.generate([&](const Vector&, Index) { return cases.uniform(1, 3); });
    // Tenths are inexact, so that rounding puts a position on either side of a rim.
    field.view.geometry = {field.size(), {0.6, 0.2}, {0.7, 0.3}};
    job.fields = {field};
    job.grid = {{40, 17}, {0.1, 0.1}};
    job.transform = step == Step::displacement  ? Transform(DisplacementField{field.view})
                    : step == Step::deformation ? Transform(BSplineDeformation{field.view})
                                                : Transform(CoordinateMap{field.view});
    check(job);
  }
}

/// The largest distance from the reference, in units of the tolerance.
double worst_miss(const Job& job, const Array& points, const Array& moved) {
  const reference::Chain chain(job.transform, job.rank());
  double worst = 0;
  for (Index i = 0; i < points.size()[1]; ++i) {
    Vector point{};
    for (int axis = 0; axis < job.rank(); ++axis) {
      point[axis] = static_cast<double>(points.at({axis, i, 0}));
    }
    const Vector expected = chain(point);
    for (int axis = 0; axis < job.rank(); ++axis) {
      const auto got = static_cast<double>(moved.at({axis, i, 0}));
      const double tolerance = moved.view.type == ElementType::float64
                                   ? double_tolerance * std::max(1.0, std::abs(expected[axis]))
                                   : deformed_position_error;
      if (std::isfinite(got) != std::isfinite(expected[axis])) {
        return HUGE_VAL;
      }
      worst = std::fmax(worst, std::abs(got - expected[axis]) / tolerance);
    }
  }
  return worst;
}

TEST_P(EveryDevice, TransformPoints) {
  for (int i = 0; i < repeats(50) && !HasFailure(); ++i) {
    Job job = draw({.pattern = Pattern::points});
    job.output_type = cases.one_in(2) ? ElementType::float32 : ElementType::float64;
    for (int steps = i / 5 % 4; steps > 0; --steps) {
      append(cases, job, cases.any_of(all_steps));
    }
    append(cases, job, all_steps[i % 5]);
    const Result result = move_points(job);
    EXPECT_LE(worst_miss(job, *job.points, result.values), 1) << describe(job);
    EXPECT_EQ(result.values.damaged_guards(), 0) << describe(job);
    EXPECT_TRUE(result.path.starts_with(route().name)) << result.path;
  }
}

TEST_P(EveryDevice, UnevenSlicesWhoseValueIsTheirPositionGiveThePosition) {
  const std::vector<double> positions{0, 2.5, 5, 5.25, 12.75};
  Job job = draw({.size = Size{3, 2, 5},
                  .type = ElementType::float32,
                  .kernel = Kernel::linear(),
                  .channels = 1});
  job.image.generate(
      [&](const Vector& p, Index) { return positions[static_cast<int>(p[2])] + p[0]; });
  job.options.outside = Outside::fill_centres;
  job.options.fill = -1;
  job.output_type = ElementType::float32;
  job.entry = Entry::one_call;
  job.points.reset();
  job.grid = Geometry{{3, 2, 60}};
  job.transform = {Affine::scaling({1, 1, 0.25}, {0, 0, -1}), SlicePositions{positions}};
  const Array values = run(job).values;
  for (Index k = 0; k < 60; ++k) {
    const double z = 0.25 * static_cast<double>(k) - 1;
    EXPECT_NEAR(values.at({2, 1, k}), z >= 0 && z <= 12.75 ? z + 2 : -1, 1e-5) << z;
  }
}

}  // namespace
}  // namespace texwarp::test
