// Low-passed shrinks of rows that are several strips long.
#include <gmock/gmock.h>

#include <cmath>

#include "conformance/harness/batch.hpp"
#include "conformance/harness/steps.hpp"

namespace texwarp::test {
namespace {

/// The even ones have rows of whole 16-byte words.
Job long_rows(Cases& cases, int number) {
  const std::array kernels{Kernel::linear(), Kernel::keys(), Kernel::lanczos(3)};
  const std::array types{ElementType::uint8, ElementType::int16, ElementType::uint16,
                         ElementType::float16, ElementType::float32};
  const int rank = number % 3 == 0 ? 3 : 2;
  const Index channels = cases.integer(1, 4);
  const Index width =
      cases.integer(40, 140) / channels * 16 + (number % 2 == 0 ? 0 : cases.integer(1, 15));
  Job job = cases.draw({.size = Size::of_rank(rank, {width, cases.integer(5, rank == 2 ? 40 : 9),
                                                     cases.integer(4, 30)}),
                        .type = types[number % 5],
                        .kernel = cases.any_of(kernels),
                        .channels = channels,
                        .layout = cases.one_in(2) ? Layout::interleaved : Layout::planar,
                        .pattern = Pattern::aligned});
  const Vector scale{cases.one_in(6) ? cases.uniform(30, 40) : cases.uniform(1.6, 9),
                     cases.uniform(0.8, 4), rank == 3 ? cases.uniform(0.8, 4) : 1};
  Vector signed_scale{1, 1, 1};
  Vector offset{};
  std::array<Index, max_rank> size{1, 1, 1};
  for (int a = 0; a < rank; ++a) {
    const auto length = static_cast<double>(job.image.size()[a]);
    const double from = a == 2 && cases.one_in(2) ? length / 3 : cases.uniform(-2, 1) * scale[a];
    size[a] = std::max<Index>(std::llround((length - 2 * from) / scale[a]), 2);
    const bool flipped = cases.one_in(4);
    signed_scale[a] = flipped ? -scale[a] : scale[a];
    offset[a] = flipped ? length - 1 - from : from;
  }
  cases.through(job, Affine::scaling(signed_scale, offset), Size::of_rank(rank, size));
  job.entry = Entry::one_call;
  job.output_layout = cases.one_in(2) ? Layout::interleaved : Layout::planar;
  job.options.antialias = true;
  job.options.outside = cases.any_of(all_outside_rules);
  return job;
}

TEST_P(EveryDevice, ShrinksOfLongRows) {
  for (int i = 0; i < repeats(45); ++i) {
    Job job = long_rows(cases, i);
    if (job.image.view.type == ElementType::float32 && cases.one_in(2)) {
      job.image.set({cases.integer(0, 99), 2, 0}, std::nan(""));
    }
    check(job);
    ASSERT_EQ(mentions(path(), "in strips"), route().is_gpu()) << path() << '\n' << describe(job);
  }
}

TEST_P(EveryDevice, ShrinksOfIntegersWithAPrefilter) {
  for (int i = 0; i < repeats(40); ++i) {
    Job job = long_rows(cases, i);
    job.options.kernel = Kernel::bspline(static_cast<int>(cases.integer(2, 5)));
    job.options.kernel[1] = cases.one_in(4) ? Kernel::linear() : job.options.kernel[1];
    check(job);
    // In the steepest shrinks, the taps of one output may be too many for a strip.
    if (job.grid.size[0] * 20 < job.image.size()[0]) {
      continue;
    }
    const bool folds =
        i % 5 < 3 && job.options.outside != Outside::nearest && !job.computes_in_double();
    ASSERT_EQ(mentions(path(), "in strips"), route().is_gpu() && folds) << path() << '\n'
                                                                        << describe(job);
  }
}

TEST_P(BatchesOnEveryDevice, ShrinksOfLongRowsWithACropEach) {
  for (int i = 0; i < repeats(10); ++i) {
    check_batch(items_like(long_rows(cases, i)));
  }
}

}  // namespace
}  // namespace texwarp::test
