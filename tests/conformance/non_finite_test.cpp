// A sample that is not finite spoils the outputs that give it weight, and no others.
#include <algorithm>
#include <cmath>

#include "conformance/harness/fixtures.hpp"

namespace texwarp::test {
namespace {

const double nan = std::nan("");

ElementType any_float(Cases& cases, const Route& route) {
  std::vector<ElementType> types = route.types();
  std::erase_if(types, reference::is_integer);
  return cases.any_of(types);
}

bool is_prefiltered(const Kernel& kernel) {
  return kernel.family() == Kernel::Family::bspline && kernel.taps() > 2;
}

/// The prefilter's stand-in for a gap depends on the order of its passes and on where a line ends.
/// On a gentle ramp all choices agree.
void allow_for_stand_ins(Job& job) {
  if (is_prefiltered(job.options.kernel[0])) {
    job.image.generate(
        [](const Vector& p, Index c) { return 1000 + c + (p[0] + p[1] - p[2]) / 2; });
    job.options.fill = 1000;
    job.tolerance = beside_gap_tolerance;
  }
}

Cell any_cell(Cases& cases, const Size& size) {
  return {cases.integer(0, size[0] - 1), cases.integer(0, size[1] - 1),
          cases.integer(0, size[2] - 1)};
}

TEST_P(EveryRoute, NonFiniteSamplesStayLocal) {
  for (const Kernel& kernel : some_of(route().smooth_kernels(), 2)) {
    Job job = draw({.type = any_float(cases, route()), .kernel = kernel});
    allow_for_stand_ins(job);
    if (job.tolerance) {
      std::replace(&job.options.boundary[0], &job.options.boundary[0] + max_rank, Boundary::wrap,
                   Boundary::reflect);
    }
    for (const double value : {nan, cases.one_in(2) ? HUGE_VAL : -HUGE_VAL}) {
      job.image.set(any_cell(cases, job.image.size()), value, job.image.view.channels - 1);
    }
    check(job);
  }
}

TEST_P(EveryRoute, ZeroWeightsOnSamplesDoNotSpoil) {
  for (const Kernel& kernel : some_of(route().smooth_kernels())) {
    const int rank = cases.any_of(route().ranks());
    Job job = draw({.size = cube(rank, 7),
                    .type = ElementType::float32,
                    .kernel = kernel,
                    .boundary = Boundary::mirror});
    allow_for_stand_ins(job);
    job.image.set({3, rank > 1 ? 2 : 0, rank > 2 ? 4 : 0}, nan);
    const double nudge = cases.any_of(std::array{0.0, 3e-10, -3e-10});
    cases.through(job, Affine::translation({nudge, 1 - nudge, cases.one_in(2) ? 0.25 : 0}),
                  job.image.size());
    check(job);
  }
}

TEST_P(EveryRoute, AFillOfNaN) {
  for (int i = 0; i < repeats(8); ++i) {
    Job job = draw({.size = cases.size(cases.any_of(route().ranks()), 9, 14),
                    .kernel = cases.any_of(route().smooth_kernels())});
    job.options.boundary[0] = i % 2 == 0 ? Boundary::constant : Boundary::mirror;
    job.options.outside = i % 2 == 0 ? Outside::extend : Outside::fill;
    job.options.fill = nan;
    check(job);
  }
}

TEST_P(EveryDevice, AnIsolatedGapEntersThePrefilterAsTheMeanOfItsNeighbours) {
  for (const int order : some_of(std::array{2, 3, 4, 5})) {
    for (const ElementType type : {ElementType::float32, ElementType::float64}) {
      for (const Pattern pattern : {Pattern::points, Pattern::aligned}) {
        Job job = draw({.size = Size{400}, .type = type, .kernel = Kernel::bspline(order)});
        for (const Index at : {5, 63, 128, 129, 130, 255, 391}) {
          job.image.set({at, 0, 0}, at == 63 ? HUGE_VAL : nan);
        }
        cases.cover(job, pattern, 500, 3);
        check(job);
      }
    }
  }
}

TEST_P(EveryDevice, NaNOutsideAMask) {
  for (const int rank : {2, 3}) {
    for (const Pattern pattern : route().patterns()) {
      Job job = draw({.size = cube(rank, rank == 2 ? 70 : 24),
                      .type = ElementType::float32,
                      .kernel = Kernel::bspline(3),
                      .boundary = Boundary::mirror,
                      .channels = 1});
      const Vector middle = middle_of(job.image.size());
      job.image.generate([&](const Vector& p, Index) {
        const double radius = std::hypot(p[0] - middle[0], p[1] - middle[1], p[2] - middle[2]);
        return radius < 0.7 * middle[0] ? 1000 + p[0] / 2 - p[1] / 2 : nan;
      });
      job.options.fill = 0;
      job.tolerance = beside_gap_tolerance;
      cases.cover(job, pattern, cube(rank, rank == 2 ? 60 : 18), 0);
      check(job);
    }
  }
}

TEST_P(EveryDevice, NonFiniteSamplesUnderNearestClipAndAntialias) {
  for (int i = 0; i < repeats(12); ++i) {
    Job job = draw({.type = any_float(cases, route()),
                    .kernel = i % 3 == 0 ? Kernel::nearest() : Kernel::catmull_rom(),
                    .pattern = i % 3 == 2 ? Pattern::aligned : cases.any_of(route().patterns())});
    job.image.set(any_cell(cases, job.image.size()), nan);
    if (i % 3 == 0) {
      job.image.set(any_cell(cases, job.image.size()), -HUGE_VAL);
    }
    job.options.clip = i % 3 == 1;
    job.options.antialias = i % 3 == 2;
    job.output_type = cases.one_in(4) ? ElementType::int16 : job.output_type;
    check(job);
  }
}

TEST_P(EveryDevice, AnImageWithNoFiniteSample) {
  for (const Pattern pattern : route().patterns()) {
    Job job = draw({.type = ElementType::float32,
                    .kernel = Kernel::bspline(3),
                    .boundary = Boundary::reflect,
                    .pattern = pattern});
    job.image.generate([](const Vector&, Index) { return nan; });
    job.options.clip = cases.one_in(2);
    check(job);
  }
}

}  // namespace
}  // namespace texwarp::test
