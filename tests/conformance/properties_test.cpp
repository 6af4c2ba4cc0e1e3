// Laws that hold whatever the reference says.
#include <algorithm>
#include <cmath>

#include "conformance/harness/fixtures.hpp"
#include "reference/positions.hpp"

namespace texwarp::test {
namespace {

Job draw_real(Cases& cases, const Recipe& recipe) {
  Job job = cases.draw(recipe);
  job.entry = Entry::interpolant;
  job.output_type = job.computes_in_double() ? ElementType::float64 : ElementType::float32;
  return job;
}

testing::AssertionResult gives(const Job& job, const std::vector<Exact>& expected) {
  const std::vector<Exact> values = run(job).values.elements();
  const double tolerance = (job.computes_in_double() ? double_tolerance : float_tolerance) *
                           reference::range_of(job.image.view, job.options.fill);
  for (std::size_t i = 0; i < expected.size(); ++i) {
    if (!(std::abs(values.at(i) - expected[i]) <= tolerance)) {
      return testing::AssertionFailure() << "element " << i << " is " << values[i] << ", not "
                                         << expected[i] << " +- " << tolerance << '\n'
                                         << describe(job);
    }
  }
  return testing::AssertionSuccess();
}

TEST_P(EveryRoute, InterpolatingKernelsReproduceTheSamples) {
  for (const Kernel& kernel : some_of(route().kernels())) {
    if (kernel != Kernel::mitchell()) {
      Job job = draw_real(cases, {.kernel = kernel});
      cases.through(job, Affine(), job.image.size());
      ASSERT_TRUE(gives(job, job.image.elements()));
    }
  }
}

TEST_P(EveryRoute, NormalisedKernelsReproduceConstants) {
  for (const Kernel& kernel : some_of(route().kernels())) {
    if (kernel.normalisation() == Normalisation::unit_sum) {
      Job job = draw_real(cases, {.kernel = kernel, .channels = 1});
      job.image.generate([](const Vector&, Index) { return 113; });
      job.options.fill = 113;
      const Index count = job.points ? job.points->size()[1] : job.grid.size.count();
      ASSERT_TRUE(gives(job, std::vector<Exact>(count, 113)));
    }
  }
}

TEST_P(EveryRoute, PolynomialsAreReproducedAwayFromEdges) {
  const std::array<std::pair<Kernel, int>, 6> degrees{{{Kernel::linear(), 1},
                                                       {Kernel::catmull_rom(), 2},
                                                       {Kernel::bspline(2), 2},
                                                       {Kernel::bspline(3), 3},
                                                       {Kernel::bspline(4), 4},
                                                       {Kernel::bspline(5), 5}}};
  const int rank = std::max(route().ranks().front(), 2);
  for (const auto& [kernel, degree] : some_of(degrees)) {
    const bool wide = route().types().size() == all_types().size() && cases.one_in(2);
    // An edge's effect falls by at least 0.43 a sample: to 1e-13 over 36, and to 3e-7 over 18.
    const Index margin = wide ? 36 : 18;
    Job job = draw_real(cases, {.size = cube(rank, 2 * margin + 7),
                                .type = wide ? ElementType::float64 : ElementType::float32,
                                .kernel = kernel,
                                .boundary = Boundary::mirror,
                                .channels = 1});
    const Vector middle = middle_of(job.image.size());
    const auto polynomial = [&, power = degree](const Vector& p) {
      const double u = (p[0] - middle[0] + 0.6 * (p[1] - middle[1]) - 0.3 * (p[2] - middle[2])) / 9;
      return std::pow(u + 0.4, power) - u / 2;
    };
    job.image.generate([&](const Vector& index, Index) { return polynomial(index); });
    job.options.fill = 0;

    const auto start = static_cast<double>(margin);
    const Affine affine = Affine::scaling({0.43, 0.61, 0.77}, {start + 0.1, start + 0.2, start});
    const reference::Chain chain(affine, rank);
    std::vector<Exact> expected;
    reference::for_each_cell(cube(rank, 8), [&](const Cell& cell) {
      expected.push_back(polynomial(chain(reference::centre_of(cell))));
    });
    cases.through(job, affine, cube(rank, 8));
    ASSERT_TRUE(gives(job, expected));
  }
}

TEST_P(EveryRoute, ResultsDoNotDependOnStrides) {
  for (int i = 0; i < repeats(5); ++i) {
    Job job = draw({.layout = Layout::interleaved});
    const std::vector<Exact> dense = run(job).values.elements();
    const Array original = job.image;
    job.image = Array(original.size(), original.view.type, original.view.channels,
                      cases.any_of(all_layouts));
    job.image.generate([&](const Vector& p, Index channel) {
      return original.at({std::lround(p[0]), std::lround(p[1]), std::lround(p[2])}, channel);
    });
    job.output_layout = cases.any_of(all_layouts);
    ASSERT_TRUE(run(job).values.elements() == dense) << describe(job);
  }
}

TEST_P(AtPoints, ResultsDoNotDependOnTheOrderOfThePoints) {
  for (int i = 0; i < repeats(6); ++i) {
    Job job = draw({.channels = 1, .pattern = Pattern::points});
    const std::vector<Exact> values = run(job).values.elements();
    const Array points = job.points->clone();
    std::vector<Index> order;
    for (Index k = 0; k < std::ssize(values); ++k) {
      order.insert(order.begin() + cases.integer(0, k), k);
    }
    reference::for_each_cell(points.size(), [&](const Cell& cell) {
      job.points->set(cell, points.at({cell[0], order[cell[1]], 0}));
    });
    const std::vector<Exact> shuffled = run(job).values.elements();
    for (std::size_t k = 0; k < order.size(); ++k) {
      ASSERT_EQ(shuffled[k], values[order[k]]) << "point " << order[k] << '\n' << describe(job);
    }
  }
}

}  // namespace
}  // namespace texwarp::test
