// Antialiasing: a stretched kernel for axis-aligned grids, a Gaussian for other affines.
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

#include "conformance/harness/fixtures.hpp"
#include "reference/space.hpp"
#include "support/refusal.hpp"

namespace texwarp::test {
namespace {

/// Shrinks most axes by up to `most`, and grows the others. `order` says which output axis runs
/// along each axis of the input.
void shrink(Cases& cases, Job& job, const std::array<int, max_rank>& order, double most,
            double shear) {
  reference::Linear linear{};
  for (int row = 0; row < job.rank(); ++row) {
    for (int column = 0; column < job.rank(); ++column) {
      linear[row][column] = cases.uniform(-shear, shear);
    }
    const double scale = cases.one_in(4) ? cases.uniform(0.5, 0.8) : cases.uniform(1.1, most);
    linear[row][order[row]] = cases.one_in(6) ? 2 : scale;
  }
  job.options.antialias = true;
  job.options.outside = cases.one_in(3) ? cases.any_of(all_outside_rules) : Outside::extend;
  const std::array outputs{Size{41}, Size{13, 9}, Size{6, 5, 4}};
  const Vector offset{cases.uniform(-3, 0), cases.uniform(-3, 0), cases.uniform(-2, 0)};
  cases.through(job, affine_of(job.rank(), linear, offset), outputs.at(job.rank() - 1));
}

TEST_P(Shrinking, StretchesTheKernel) {
  for (const Kernel& kernel : some_of(route().smooth_kernels(), 2)) {
    Job job = draw({.kernel = kernel});
    shrink(cases, job, {0, 1, 2}, job.rank() < 3 ? 4.5 : 2.2, 0);
    job.options.clip = cases.one_in(4);
    check(job);
  }
}

TEST_P(Shrinking, StretchesTheKernelFarPastTheImage) {
  for (const Boundary boundary : some_of(all_boundaries)) {
    Job job = draw({.size = Size{37, 6}, .kernel = Kernel::bspline(3), .boundary = boundary});
    job.options.antialias = true;
    cases.through(job, Affine::scaling({31.7, 9}, {-20.1, 2.3}), {4, 2});
    check(job);
  }
}

TEST_P(Shrinking, StretchesTheKernelWithSwappedAxes) {
  for (const std::array<int, max_rank>& order : some_of(
           std::array<std::array<int, max_rank>, 4>{{{1, 0, 2}, {2, 0, 1}, {0, 2, 1}, {1, 0}}})) {
    const int rank = order[2] == 0 ? 2 : 3;
    Job job = draw({.rank = rank, .kernel = cases.any_of(route().smooth_kernels())});
    shrink(cases, job, order, 2.2, 0);
    check(job);
  }
}

TEST_P(Shrinking, SmoothsBeforeOtherAffines) {
  for (const Boundary boundary : some_of(all_boundaries)) {
    for (const int rank : some_of(std::array{2, 3})) {
      Job job = draw(
          {.rank = rank, .kernel = cases.any_of(route().smooth_kernels()), .boundary = boundary});
      shrink(cases, job, {0, 1, 2}, rank < 3 ? 4.5 : 2.2, 0.4);
      check(job);
    }
  }
}

TEST_P(Shrinking, LeavesAnAxisWithNearestAlone) {
  for (const double shear : some_of(std::array{0.0, 0.4})) {
    Job job = draw({.rank = 2, .kernel = Kernel::bspline(3)});
    job.options.kernel[static_cast<int>(cases.integer(0, 1))] = Kernel::nearest();
    shrink(cases, job, {0, 1, 2}, 3, shear);
    check(job);
    job.options.kernel = Kernel::nearest();
    check(job);
  }
}

TEST_P(Shrinking, MeasuresTheShrinkInIndices) {
  for (const Pattern pattern : some_of(std::array{Pattern::aligned, Pattern::oblique})) {
    Job job = draw({.rank = 2, .kernel = cases.any_of(route().smooth_kernels())});
    shrink(cases, job, {0, 1, 2}, 3, pattern == Pattern::oblique ? 0.4 : 0);
    cases.place_in_space(job, pattern);
    check(job);
  }
}

TEST_P(Shrinking, LeavesTheAxesBelowAThresholdAlone) {
  for (const double shear : {0.0, 0.3}) {
    Job job = draw({.rank = 2, .kernel = cases.any_of(route().smooth_kernels())});
    job.options.antialias_above = 1.5;
    cases.through(job, Affine{{1.4, shear, 0.3}, {-shear, 2.6, -0.4}}, {13, 9});
    check(job);
  }
}

TEST_P(EveryDevice, AThresholdIsNeverRefusedNorTippedByRounding) {
  const auto expect_no_effect = [&](Job job) {
    const std::vector<Exact> plain = run(job).values.elements();
    job.options.antialias_above = 1.5;
    EXPECT_EQ(run(job).values.elements(), plain) << describe(job);
  };
  Job job = draw({.size = Size{30, 30}, .kernel = Kernel::bspline(3)});
  cases.through(job, Affine::scaling({double{1.2F} / 0.8F, 1}), {20, 30});
  expect_no_effect(job);
  // Slices ten times as thick as their pixels are wide, turned by 15 degrees.
  job.transform = Affine{{0.966, -2.59, 0}, {0.0259, 0.966, 0}};
  expect_no_effect(job);
  job.transform = Projective{{{1.2, 0, 0}, {0, 1.2, 0}, {0.001, 0, 1}}};
  expect_no_effect(job);
  job.transform = Affine::scaling({3, 3});
  job.options.kernel = Kernel::label();
  expect_no_effect(job);
  expect_no_effect(draw({.kernel = Kernel::bspline(3), .pattern = Pattern::points}));
}

TEST_P(EveryDevice, AThresholdLooksThroughFieldsAndSlices) {
  Job job = draw({.size = Size{20, 18, 16},
                  .type = ElementType::float32,
                  .kernel = Kernel::keys(),
                  .channels = 1});
  cases.fill_with_noise(job, 0, 1);
  const Affine affine{{2.5, 0.3, 0, 0}, {-0.3, 1.2, 0.1, 1}, {0, -0.1, 3, 0.5}};
  cases.through(job, affine, {8, 12, 5});
  job.options.antialias_above = 1.5;
  const std::vector<Exact> expected = check(job);

  std::vector<double> slices(16);
  std::ranges::generate(slices, [z = -4.0]() mutable { return z += 4; });
  const Array still({2, 2, 2}, ElementType::float32, 3);
  still.generate([](const Vector&, Index) { return 0; });
  for (const Transform& same :
       {Transform{affine, Affine::scaling({1, 1, 4}), SlicePositions{slices}},
        Transform{DisplacementField{still.view}, affine}}) {
    job.transform = same;
    job.fields = {still};
    EXPECT_THAT(run(job).values.elements(),
                testing::Pointwise(testing::DoubleNear(2 * float_tolerance), expected));
  }
}

TEST_P(EveryDevice, AShrinkByThousandsKeepsItsAccuracy) {
  Job job = draw({.size = Size{40000},
                  .type = ElementType::float32,
                  .kernel = Kernel::lanczos(4),
                  .boundary = Boundary::mirror,
                  .channels = 1});
  cases.fill_with_noise(job, 0, 1);
  cases.through(job, Affine::scaling({16384}), Size{3});
  job.options.antialias = true;
  job.entry = Entry::one_call;
  check(job);
  job.entry = Entry::interpolant;
  EXPECT_TRUE(refuses([&] { run(job); }, ErrorCode::unsupported, {"antialias", "float64"}));
}

TEST_P(EveryDevice, AntialiasingRemovesStripesThatPlainSamplingKeeps) {
  Job job = draw({.size = Size{60, 8},
                  .type = ElementType::float32,
                  .kernel = Kernel::linear(),
                  .boundary = Boundary::mirror,
                  .channels = 1});
  job.image.generate([](const Vector& index, Index) { return std::fmod(index[0], 2); });
  cases.through(job, Affine::scaling({4, 1}), {15, 8});
  EXPECT_EQ(check(job), std::vector<Exact>(120, 0));
  job.options.antialias = true;
  for (const Exact value : check(job)) {
    ASSERT_NEAR(static_cast<double>(value), 0.5, float_tolerance);
  }
}

}  // namespace
}  // namespace texwarp::test
