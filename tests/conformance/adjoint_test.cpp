// The dot test: <resample(x), y> = <x, adjoint(y)>. The other suites hold resample to the
// reference.
#include <cmath>
#include <numeric>
#include <texwarp/resample.hpp>

#include "conformance/harness/batch.hpp"
#include "conformance/harness/steps.hpp"

namespace texwarp::test {
namespace {

/// Of the root of the sum of y's squares, for samples within 1 of 0. They are those of `exact`.
constexpr double float_dot_tolerance = 1e-5;
constexpr double double_dot_tolerance = 1e-11;

Exact dot_of(const Array& a, const Array& b) {
  Exact sum = 0;
  for (Index i = 0; i < a.view.items; ++i) {
    const std::vector<Exact> left = a.item(i).elements();
    const std::vector<Exact> right = b.item(i).elements();
    sum = std::inner_product(left.begin(), left.end(), right.begin(), sum);
  }
  return sum;
}

Job linear_job(Cases& cases, Recipe recipe = {}) {
  recipe.type = cases.one_in(3) ? ElementType::float64 : ElementType::float32;
  while (!recipe.kernel || recipe.kernel == Kernel::label()) {
    recipe.kernel = cases.any_of(all_kernels());
  }
  Job job = cases.draw(recipe);
  cases.fill_with_noise(job, -1, 1);
  job.options.fill = 0;
  job.options.outside = cases.any_of(std::array{Outside::extend, Outside::extend, Outside::fill,
                                                Outside::fill_centres, Outside::nearest});
  job.output_type = *recipe.type;
  job.entry = Entry::one_call;
  job.points_are_indices = false;
  return job;
}

Array batch_for(Cases& cases, const ImageView& like) {
  Array array =
      Array(like.size(), like.type, like.channels, cases.any_of(all_layouts), Guards::around)
          .batch_like(like.items, cases.any_of(all_item_orders), Guards::around);
  array.view.geometry = like.geometry;
  return array;
}

void expect_transposed(Cases& cases, const Job& job) {
  SCOPED_TRACE(describe(job));
  const Result forward = run(job);
  Array values = batch_for(cases, forward.values.view);
  values.view.geometry = job.points ? values.view.geometry : job.grid;
  for (Index i = 0; i < values.view.items; ++i) {
    values.item(i).generate([&](const Vector&, Index) { return cases.uniform(-1, 1); });
  }
  const auto transposed = [&](int threads) {
    const Array image = batch_for(cases, job.image.view);
    Options options = job.options;
    options.threads = threads;
    job.points ? adjoint(values.view, points_of(job.points->view), image.view, options)
               : adjoint(values.view, job.transform, image.view, options);
    EXPECT_EQ(image.damaged_guards(), 0);
    return image;
  };
  const Array image = transposed(1);
  const double tolerance = job.computes_in_double() ? double_dot_tolerance : float_dot_tolerance;
  EXPECT_LE(std::abs(dot_of(forward.values, values) - dot_of(job.image, image)),
            tolerance * std::sqrt(dot_of(values, values)))
      << path();
  const Array again = transposed(5);
  for (Index i = 0; i < image.view.items; ++i) {
    EXPECT_TRUE(image.item(i).elements() == again.item(i).elements()) << "the bits differ";
  }
}

TEST_P(EveryDevice, AdjointOfEachKernelBoundaryAndRank) {
  std::vector<Kernel> kernels = all_kernels();
  kernels.push_back(Kernel::gaussian(0.9));
  for (const Kernel& kernel : some_of(kernels, 6)) {
    for (const int rank : {1, 2, 3}) {
      for (const Boundary boundary : some_of(all_boundaries)) {
        expect_transposed(
            cases, linear_job(cases, {.rank = rank, .kernel = kernel, .boundary = boundary}));
      }
    }
  }
}

TEST_P(EveryDevice, AdjointOnAxesOfFewSamples) {
  for (int i = 0; i < repeats(40); ++i) {
    expect_transposed(
        cases,
        linear_job(cases, {.size = cases.size(static_cast<int>(cases.integer(1, 3)), 1, 3)}));
  }
}

TEST_P(EveryDevice, AdjointThroughChainsAndGeometries) {
  for (int i = 0; i < repeats(60); ++i) {
    Job job = linear_job(cases, {.pattern = cases.one_in(2) ? Pattern::aligned : Pattern::oblique});
    for (Index steps = cases.integer(1, 3); steps > 0; --steps) {
      append(cases, job, cases.any_of(all_steps));
    }
    if (cases.one_in(3)) {
      cases.place_in_space(job, Pattern::oblique);
    }
    job.options.prefilter = !cases.one_in(5);
    expect_transposed(cases, job);
  }
}

// Stretched passes, smoothing, and a pyramid.
TEST_P(EveryDevice, AdjointOfEachLowPass) {
  for (int i = 0; i < repeats(48); ++i) {
    const auto rank = static_cast<int>(cases.integer(1, 3));
    const Pattern pattern = i % 3 == 1 ? Pattern::oblique : Pattern::aligned;
    Job job =
        linear_job(cases, {.size = cases.size(rank, 20, rank == 3 ? 26 : 70), .pattern = pattern});
    cases.cover(job, pattern, cases.size(rank, 3, rank == 3 ? 7 : 16), 2);
    if (i % 3 == 2) {
      append(cases, job, cases.any_of(std::array{Step::projective, Step::displacement, Step::map}));
    }
    job.options.antialias = true;
    job.options.outside = cases.one_in(2) ? Outside::extend : Outside::fill;
    expect_transposed(cases, job);
  }
}

TEST_P(EveryDevice, AdjointOfBatches) {
  for (int i = 0; i < repeats(36); ++i) {
    Job first = linear_job(cases, {.pattern = i % 2 == 0 ? Pattern::aligned : Pattern::oblique});
    first.options.outside = Outside::fill;
    first.options.antialias = i % 4 >= 2;
    if (cases.one_in(3)) {
      append(cases, first, Step::displacement);
    }
    std::vector<Job> items{first};
    for (Index more = cases.integer(1, 3); more > 0; --more) {
      const Job item = i % 3 == 0 ? first : with_new_image(cases, first);
      items.push_back(i % 3 == 1 ? item : with_new_numbers(cases, item));
    }
    expect_transposed(cases, batch_of(cases, items));
  }
}

// Large enough for slabs on the CPU, and for many blocks on a GPU.
TEST_P(EveryDevice, AdjointOfLargerGrids) {
  for (const Boundary boundary : some_of(all_boundaries)) {
    for (const Size& size : some_of(std::array{Size{300, 210}, Size{50, 41, 45}})) {
      for (const Kernel& kernel :
           some_of(std::array{Kernel::linear(), Kernel::bspline(3), Kernel::lanczos(3)})) {
        Job job = linear_job(cases, {.size = size,
                                     .kernel = kernel,
                                     .boundary = boundary,
                                     .channels = cases.integer(1, 2)});
        cases.cover(job, Pattern::oblique, size, 9);
        append(cases, job, cases.any_of(all_steps));
        expect_transposed(cases, job);
      }
    }
  }
}

}  // namespace
}  // namespace texwarp::test
