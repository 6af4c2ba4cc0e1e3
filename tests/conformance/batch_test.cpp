// A batch equals a loop of single calls, on every route.
#include <cmath>

#include "conformance/harness/batch.hpp"
#include "conformance/harness/steps.hpp"

namespace texwarp::test {
namespace {

TEST_P(Batches, EveryKernel) {
  for (const Kernel& kernel : some_of(route().kernels(), 2)) {
    Job job = draw_grid({.kernel = kernel});
    job.options.outside = cases.any_of(all_outside_rules);
    check_batch(items_like(job));
  }
}

TEST_P(Batches, EveryType) {
  for (const ElementType type : some_of(route().types())) {
    check_batch(draw_items({.type = type}));
  }
}

TEST_P(Batches, EveryLayoutAndOrderOfItems) {
  for (const Layout layout : some_of(all_layouts)) {
    check_batch(draw_items({.channels = cases.integer(1, 3), .layout = layout}));
  }
  for (const ItemOrder order : some_of(all_item_orders)) {
    for (const int rank : some_of(route().ranks())) {
      check_batch(draw_items({.rank = rank, .layout = Layout::interleaved}), order);
    }
  }
}

TEST_P(Batches, OneTransformOrOneImageForAll) {
  for (int i = 0; i < repeats(6); ++i) {
    const Job job = draw_grid();
    check_batch({job, with_new_image(cases, job), with_new_image(cases, job)});
    check_batch({job, with_new_numbers(cases, job), with_new_numbers(cases, job)});
  }
  const Job job = draw_grid();
  check_batch({job, job});
}

TEST_P(Batches, ItemsThatAreFlippedAlignedAndTurned) {
  for (int i = 0; i < repeats(6); ++i) {
    std::vector<Job> items = draw_items();
    for (Job& item : items) {
      const bool turned = i % 2 == 1 && cases.one_in(2);
      cases.cover(item, turned ? Pattern::oblique : Pattern::aligned, items[0].grid.size, 5);
    }
    check_batch(items);
  }
}

TEST_P(Batches, EachKindOfStepForEachItemOrForAll) {
  for (const Step step : some_of(all_steps, 2)) {
    for (const StepSet own : some_of(std::array<StepSet, 3>{0b01, 0b10, 0b11})) {
      Job job = draw_grid();
      job.options.outside = cases.any_of(all_outside_rules);
      append(cases, job, step);
      const Job other = cases.one_in(3) ? job : with_new_image(cases, job);
      check_batch({job, with_new_numbers(cases, other, own), with_new_numbers(cases, job, own)});
    }
  }
}

TEST_P(Batches, ChainsInWhichSomeStepsAreShared) {
  for (int i = 0; i < repeats(8); ++i) {
    Job job = draw_grid();
    for (Index steps = cases.integer(2, 4); steps > 0; --steps) {
      append(cases, job, cases.any_of(all_steps));
    }
    const StepSet own(cases.integer(1, 31));
    const bool in_space = cases.one_in(2);
    if (in_space) {
      cases.place_in_space(job, Pattern::oblique);
    }
    // That puts a step before the others.
    const StepSet moved = in_space ? own << 1 : own;
    check_batch({job, with_new_numbers(cases, with_new_image(cases, job), moved),
                 with_new_numbers(cases, with_new_image(cases, job), moved)});
  }
}

TEST_P(Batches, ClipAndTruncationTakeTheRangeOfEachItem) {
  for (int i = 0; i < repeats(6); ++i) {
    std::vector<Job> items =
        draw_items({.type = i % 2 == 0 ? ElementType::int16 : ElementType::float32,
                    .kernel = Kernel::catmull_rom()});
    for (Exact most = 30'000; Job& item : items) {
      most /= 9;
      cases.fill_with_noise(item, -most, most);
      item.output_type = i % 3 == 0 ? ElementType::float32 : ElementType::int16;
      item.options.fill = 1;
      item.options.clip = i % 3 != 2;
      item.options.rounding = i % 3 == 0 ? Rounding::nearest : Rounding::truncate;
    }
    check_batch(items);
  }
}

TEST_P(Batches, ChannelsWithFillsOfTheirOwnAndArgmax) {
  for (const Outside outside : some_of(all_outside_rules)) {
    Job job = draw_grid({.kernel = cases.any_of(route().smooth_kernels()), .channels = 3});
    job.options.outside = outside;
    job.options.fill = {1, 2, 3};
    check_batch(items_like(job));
    job.options.fill = 2;
    job.options.argmax = true;
    check_batch(items_like(job));
  }
}

TEST_P(Batches, ANaNSpoilsOnlyItsOwnItem) {
  for (const Kernel& kernel : some_of(std::array{Kernel::keys(), Kernel::bspline(3)})) {
    std::vector<Job> items =
        draw_items({.type = ElementType::float32, .kernel = kernel, .boundary = Boundary::reflect});
    // On a gentle ramp it does not matter what the prefilter puts in the place of the NaN.
    Job& spoiled = items[cases.integer(0, 1)];
    spoiled.image.generate([](const Vector& p, Index) { return 1000 + (p[0] + p[1] - p[2]) / 2; });
    spoiled.image.set({spoiled.image.size()[0] - 1, spoiled.image.size()[1] - 1, 0}, std::nan(""));
    spoiled.tolerance = kernel == Kernel::keys() ? spoiled.tolerance : beside_gap_tolerance;
    check_batch(items);
  }
}

TEST_P(Batches, AntialiasWithAScaleForEachItem) {
  const std::vector<Affine> aligned{
      Affine{{2.5, 0, -1}, {0, 1.7, 0.3}}, Affine{{-3.1, 0, 30}, {0, 2, -2}},
      Affine{{0.7, 0, 2.2}, {0, 0.9, 1.1}}, Affine{{1.2, 0, 0.4}, {0, -4.3, 27}}};
  std::vector<Affine> mixed = aligned;
  mixed.insert(mixed.begin() + 1,
               {Affine{{0, 2.2, 0.5}, {1.6, 0, -1}}, Affine{{2.1, 0.6, -2}, {-0.5, 1.9, 4}},
                Affine{{0.8, 0.3, 1}, {-0.3, 0.8, 6}}});
  for (int i = 0; i < repeats(4); ++i) {
    Job job = draw_grid(
        {.size = cases.size(2, 25, 33), .kernel = cases.any_of(route().smooth_kernels())});
    job.options.antialias = i < 2;
    job.options.antialias_above = i < 2 ? job.options.antialias_above : 1.5;
    std::vector<Job> items;
    for (const Affine& affine : i % 2 == 0 ? mixed : aligned) {
      cases.through(items.emplace_back(with_new_image(cases, job)), affine, {13, 9});
    }
    check_items(batch_of(cases, items), items);
  }
}

TEST_P(Batches, InPlace) {
  for (int i = 0; i < repeats(5); ++i) {
    Job job = draw_grid();
    job.entry = Entry::in_place;
    job.output_type = job.image.view.type;
    job.options.outside = all_outside_rules[i % 5];
    cases.cover(job, Pattern::aligned, job.image.size(), 1);
    check_batch(items_like(job));
  }
}

TEST_P(Batches, FromAnInterpolant) {
  for (int i = 0; i < repeats(6); ++i) {
    Job job = draw_grid();
    job.entry = Entry::interpolant;
    if (i % 2 == 1) {
      append(cases, job, cases.any_of(all_steps));
    }
    check_batch({job, with_new_numbers(cases, job), with_new_numbers(cases, job)});
  }
}

}  // namespace
}  // namespace texwarp::test
