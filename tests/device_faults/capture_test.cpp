// The library leaves whole a graph that its caller is capturing.
#include <cuda_runtime_api.h>

#include <future>

#include "device_faults/stage.hpp"
#include "support/environment.hpp"
#include "support/refusal.hpp"

namespace texwarp::test {
namespace {

/// In the strictest mode, which is PyTorch's. Fails the test unless it is still valid at its end.
class Capturing {
 public:
  explicit Capturing(cudaStream_t stream) : stream_(stream) {
    EXPECT_EQ(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), cudaSuccess);
  }
  Capturing(const Capturing&) = delete;
  Capturing& operator=(const Capturing&) = delete;
  ~Capturing() {
    cudaStreamCaptureMode mode = cudaStreamCaptureModeGlobal;
    EXPECT_EQ(cudaThreadExchangeStreamCaptureMode(&mode), cudaSuccess);
    EXPECT_EQ(mode, cudaStreamCaptureModeGlobal);
    cudaGraph_t graph = nullptr;
    EXPECT_EQ(cudaStreamEndCapture(stream_, &graph), cudaSuccess);
    cudaGraphDestroy(graph);
  }

 private:
  cudaStream_t stream_;
};

template <class Call>
testing::AssertionResult refuses_capture(const Call& call) {
  return refuses(call, ErrorCode::unsupported, {"captured"});
}

TEST(Capture, IsRefusedAndStaysValid) {
  TEXWARP_NEED_GPU();
  for (const char* name : {"Field", "Frames", "CutIntoTiles", "Prefilter", "Gradients", "Spline"}) {
    SCOPED_TRACE(name);
    Stage stage(scenario_named(name), Where::device);
    // Cold and then warm.
    for (int call = 0; call < 2; ++call) {
      {
        const Capturing capturing(stage.options.stream);
        EXPECT_TRUE(refuses_capture([&] { stage.run(); }));
      }
      stage.run();
    }
  }
}

TEST(Capture, LeavesSamplersAndARefusedUpdateWhole) {
  TEXWARP_NEED_GPU();
  Stage stage(scenario_named("Sampler"), Where::device);
  const Stream stream = stage.options.stream;
  Interpolant function(stage.image, stage.options);
  const std::vector<double> knots{0, 1, 2};
  const CubicSpline spline(knots, knots, {.device = Device::cuda(), .stream = stream});
  {
    const Capturing capturing(stream);
    EXPECT_TRUE(refuses_capture([&] { function.update(stage.image); }));
    EXPECT_NO_THROW(std::ignore = detail::sampler_of(function));
    EXPECT_NO_THROW(std::ignore = spline.sampler<double>());
  }
  EXPECT_NO_THROW(function.sample(stage.points, stage.values));
}

TEST(Capture, OfABlockingStreamRefusesTheDefaultOne) {
  TEXWARP_NEED_GPU();
  Stage stage(scenario_named("Interpolant"), Where::host);
  Interpolant function(stage.image, stage.options);
  cudaStream_t blocking = nullptr;
  ASSERT_EQ(cudaStreamCreateWithFlags(&blocking, cudaStreamDefault), cudaSuccess);
  {
    const Capturing capturing(blocking);
    EXPECT_TRUE(refuses_capture([&] { function.update(stage.image); }));
  }
  cudaStreamDestroy(blocking);
  EXPECT_NO_THROW(function.sample(stage.points, stage.values));
}

TEST(Capture, GoesOnWhileAnotherThreadWorksOnItsOwnStream) {
  TEXWARP_NEED_GPU();
  const Stage idle(scenario_named("Spline"), Where::device);
  for (const char* name : {"Interpolant", "Binned", "Hardware", "CutIntoTiles", "Spline"}) {
    SCOPED_TRACE(name);
    Stage stage(scenario_named(name), Where::device);
    const Capturing capturing(idle.options.stream);
    const auto twice = [&] {
      stage.run();
      stage.run();
      stage.function.reset();
    };
    EXPECT_NO_THROW(std::async(std::launch::async, twice).get());
  }
}

}  // namespace
}  // namespace texwarp::test
