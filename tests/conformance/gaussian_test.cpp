// `gaussian` and `multi-label`, against sums over the whole image.
#include <gmock/gmock.h>

#include <cmath>
#include <map>

#include "conformance/harness/fixtures.hpp"

namespace texwarp::test {
namespace {

using enum ElementType;

/// The share of each value at `point`: the Gaussian's integral over each voxel that is within
/// reach.
std::map<Exact, double> shares_at(const Job& job, const Vector& point, Index channel) {
  std::map<Exact, double> shares;
  double total = 0;
  const Size& size = job.image.size();
  for (Index i = 0; i < size.count(); ++i) {
    Cell cell{};
    double weight = 1;
    for (Index a = 0, rest = i; a < job.rank(); rest /= size[static_cast<int>(a++)]) {
      const Kernel& kernel = job.options.kernel[static_cast<int>(a)];
      cell[a] = rest % size[static_cast<int>(a)];
      const double distance = static_cast<double>(cell[a]) - point[a];
      const double width = std::sqrt(2.0) * kernel.sigma();
      const bool reached = std::abs(distance) < kernel.sigma() * kernel.alpha() + 0.5;
      weight *=
          reached ? std::erf((distance + 0.5) / width) - std::erf((distance - 0.5) / width) : 0;
    }
    shares[job.image.at(cell, channel)] += weight;
    total += weight;
  }
  for (auto& [value, share] : shares) {
    share /= total;
  }
  return shares;
}

std::vector<Vector> scatter_within(Cases& cases, Job& job, Kernel (*kernel)(double, double)) {
  std::vector<Vector> points(25);
  for (int a = 0; a < job.rank(); ++a) {
    job.options.kernel[a] = kernel(cases.uniform(0.3, 1.5), cases.uniform(1, 4));
    for (Vector& point : points) {
      point[a] = cases.uniform(-0.5, static_cast<double>(job.image.size()[a]) - 0.5);
    }
  }
  cases.at_points(job, points);
  job.entry = cases.one_in(2) ? Entry::one_call : Entry::updated;
  return points;
}

TEST_P(EveryDevice, GaussianIsTheMeanOfTheVoxelsWithinReach) {
  for (int i = 0; i < repeats(12); ++i) {
    Job job = draw({.size = cases.size(1 + i % 3, 1, 8), .kernel = Kernel::linear()});
    cases.fill_with_noise(job, 0, 100);
    const std::vector<Vector> points = scatter_within(cases, job, Kernel::gaussian);
    job.output_type = float64;
    std::vector<Exact> expected;
    for (const Vector& point : points) {
      for (Index channel = 0; channel < job.image.view.channels; ++channel) {
        Exact& mean = expected.emplace_back(0);
        for (const auto& [value, share] : shares_at(job, point, channel)) {
          mean += value * share;
        }
      }
    }
    EXPECT_THAT(run(job).values.elements(), testing::Pointwise(testing::DoubleNear(1e-9), expected))
        << describe(job);
  }
}

TEST_P(EveryDevice, MultiLabelIsTheIdWithTheLargestShare) {
  for (int i = 0; i < repeats(12); ++i) {
    Job job = draw({.size = cases.size(1 + i % 3, 1, 8), .kernel = Kernel::label()});
    const std::vector<Vector> points = scatter_within(cases, job, Kernel::multi_label);
    job.output_type = job.image.view.type;
    std::vector<Exact> expected;
    for (const Vector& point : points) {
      for (Index channel = 0; channel < job.image.view.channels; ++channel) {
        const auto shares = shares_at(job, point, channel);
        expected.push_back(
            std::ranges::max_element(shares, {}, [](const auto& id) { return id.second; })->first);
      }
    }
    EXPECT_EQ(run(job).values.elements(), expected) << describe(job);
  }
}

}  // namespace
}  // namespace texwarp::test
