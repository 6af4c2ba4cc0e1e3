// The sweeps: kernel x boundary x rank x type, and then each further option against random rest.
#include <algorithm>
#include <set>

#include "conformance/harness/fixtures.hpp"

namespace texwarp::test {
namespace {

/// `label` counts apart from `linear`.
std::vector<Kernel> one_of_each_tap_count(std::vector<Kernel> kernels) {
  std::set<int> seen;
  std::erase_if(kernels, [&](const Kernel& kernel) {
    return kernel != Kernel::label() && !seen.insert(kernel.taps()).second;
  });
  return kernels;
}

TEST_P(EveryRoute, KernelsBoundariesRanksAndTypes) {
  const std::vector<ElementType> types = route().types();
  // Unless it is thorough, the sweep takes the types in turn.
  const std::size_t types_each = effort() == Effort::thorough ? types.size() : 1;
  std::size_t turn = 0;
  for (const Kernel& kernel :
       effort() == Effort::quick ? one_of_each_tap_count(route().kernels()) : route().kernels()) {
    for (const int rank : route().ranks()) {
      for (const Boundary boundary : some_of(all_boundaries)) {
        for (std::size_t i = 0; i < types_each; ++i) {
          const ElementType type = types[turn++ % types.size()];
          check(draw({.rank = rank, .type = type, .kernel = kernel, .boundary = boundary}));
        }
      }
    }
  }
}

// Tap count, rank, channels and the width of the arithmetic each select other compiled code.
TEST_P(EveryRoute, TapCountsRanksAndChannels) {
  for (const Kernel& kernel : one_of_each_tap_count(route().kernels())) {
    for (const int rank : some_of(route().ranks())) {
      for (const Index channels : some_of(std::array{1, 2, 3, 4, 5})) {
        Job job = draw({.rank = rank, .kernel = kernel, .channels = channels});
        job.output_type = job.computes_in_double() ? ElementType::float64 : ElementType::float32;
        check(job);
      }
    }
  }
}

TEST_P(EveryRoute, InputAndOutputTypes) {
  for (const ElementType output : some_of(all_types(), 2)) {
    for (const ElementType input : some_of(route().types(), route().is_automatic() ? 4 : 1)) {
      if (!route().is_automatic() && effort() == Effort::everyday && !cases.one_in(4)) {
        continue;
      }
      Job job = draw({.type = input});
      // Past both ends of the 8-bit types, and small enough that every type resolves a level.
      const reference::Interval limits = reference::limits_of(input);
      cases.fill_with_noise(job, std::max(limits.low, -200.0L), std::min(limits.high, 400.0L));
      job.output_type = output;
      job.options.rounding = cases.one_in(3) ? Rounding::truncate : Rounding::nearest;
      check(job);
    }
  }
}

TEST_P(EveryRoute, OutsideRules) {
  for (const Outside outside : some_of(all_outside_rules, 2)) {
    for (int i = 0; i < repeats(5); ++i) {
      Job job = draw();
      job.options.outside = outside;
      check(job);
    }
  }
}

TEST_P(EveryRoute, AxesOfOneTwoAndThreeSamples) {
  for (int i = 0; i < repeats(24); ++i) {
    const int rank = cases.any_of(route().ranks());
    std::array<Index, max_rank> lengths{};
    std::ranges::generate(lengths, [&] { return cases.any_of(std::array{1, 2, 3, 3, 9}); });
    lengths[cases.integer(0, rank - 1)] = 1 + i % 3;
    Job job = draw({.size = Size::of_rank(rank, lengths)});
    job.options.outside = cases.one_in(4) ? cases.any_of(all_outside_rules) : Outside::extend;
    check(job);
  }
}

TEST_P(EveryRoute, OutputsOfOneTwoAndThreeSamples) {
  for (int i = 0; i < repeats(6); ++i) {
    Job job = draw();
    cases.cover(job, cases.any_of(route().patterns()), cases.size(job.rank(), 1, 3), 1);
    check(job);
  }
}

TEST_P(EveryRoute, KernelsAndBoundariesByAxis) {
  for (int i = 0; i < repeats(16); ++i) {
    Job job = draw({.rank = cases.one_in(2) ? route().ranks().back() : route().ranks().front(),
                    .kernel = cases.any_of(route().smooth_kernels())});
    const Index kept = cases.integer(0, job.rank() - 1);
    for (int axis = 0; axis < job.rank(); ++axis) {
      if (axis != kept) {
        job.options.kernel[axis] = cases.any_of(std::array{Kernel::nearest(), Kernel::linear(),
                                                           cases.any_of(route().smooth_kernels()),
                                                           cases.any_of(route().smooth_kernels())});
      }
    }
    check(job);
  }
}

TEST_P(EveryRoute, LayoutsAndFillsByChannel) {
  for (const Layout layout : some_of(all_layouts, 2)) {
    for (const Index channels : some_of(std::array{1, 3, 7})) {
      Job job = draw({.channels = channels, .layout = layout});
      job.output_layout = cases.any_of(all_layouts);
      job.options.boundary[0] = Boundary::constant;
      job.options.outside = cases.one_in(2) ? Outside::fill : Outside::extend;
      job.options.fill.values.resize(channels);
      for (double& fill : job.options.fill.values) {
        fill = static_cast<double>(cases.integer(0, 127));
      }
      check(job);
    }
  }
}

TEST_P(EveryRoute, FillsThatTheInputTypeCannotHold) {
  for (const double fill : some_of(std::array{-1000.0, 0.25, 1000.0})) {
    for (const Outside outside : some_of(std::array{Outside::extend, Outside::fill})) {
      Job job = draw({.type = ElementType::uint8, .boundary = Boundary::constant});
      job.options.fill = fill;
      job.options.outside = outside;
      job.output_type = ElementType::float32;
      check(job);
    }
  }
}

TEST_P(EveryRoute, Clip) {
  for (int i = 0; i < repeats(10); ++i) {
    Job job = draw({.kernel = cases.any_of(route().smooth_kernels())});
    job.image.generate([&](const Vector&, Index channel) {
      return cases.one_in(2) ? 20 + channel : 100 + channel;
    });
    job.options.clip = true;
    job.options.fill = cases.one_in(2) ? 12 : 110;
    job.options.outside = cases.any_of(all_outside_rules);
    check(job);
  }
}

TEST_P(EveryRoute, ArgmaxOverChannels) {
  for (const Index channels : some_of(std::array{1, 2, 3, 4, 5, 9, 25})) {
    const Kernel kernel = cases.any_of(route().kernels());
    for (const Kernel& chosen : {Kernel::linear(), kernel == Kernel::label() ? Kernel{} : kernel}) {
      Job job = draw({.kernel = chosen, .channels = channels});
      job.options.argmax = true;
      job.options.fill = 99;
      job.options.outside = cases.any_of(all_outside_rules);
      job.output_type =
          cases.any_of(std::array{ElementType::uint8, ElementType::int32, ElementType::float32});
      check(job);
    }
  }
}

TEST_P(EveryRoute, ArgmaxGivesTheFirstOfATieAndNeverNaN) {
  Job job = draw({.type = ElementType::float32,
                  .kernel = cases.any_of(route().smooth_kernels()),
                  .boundary = Boundary::mirror,
                  .channels = 6});
  job.options.argmax = true;
  job.output_type = ElementType::uint8;
  const Exact no_score = std::numeric_limits<Exact>::quiet_NaN();
  const std::array<Exact, 6> scores{no_score, -9, -4, no_score, -4, -7};
  job.image.generate([&](const Vector&, Index channel) { return scores.at(channel); });
  const std::vector<Exact> winners = check(job);
  EXPECT_EQ(std::ranges::count(winners, 2), std::ssize(winners));

  job.image.generate([&](const Vector&, Index) { return no_score; });
  EXPECT_EQ(std::ranges::count(check(job), 0), std::ssize(winners));
}

TEST_P(EveryRoute, ReadyMadeCoefficients) {
  for (const Boundary boundary : some_of(all_boundaries)) {
    for (const int order : some_of(std::array{2, 3, 5})) {
      Job job = draw({.kernel = Kernel::bspline(order), .boundary = boundary});
      job.options.prefilter = false;
      check(job);
    }
  }
}

TEST_P(EveryRoute, PrefilterAloneAndThenSample) {
  for (const Boundary boundary : some_of(all_boundaries)) {
    for (const int order : some_of(std::array{3, cases.any_of(std::array{2, 4, 5})})) {
      Job job = draw({.kernel = Kernel::bspline(order), .boundary = boundary});
      job.entry = Entry::coefficients;
      job.options.outside = cases.one_in(2) ? Outside::extend : cases.any_of(all_outside_rules);
      cases.place_in_space(job, Pattern::aligned);
      check(job);
    }
  }
}

TEST_P(EveryRoute, UpdateLeavesNothingOfTheEarlierFrame) {
  for (int i = 0; i < repeats(8); ++i) {
    Job job = draw();
    job.entry = Entry::updated;
    job.options.clip = cases.one_in(2);
    check(job);
  }
}

// Whatever is forced, a job that it cannot do still comes out right.
TEST_P(EveryRoute, JobsThatTheSamplerMayDecline) {
  for (int i = 0; i < repeats(8); ++i) {
    check(draw({.rank = cases.integer(1, 3),
                .type = cases.any_of(all_types()),
                .kernel = cases.any_of(all_kernels()),
                .pattern = static_cast<Pattern>(i % 3)}));
  }
}

TEST_P(EveryDevice, AllOptionsAtOnce) {
  for (int i = 0; i < repeats(200); ++i) {
    const Pattern pattern = cases.any_of(route().patterns());
    Job job = draw({.pattern = pattern});
    const bool label = job.options.kernel[0] == Kernel::label();
    if (!label && cases.one_in(3)) {
      job.options.kernel[job.rank() - 1] = cases.any_of(route().smooth_kernels());
    }
    job.options.outside = cases.any_of(all_outside_rules);
    job.options.clip = cases.one_in(4);
    job.options.prefilter = !cases.one_in(4);
    job.options.antialias = !label && !job.points && cases.one_in(4);
    job.options.rounding = cases.one_in(4) ? Rounding::truncate : Rounding::nearest;
    job.options.threads = static_cast<int>(cases.integer(0, 3));
    job.entry = cases.one_in(6) ? Entry::updated : job.entry;
    if (cases.one_in(2)) {
      cases.place_in_space(job, pattern);
    }
    check(job);
  }
}

}  // namespace
}  // namespace texwarp::test
