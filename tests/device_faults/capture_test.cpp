// Calls on device arrays go into a CUDA graph that the caller is capturing. Others are refused, and
// leave it whole.
#include <cuda_runtime_api.h>

#include <future>

#include "device_faults/checks.hpp"
#include "device_faults/graph.hpp"
#include "support/refusal.hpp"

namespace texwarp::test {
namespace {

template <class Call>
testing::AssertionResult refuses_capture(const Call& call) {
  return refuses(call, ErrorCode::unsupported, {"captured"});
}

/// Parts that overwrite their image go by way of the host.
bool needs_the_host(std::string_view scenario) {
  return scenario == "CutIntoBricks" || scenario == "TilesOverItsImage" ||
         scenario == "GroupsOverItsImage" || scenario == "Spline";
}

/// It takes no stream, and its destructor waits for the device.
bool ends_a_capture(std::string_view scenario) { return scenario == "ResidentCopy"; }

/// Expects that the graph does to new data what a direct call does. `between` comes before it runs.
void expect_replay(Stage& stage, const Graph& graph, const std::function<void()>& between = [] {}) {
  const std::vector<float> earlier = stage.outputs();
  stage.renew();
  stage.rewind();
  stage.run();
  const std::vector<float> direct = stage.outputs();
  EXPECT_TRUE(direct != earlier || !kernels_run());
  between();
  stage.rewind();
  graph.launch(stage.options.stream);
  EXPECT_TRUE(has_outputs(stage, direct));
}

/// An `Interpolant` cannot be made during a capture, so the scenarios that use one get it first.
void prepare(Stage& stage) {
  constexpr std::array users{"Interpolant", "Gradients", "Sampler", "NearestSampler"};
  if (std::ranges::count(users, std::string_view(stage.scenario.name)) > 0) {
    stage.function.emplace(stage.image, stage.options);
  }
}

TEST_P(EachScenario, IsCapturedColdAndWarmAndReplayedOrElseRefused) {
  if (ends_a_capture(scenario.name)) {
    GTEST_SKIP() << "it cannot be captured";
  }
  for (const bool through_a_plan : {false, true}) {
    Stage stage(scenario, Where::device);
    stage.through_a_plan = through_a_plan;
    release_cached_memory();
    prepare(stage);
    for (const char* state : {"cold", "warm"}) {
      SCOPED_TRACE(std::string(state) + (through_a_plan ? ", through a plan" : ""));
      if (needs_the_host(scenario.name)) {
        const Graph graph(stage.options.stream,
                          [&] { EXPECT_TRUE(refuses_capture([&] { stage.run(); })); });
        stage.run();
        continue;
      }
      const Graph graph(stage.options.stream, [&] { stage.run(); });
      EXPECT_GT(graph.kernels(), 0);
      expect_replay(stage, graph);
      expect_replay(stage, graph);
    }
  }
}

TEST_P(EachScenario, AGraphOutlivesAllThatMadeItAndThenLeavesNothing) {
  if (needs_the_host(scenario.name) || ends_a_capture(scenario.name)) {
    GTEST_SKIP() << "it cannot be captured";
  }
  Stage stage(scenario, Where::device);
  Stage other(scenario, Where::device);
  other.renew();
  other.renew();
  other.run();
  other.clear();
  const auto before = holdings_at_rest();
  for (const bool through_a_plan : {false, true}) {
    stage.through_a_plan = through_a_plan;
    prepare(stage);
    stage.run();
    const Graph graph(stage.options.stream, [&] { stage.run(); });
    expect_replay(stage, graph, [&] {
      stage.clear();
      // These would take over memory that was given up too early.
      other.run();
      other.clear();
      release_cached_memory();
      other.run();
    });
    other.clear();
  }
  EXPECT_TRUE(comes_true([&] { return holdings_at_rest() == before; }))
      << testing::PrintToString(holdings()) << " after " << testing::PrintToString(before);
}

TEST(Capture, OfTheFirstCallOfAProcess) {
  TEXWARP_NEED_GPU();
  afresh([] {
    Stage stage(scenario_named("Batch"), Where::device);
    expect_replay(stage, Graph(stage.options.stream, [&] { stage.run(); }));
  });
}

TEST(Capture, ABatchHasAsManyKernelsWhateverItsItems) {
  TEXWARP_NEED_GPU();
  for (const char* kernel : {"nearest", "linear", "bspline3", "lanczos3"}) {
    for (const Size& size : {Size{40 * 50}, Size{30, 40 * 20}, Size{12, 10, 40 * 9}}) {
      const Kernel named = Kernel::named(kernel);
      const Scenario scenario{.size = size, .options = {.kernel = named, .clip = named.taps() > 2}};
      const Stage s(scenario, Where::device);
      const auto kernels_for = [&](Index items, bool deformed) {
        const auto some = [&](const ImageView& view) { return as_batch(view, 40).batch(items); };
        PerItem<Affine> zooms;
        for (Index i = 0; i < items; ++i) {
          zooms.each.push_back(Affine::scaling({0.9 - 0.01 * static_cast<double>(i % 3)}));
        }
        const Transform transform =
            deformed ? Transform{zooms, DisplacementField{some(s.field.field)}} : zooms;
        const auto call = [&] { resample(some(s.image), transform, some(s.output), s.options); };
        return Graph(s.options.stream, call).kernels();
      };
      for (const bool deformed : {false, true}) {
        EXPECT_EQ(kernels_for(3, deformed), kernels_for(40, deformed)) << path();
      }
    }
  }
}

TEST(Capture, RefusesHostArraysAndANewInterpolant) {
  TEXWARP_NEED_GPU();
  Stage stage(scenario_named("Sampler"), Where::device);
  const Stage host(stage.scenario, Where::host);
  const Options& options = stage.options;
  Interpolant function(stage.image, options);
  const Plan plan(host.image, {}, stage.output, options);
  const std::vector<double> knots{0, 1, 2};
  const CubicSpline spline(knots, knots, {.device = Device::cuda(), .stream = options.stream});
  const Graph graph(options.stream, [&] {
    EXPECT_TRUE(refuses_capture([&] { resample(host.image, {}, stage.output, options); }));
    EXPECT_TRUE(refuses_capture([&] { resample(stage.image, {}, host.output, options); }));
    EXPECT_TRUE(refuses_capture([&] { resample(stage.image, host.field, stage.output, options); }));
    EXPECT_TRUE(refuses_capture([&] { plan.run(host.image, {}, stage.output); }));
    EXPECT_TRUE(refuses_capture([&] { prefilter(host.image, stage.output, options); }));
    EXPECT_TRUE(refuses_capture([&] { function.sample(host.points, stage.values); }));
    EXPECT_TRUE(refuses_capture([&] { function.update(host.image); }));
    EXPECT_TRUE(refuses_capture([&] { Interpolant(stage.image, options); }));
    EXPECT_NO_THROW(std::ignore = detail::sampler_of(function));
    EXPECT_NO_THROW(std::ignore = spline.sampler<double>());
  });
  EXPECT_EQ(graph.kernels(), 0);
  EXPECT_NO_THROW(function.sample(stage.points, stage.values));
}

TEST(Capture, OfABlockingStreamRefusesTheDefaultOne) {
  TEXWARP_NEED_GPU();
  Stage stage(scenario_named("Interpolant"), Where::host);
  Interpolant function(stage.image, stage.options);
  cudaStream_t blocking = nullptr;
  ASSERT_EQ(cudaStreamCreateWithFlags(&blocking, cudaStreamDefault), cudaSuccess);
  const Graph graph(blocking,
                    [&] { EXPECT_TRUE(refuses_capture([&] { function.update(stage.image); })); });
  cudaStreamDestroy(blocking);
  EXPECT_NO_THROW(function.sample(stage.points, stage.values));
}

TEST(Capture, GoesOnWhileAnotherThreadWorksOnItsOwnStream) {
  TEXWARP_NEED_GPU();
  const Stage idle(scenario_named("Spline"), Where::device);
  for (const char* name : {"Interpolant", "Binned", "Hardware", "CutIntoTiles", "Spline"}) {
    SCOPED_TRACE(name);
    Stage stage(scenario_named(name), Where::device);
    const auto twice = [&] {
      stage.run();
      stage.run();
      stage.function.reset();
    };
    const Graph graph(idle.options.stream, [&] { std::async(std::launch::async, twice).get(); });
    EXPECT_EQ(graph.kernels(), 0);
  }
}

}  // namespace
}  // namespace texwarp::test
