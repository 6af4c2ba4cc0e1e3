// Shortages, long runs and many threads. These run on a GPU, and under the stand-in for CUDA, where
// they cannot check values.
#include <cuda_runtime_api.h>
#include <malloc.h>

#include <algorithm>
#include <cmath>
#include <future>
#include <latch>

#include "device_faults/checks.hpp"
#include "device_faults/ledger.hpp"
#include "device_faults/stage.hpp"
#include "support/environment.hpp"

namespace texwarp::test {
namespace {

/// Whether the call got through. Any other way out than for lack of memory fails the test.
bool survives(Stage& stage, Shortage::Of what, long first) {
  try {
    const Shortage shortage(what, first);
    stage.run();
    return true;
  } catch (const Error& error) {
    EXPECT_EQ(error.code(), ErrorCode::out_of_memory) << error.what();
  } catch (const std::bad_alloc&) {
    // The scenario allocates too, for its arguments.
    EXPECT_EQ(what, Shortage::Of::one_on_the_heap);
  }
  EXPECT_TRUE(Shortage::struck());
  return false;
}

void fail_in_turn(const Scenario& scenario, Shortage::Of what, Where where) {
  Stage stage(scenario, where);
  stage.rewind();
  const std::vector<float> first_contents = stage.outputs();
  stage.run();
  ASSERT_NE(path().find(scenario.path), std::string::npos) << path();
  const std::vector<float> right = stage.outputs();
  stage.clear();
  const auto before = holdings_at_rest();
  for (long first = 0; (first == 0 || Shortage::struck()) && !testing::Test::HasFailure();
       ++first) {
    SCOPED_TRACE("allocation " + std::to_string(first) +
                 (where == Where::host ? ", host arrays" : ", device arrays"));
    stage.rewind();
    if (survives(stage, what, first)) {
      EXPECT_TRUE(has_outputs(stage, right));
    } else if (mentions(scenario.name, "OverItsImage")) {
      EXPECT_TRUE(stage.outputs() == first_contents) << "a call that failed changed its image";
    }
    stage.rewind();
    stage.run();
    EXPECT_TRUE(has_outputs(stage, right)) << "in the next call";
    stage.clear();
    EXPECT_EQ(holdings_at_rest(), before);
  }
}

INSTANTIATE_TEST_SUITE_P(, EachScenario, testing::Range<std::size_t>(0, scenarios().size()),
                         [](const auto& each) { return scenarios()[each.param].name; });

TEST_P(EachScenario, AllocationsFailInTurn) {
  using enum Shortage::Of;
  for (const Shortage::Of what : {one_in_cuda, all_in_cuda, one_on_the_heap}) {
    SCOPED_TRACE("shortage " + std::to_string(static_cast<int>(what)));
    fail_in_turn(scenario, what, Where::host);
    fail_in_turn(scenario, what, Where::device);
  }
}

TEST_P(EachScenario, IsCancelledAndLeavesNothing) {
  for (const Where where : {Where::host, Where::device}) {
    Stage stage(scenario, where);
    const std::vector<float> first_contents = stage.outputs();
    stage.run();
    stage.clear();
    const auto before = holdings_at_rest();
    // A report falls due while the job is planned, and so comes at the first chance.
    bool slept = false;
    stage.options.paths = [&](std::string_view row) {
      std::this_thread::sleep_for(std::chrono::milliseconds(std::exchange(slept, true) ? 0 : 30));
      return favour_of(scenario.forced, row);
    };
    stage.options.progress = [](double done) { return done == 1; };
    stage.rewind();
    try {
      stage.run();
      EXPECT_FALSE(where == Where::host && mentions(path(), "cut into")) << path();
    } catch (const Error& error) {
      EXPECT_EQ(error.code(), ErrorCode::cancelled) << error.what();
      EXPECT_TRUE(!mentions(scenario.name, "OverItsImage") || stage.outputs() == first_contents);
    }
    stage.clear();
    EXPECT_EQ(holdings_at_rest(), before);
  }
}

TEST(Interpolant, AReadThatNoEventCanMarkIsWaitedFor) {
  TEXWARP_NEED_GPU();
  Stage stage(scenario_named("Tiles"), Where::device);
  const Interpolant function(stage.image, stage.options);
  const Shortage shortage(Shortage::Of::all_in_cuda, 0);
  function.sample(stage.points, stage.values);
  EXPECT_TRUE(Shortage::struck());
  EXPECT_EQ(cudaStreamQuery(stage.options.stream), cudaSuccess);
}

TEST(Interpolant, SixteenThreadsOnTheirOwnStreamsGetTheSerialBits) {
  TEXWARP_NEED_GPU();
  constexpr int threads = 16;
  const Scenario& scenario = scenario_named("Interpolant");
  const Stage owner(scenario, Where::device);
  const auto work = [](const Interpolant& function, const Stage& own, int job) {
    const Stream stream = own.options.stream != nullptr ? own.options.stream : cudaStreamPerThread;
    const Transform grids[] = {Affine::rotation({1, 2, 3}, 0.3, {9, 8, 7}),
                               Affine::scaling({0.6, 0.9, 0.8}), own.field};
    own.rewind();
    if (job < 3) {
      function.resample(grids[job], own.output, stream);
    } else {
      function.sample(own.points, own.values, stream);
    }
    return own.outputs();
  };
  const Interpolant alone(owner.image, owner.options);
  const std::array serial{work(alone, owner, 0), work(alone, owner, 1), work(alone, owner, 2),
                          work(alone, owner, 3)};
  // Its first calls come from all threads at once.
  const Interpolant shared(owner.image, owner.options);
  std::latch ready(threads);
  std::array<std::future<int>, threads> mismatches;
  for (int thread = 0; thread < threads; ++thread) {
    mismatches[thread] = std::async(std::launch::async, [&, thread] {
      const Stage own(scenario, thread % 4 == 0 ? Where::host : Where::device);
      ready.arrive_and_wait();
      int count = 0;
      for (int call = thread; call < thread + (kernels_run() ? 1000 : 40); ++call) {
        const std::vector<float> found = work(shared, own, call % 4);
        count += kernels_run() && found != serial[call % 4] ? 1 : 0;
      }
      return count;
    });
  }
  for (std::future<int>& count : mismatches) {
    EXPECT_EQ(count.get(), 0);
  }
}

TEST(Interpolant, AHundredThousandLivesLeaveMemoryFlat) {
  TEXWARP_NEED_GPU();
  const Scenario small{.size = {8, 6}, .options = {.clip = true}};
  Stage stages[] = {{small, Where::host}, {small, Where::device}};
  const auto live = [&](int lives) {
    for (int life = 0; life < lives; ++life) {
      Stage& stage = stages[life % 2];
      // A texture, linear memory and the samples themselves.
      stage.options.paths =
          paths_of({.storage = life % 3 == 1 ? Storage::linear : Storage::automatic});
      stage.options.kernel = life % 3 == 2 ? Kernel::nearest() : Kernel::bspline(3);
      Interpolant(stage.image, stage.options).sample(stage.points, stage.values);
    }
    EXPECT_EQ(cudaDeviceSynchronize(), cudaSuccess);
  };
  const auto heap_bytes = [] {
    return static_cast<double>(mallinfo2().uordblks + mallinfo2().hblkhd);
  };
  const auto device_bytes = [] {
    std::size_t free = 0;
    std::size_t total = 0;
    EXPECT_EQ(cudaMemGetInfo(&free, &total), cudaSuccess);
    return static_cast<double>(total - free);
  };
  live(3000);
  const auto held = holdings_at_rest();
  live(3000);
  const double heap = heap_bytes();
  const double device = device_bytes();
  constexpr int lives = 100'000;
  live(lives);
  // Half of the least that each allocator hands out: 32 bytes, and on the device 512.
  EXPECT_LT(heap_bytes() - heap, 16 * lives);
  EXPECT_LT(device_bytes() - device, 256 * lives);
  EXPECT_EQ(holdings_at_rest(), held);
}

}  // namespace
}  // namespace texwarp::test
