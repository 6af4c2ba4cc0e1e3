// A plan is made once, and then does what `resample` does with other arrays and other numbers.
#include <future>
#include <texwarp/texwarp.hpp>
#include <utility>

#include "conformance/harness/batch.hpp"
#include "conformance/harness/steps.hpp"
#include "reference/function.hpp"

namespace texwarp::test {
namespace {

/// The first run of the job, or of a copy, makes the plan that all later ones run.
std::shared_ptr<std::optional<Plan>> give_a_plan(Job& job) {
  const auto plan = std::make_shared<std::optional<Plan>>();
  job.call = [plan](const ImageView& image, const Transform& transform, const ImageView& output,
                    Options options) {
    // Each run has a stream of its own.
    const Stream stream = std::exchange(options.stream, nullptr);
    (*plan ? **plan : plan->emplace(image, transform, output, options))
        .run(image, transform, output, stream);
  };
  return plan;
}

TEST_P(Plans, GiveTheBitsOfOneCallAndThenTakeNewArraysAndNumbers) {
  for (int i = 0; i < repeats(15); ++i) {
    Job job = draw_grid();
    job.options.outside = cases.any_of(all_outside_rules);
    job.options.clip = i % 4 == 0 && !reference::is_discrete(job.options, job.rank());
    for (int steps = i / 5 % 3; steps > 0; --steps) {
      append(cases, job, all_steps[(i + steps) % 5]);
    }
    const Result once = run(job);
    const auto plan = give_a_plan(job);
    EXPECT_TRUE(run(job).values.has_the_bits_of(once.values)) << describe(job);
    EXPECT_EQ(plan->value().path(), once.path);
    EXPECT_TRUE(once.path.starts_with(plan->value().device().name())) << once.path;
    for (const Job& next : items_like(job)) {
      check(next);
    }
  }
}

TEST_P(Plans, FollowTheNumbersFromAlignedToTurnedToAStrongShrinkAndBack) {
  for (int i = 0; i < repeats(6); ++i) {
    const int rank = cases.any_of(route().ranks());
    Job job = draw_grid({.rank = rank, .kernel = cases.any_of(route().smooth_kernels())});
    job.options.antialias = i % 3 == 2;
    give_a_plan(job);
    const Size output = std::array{Size{41}, Size{33, 9}, Size{9, 8, 8}}.at(rank - 1);
    const double shrink = job.options.antialias ? 2.3 : 17.3;
    const Affine moves[] = {
        affine_of(rank, {{{0.7, 0, 0}, {0, 0.9, 0}, {0, 0, -0.8}}}, {-1.3, 0.4, 6.1}),
        affine_of(rank, {{{0.8, -0.5, 0.1}, {0.5, 0.8, 0}, {-0.1, 0, 0.9}}}, {2.2, -3.1, 0.3}),
        affine_of(rank, {{{shrink, 0, 0}, {0, 1.6, 0}, {0, 0, 2}}}, {-9.1, 0.4, 0.3}),
        affine_of(rank, {{{shrink, 0.9, 0}, {-0.7, shrink, 0}, {0, 0.3, 1}}}, {-9.1, 0.4, 0.3})};
    for (int turn = i; turn <= i + 4; ++turn) {
      cases.through(job, moves[turn % 4], output);
      check(job);
    }
  }
}

TEST_P(Plans, OfBatches) {
  for (int i = 0; i < repeats(5); ++i) {
    Job job = draw_grid();
    append(cases, job, all_steps[i % 5]);
    const ItemOrder order = cases.any_of(all_item_orders);
    Job planned = job;
    give_a_plan(planned);
    for (int run = 0; run < 2; ++run) {
      std::vector<Job> items(3, job);
      for (Job& item : items) {
        item = with_new_numbers(cases, with_new_image(cases, item));
      }
      Job batch = batch_of(cases, items, order);
      batch.call = planned.call;
      check_items(batch, items);
    }
  }
}

TEST_P(Plans, RunOverTheirImageAlthoughPlannedApart) {
  for (int i = 0; i < repeats(5); ++i) {
    Job job = draw_grid({.layout = Layout::interleaved});
    job.output_type = job.image.view.type;
    job.placement.image = job.placement.outputs;
    cases.cover(job, Pattern::aligned, job.image.size(), 1);
    give_a_plan(job);
    for (const Entry entry : {Entry::one_call, Entry::in_place, Entry::one_call}) {
      job.entry = entry;
      check(job);
    }
  }
}

TEST_P(BatchesOnEveryDevice, APlanIsMadeWithoutData) {
  for (int i = 0; i < repeats(10); ++i) {
    Job job = draw_grid();
    append(cases, job, all_steps[i % 5]);
    const Memory memory = route().is_gpu() ? Memory::device : Memory::host;
    job.placement = {memory, memory, memory};
    job.call = [](const ImageView& image, const Transform& transform, const ImageView& output,
                  const Options& options) {
      const auto hollow = [](ImageView view) {
        view.data = nullptr;
        return view;
      };
      Transform kinds;
      for (detail::Step step : detail::steps_of(transform)) {
        if (ImageView* field = field_of(step)) {
          *field = hollow(*field);
        }
        kinds.append(step);
      }
      const Plan plan(hollow(image), kinds, hollow(output), options);
      EXPECT_EQ(plan.device().kind, options.device.kind);
      plan.run(image, transform, output);
    };
    check(job);
  }
}

TEST_P(BatchesOnEveryDevice, APlanServesSeveralThreadsAndStreams) {
  for (const Memory memory : {Memory::host, route().is_gpu() ? Memory::device : Memory::host}) {
    Job job = draw_grid({.rank = 3, .kernel = Kernel::bspline(3)});
    job.placement = {memory, memory, memory, route().is_gpu()};
    append(cases, job, Step::displacement);
    give_a_plan(job);
    check(job);
    std::vector<std::pair<Job, Result>> serial;
    for (int thread = 0; thread < 4; ++thread) {
      const Job own = with_new_numbers(cases, with_new_image(cases, job));
      serial.emplace_back(own, run(own));
    }
    std::vector<std::future<int>> mismatches;
    mismatches.reserve(serial.size());
    for (const auto& each : serial) {
      mismatches.push_back(std::async(std::launch::async, [&each] {
        int count = 0;
        for (int i = 0; i < repeats(40); ++i) {
          count += run(each.first).values.has_the_bits_of(each.second.values) ? 0 : 1;
        }
        return count;
      }));
    }
    for (std::future<int>& count : mismatches) {
      EXPECT_EQ(count.get(), 0) << describe(job);
    }
  }
}

TEST_P(BatchesOnEveryDevice, APlanOfTilesTakesNewNumbers) {
  Job job = draw_grid({.size = Size{150, 130},
                       .type = ElementType::float32,
                       .kernel = Kernel::bspline(3),
                       .channels = 1});
  job.options.memory_budget = 50'000;
  give_a_plan(job);
  for (const double angle : {0.0, 0.7, 2.0}) {
    cases.through(job, Affine::scaling({4, 4}).then(Affine::rotation(angle, {70, 60})), {37, 33});
    check(job);
    EXPECT_TRUE(mentions(path(), "cut into")) << path();
  }
}

}  // namespace
}  // namespace texwarp::test
