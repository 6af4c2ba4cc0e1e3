// Gradients and Hessians, in index and in physical units.
#include <cmath>

#include "conformance/harness/fixtures.hpp"

namespace texwarp::test {
namespace {

/// Off the samples and the ties, where the derivatives of some kernels jump.
void differentiate(Cases& cases, Job& job, int derivatives) {
  std::vector<Vector> points(job.rank() < 3 ? 101 : 45);
  for (Vector& point : points) {
    for (int axis = 0; axis < job.rank(); ++axis) {
      const Index half = cases.integer(-5, 2 * job.image.size()[axis] + 2);
      point[axis] = static_cast<double>(half) / 2 + cases.uniform(1e-3, 0.499);
    }
  }
  cases.at_points(job, points, cases.one_in(2) ? ElementType::float32 : ElementType::float64);
  job.derivatives = derivatives;
  job.entry = Entry::interpolant;
  job.output_type = job.computes_in_double() ? ElementType::float64 : ElementType::float32;
  if (cases.one_in(2)) {
    cases.place_in_space(job, Pattern::oblique);
  }
}

TEST_P(AtPoints, Gradients) {
  for (const Kernel& kernel : some_of(route().smooth_kernels(), 2)) {
    for (const int rank : some_of(route().ranks())) {
      Job job = draw({.rank = rank, .kernel = kernel});
      differentiate(cases, job, 1);
      check(job);
    }
  }
}

TEST_P(AtPoints, Hessians) {
  for (const int order : some_of(std::array{2, 3, 4, 5})) {
    for (const int rank : some_of(route().ranks())) {
      Job job = draw({.rank = rank, .kernel = Kernel::bspline(order)});
      differentiate(cases, job, 2);
      check(job);
    }
  }
}

TEST_P(AtPoints, DerivativesUnderEachOutsideRule) {
  for (const Outside outside : some_of(all_outside_rules)) {
    for (const int derivatives : some_of(std::array{1, 2})) {
      Job job = draw({.kernel = Kernel::bspline(3)});
      differentiate(cases, job, derivatives);
      job.options.outside = outside;
      job.points->set({0, 7, 0}, std::nan(""));
      check(job);
    }
  }
}

TEST_P(AtPoints, GradientsWithAKernelAnAxis) {
  for (int i = 0; i < repeats(5); ++i) {
    Job job = draw({.rank = 2 + i % 2, .kernel = cases.any_of(route().smooth_kernels())});
    job.options.kernel[1] = i < 2 ? Kernel::nearest() : cases.any_of(route().smooth_kernels());
    differentiate(cases, job, 1);
    check(job);
  }
}

// These kernels have no corner at a sample, where a sinc's formula is 0 / 0.
TEST_P(EveryDevice, GradientsOnAndBesideTheSamples) {
  for (const Kernel& kernel : {Kernel::bspline(3), Kernel::catmull_rom(), Kernel::lanczos(3)}) {
    for (const ElementType type : {ElementType::float32, ElementType::float64}) {
      Job job = draw({.rank = 2, .type = type, .kernel = kernel});
      cases.at_points(job, {{0, 0}, {2, 3}, {1.5, 2}, {2 + 1e-7, 1 - 1e-7}, {1 + 1e-4, 2 - 1e-5}});
      job.derivatives = 1;
      job.output_type = type;
      check(job);
    }
  }
}

}  // namespace
}  // namespace texwarp::test
