// Machines that the stand-in for CUDA makes up: GPUs that are small, full, old, broken or several.
#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <numeric>
#include <thread>

#include "api/one_call.hpp"
#include "cuda/runtime/census.hpp"
#include "cuda/runtime/gpu.hpp"
#include "device_faults/checks.hpp"
#include "device_faults/ledger.hpp"
#include "device_faults/stage.hpp"
#include "device_faults/stand_in/machine.hpp"
#include "support/refusal.hpp"

namespace texwarp::test {
namespace {

using stand_in::gpus;

bool ran(std::string_view words) { return path().find(words) != std::string::npos; }

std::shared_ptr<void> device_memory(std::size_t bytes) {
  void* memory = nullptr;
  EXPECT_EQ(cudaMalloc(&memory, bytes), cudaSuccess);
  return {memory, cudaFree};
}

/// Expects that the call launches a kernel, which the stand-in checks.
void launches(const std::function<void()>& call) {
  const long before = stand_in::current_gpu()->launches;
  call();
  EXPECT_GT(stand_in::current_gpu()->launches, before) << path();
}

TEST(Launches, FitTheSharedMemoryOfEachGeneration) {
  afresh([] {
    // Compute capability 9.0 and 10.0; 8.0; 8.6, 8.9 and 12.0; 7.5.
    gpus = {{{228, 1}, {164, 1}, {100, 1}, {64, 0}}};
    for (int ordinal = 0; ordinal < 4; ++ordinal) {
      cudaSetDevice(ordinal);
      for (const char* kernel :
           {"nearest", "linear", "keys", "bspline5", "lanczos3", "lanczos4", "lanczos5"}) {
        for (const Size& size : {Size{300}, Size{40, 30}, Size{20, 18, 16}}) {
          const Scenario scenario{.size = size, .options = {.kernel = Kernel::named(kernel)}};
          Stage s(scenario, Where::device);
          for (const auto sampler : {Sampler::automatic, Sampler::tiles, Sampler::marching}) {
            s.options.paths = paths_of({.sampler = sampler, .binning = Binning::always});
            const Interpolant function(s.image, s.options);
            launches([&] { function.sample(s.points, s.values); });
            for (int step = 0; step < 23; ++step) {
              const double scale = 0.2 * std::pow(1.2, step);
              const Affine zoom = Affine::scaling(
                  Vector{scale, size.rank() > 1 ? scale : 1, size.rank() > 2 ? scale : 1});
              launches([&] { function.resample(zoom, s.output); });
              launches([&] { resample(s.image, zoom, s.output, s.options); });
            }
          }
        }
      }
      for (Index knots = 1000; knots < 20000; knots += knots / 4) {
        std::vector<float> x(knots);
        std::iota(x.begin(), x.end(), 0);
        const auto many = device_memory(4 << 20);
        const ImageView queries(static_cast<float*>(many.get()), 1 << 20);
        launches([&] { CubicSpline(x, x).sample(queries, queries); });
      }
    }
  });
}

TEST(Launches, CoverAnAxisThatIsPastTheLimitsOfAGrid) {
  constexpr Index length = 5'000'000;
  const auto input = device_memory(length);
  const auto output = device_memory(length);
  for (const Size& size : {Size{1, length}, Size{1, 1, length}}) {
    const ImageView image(input.get(), ElementType::uint8,
                          size.rank() == 2 ? Size{9, 9} : Size{9, 9, 9});
    for (const char* kernel : {"label", "linear", "cubic"}) {
      for (const auto sampler : {Sampler::automatic, Sampler::general, Sampler::tiles}) {
        launches([&] {
          resample(image, {}, {output.get(), image.type, size},
                   {.kernel = Kernel::named(kernel), .paths = paths_of({sampler})});
        });
      }
    }
    const auto coefficients = device_memory(length * sizeof(float));
    launches([&] {
      prefilter({input.get(), image.type, size}, {coefficients.get(), ElementType::float32, size});
    });
  }
}

TEST(Staging, CarriesTheBytesOfAStridedArrayThereAndBack) {
  // More chunks than are in flight at once. With no kernel, `keep` keeps every output.
  const Size size{3001, 3000};
  std::vector<int> array(3003 * 3000);
  std::iota(array.begin(), array.end(), 0);
  const ImageView view = ImageView(array.data(), size).with_strides({1, 3003});
  const std::vector<int> before = array;
  const Options options{
      .kernel = Kernel::nearest(), .outside = Outside::keep, .device = Device::cuda()};
  resample(ImageView(before.data(), {2, 2}), {}, view, options);
  EXPECT_TRUE(array == before);
  const detail::ResidentCopy copy(view, Device::cuda());
  for (Index y = 0; y < size[1]; ++y) {
    ASSERT_EQ(std::memcmp(static_cast<int*>(copy.view().data) + y * size[0], &array[y * 3003],
                          size[0] * sizeof(int)),
              0)
        << y;
  }
}

TEST(AFullGpu, JobsAreCutOrGoToTheCpu) {
  const Size size{100, 100, 60};
  std::vector<float> image(size.count(), 5);
  std::vector<float> output(size.count());
  const auto turn = [&](const Options& options) {
    resample({image, size}, Affine::rotation({1, 2, 3}, 0.1, {50, 50, 30}), {output, size},
             options);
  };
  turn({.device = Device::cuda()});
  release_cached_memory();
  const std::size_t at_rest = gpus[0].used;
  turn({.device = Device::cuda(), .memory_budget = 2'000'000});
  EXPECT_LE(gpus[0].used - at_rest, 2'000'000) << path();
  release_cached_memory();

  const auto most = device_memory(gpus[0].memory - at_rest - 2'000'000);
  turn({.device = Device::cuda()});
  EXPECT_TRUE(ran("cuda:0") && ran("cut into")) << path();
  EXPECT_TRUE(refuses([&] { Interpolant({image, size}, {.device = Device::cuda()}); },
                      ErrorCode::out_of_memory, {"bytes"}));
  EXPECT_EQ(Interpolant({image, size}).device(), Device::cpu());
  release_cached_memory();
  const auto rest = device_memory(2'000'000);
  EXPECT_TRUE(refuses([&] { turn({.device = Device::cuda()}); }, ErrorCode::out_of_memory, {}));
}

TEST(AFullGpu, AStartThatFailsLeavesNothingBehind) {
  afresh([] {
    const auto before = holdings();
    for (long first = 0; first < 3; ++first) {
      const Shortage shortage(Shortage::Of::one_in_cuda, first);
      EXPECT_TRUE(refuses([] { detail::cuda::backend(0); }, ErrorCode::out_of_memory, {}));
      EXPECT_EQ(holdings(), before) << first;
    }
    Stage(scenarios()[0], Where::host).run();
  });
}

TEST(AFullGpu, AutoDoesNotTryAFailedStartForEachJob) {
  afresh([] {
    const std::vector<float> image(1'000'000);
    const auto device_for = [&](Device wanted) {
      return Interpolant({image, {100, 100, 100}},
                         {.kernel = Kernel::lanczos(5), .device = wanted, .threads = 1})
          .device();
    };
    for (const bool tries : {true, false}) {
      const Shortage shortage(Shortage::Of::one_in_cuda, 0);
      EXPECT_EQ(device_for({}), Device::cpu());
      EXPECT_EQ(Shortage::struck(), tries);
    }
    EXPECT_EQ(device_for(Device::cuda()), Device::cuda(0));
  });
}

TEST(SeveralGpus, AJobOnOneStartsNoOtherAndLeavesTheThreadAsItWas) {
  std::thread([] {
    for (const Scenario& scenario : scenarios()) {
      Stage(scenario, Where::host, Device::cuda(1)).run();
      ASSERT_TRUE(ran("cuda:1") && stand_in::current_gpu() == nullptr) << scenario.name;
    }
  }).join();
}

TEST(SeveralGpus, ThoseThatAreUnfitAreRefusedAndTheOthersServe) {
  afresh([] {
    gpus[0].architecture = 61;
    gpus[1].has_pools = false;
    const auto refused = [](int ordinal, std::string_view why) {
      return refuses([&] { Stage(scenarios()[0], Where::host, Device::cuda(ordinal)).run(); },
                     ErrorCode::no_device, {why});
    };
    EXPECT_TRUE(refused(0, "61, but texwarp needs 70"));
    EXPECT_TRUE(refused(1, "memory pools"));
    EXPECT_TRUE(refused(8, "only 8"));
    EXPECT_EQ(why_no_gpu(), "");
    EXPECT_EQ(devices().at(1).device, Device::cuda(2));
    Stage(scenarios()[0], Where::host).run();
    EXPECT_TRUE(ran("cuda:2")) << path();
  });
}

TEST(AnOldGpu, IsNoGpuAndSaysWhatToBuild) {
  afresh([] {
    const int old = detail::cuda::oldest_architecture() - 1;
    gpus.fill({.architecture = old});
    EXPECT_TRUE(old < 70 || why_no_gpu().ends_with("CUDAARCHS=" + std::to_string(old)))
        << why_no_gpu();
    EXPECT_EQ(devices().size(), 1);
    const std::vector<float> image(8);
    EXPECT_EQ(Interpolant(image).device(), Device::cpu());
    EXPECT_TRUE(refuses([&] { Interpolant(image, {.device = Device::cuda()}); },
                        ErrorCode::no_device, {"architecture"}));
  });
}

TEST(ABrokenGpu, FailsCallsUntilItIsResetAndThenGivesItsPoolBack) {
  afresh([] {
    Stage stage(scenarios()[0], Where::host);
    const Interpolant older(stage.image, stage.options);
    gpus[0].fault = cudaErrorIllegalAddress;
    for (const Scenario& scenario : scenarios()) {
      EXPECT_TRUE(
          refuses([&] { Stage(scenario, Where::host).run(); }, ErrorCode::device_failure, {}));
    }
    cudaSetDevice(0);
    cudaDeviceReset();
    EXPECT_TRUE(refuses([&] { older.sample(stage.points, stage.values); },
                        ErrorCode::device_failure, {"reset"}));
    EXPECT_GT(gpus[0].used, 0);
    release_cached_memory();
    EXPECT_EQ(gpus[0].used, 0);
    stage.run();
  });
}

TEST(AForkedChild, HasAGpuOnlyIfItsParentHadNotStartedCuda) {
  afresh([] {
    const auto child_has_a_gpu = [] {
      if (fork() == 0) {
        std::_Exit(why_no_gpu().empty() ? 0 : 1);
      }
      int status = 0;
      return wait(&status) > 0 && status == 0;
    };
    release_cached_memory();
    EXPECT_TRUE(child_has_a_gpu());
    EXPECT_EQ(why_no_gpu(), "");
    EXPECT_FALSE(child_has_a_gpu());
  });
}

}  // namespace
}  // namespace texwarp::test
