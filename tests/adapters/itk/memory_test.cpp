// Buffers that are missing, shared or too large, a device that is full, and leaks.
#include <itkGaussianInterpolateImageFunction.h>

#include <cstdlib>

#include "adapters/itk/peers.hpp"
#include "adapters/stress.hpp"

namespace texwarp::test {
namespace {

class Memory : public testing::Test {
 protected:
  using Plane = itk::Image<float, 2>;
  using Spline = itk::BSplineInterpolateImageFunction<Plane>;

  Memory() { peers.randomise(Warp::affine, random, 20); }

  void TearDown() override {
    for (auto* filter : peers.both()) {
      filter->SetInput(input);
    }
    peers.set_interpolator<Spline>();
    peers.randomise(Warp::affine, random, 20);
    EXPECT_TRUE(peers.agree_within(100 * float_tolerance)) << "the next update must work";
  }

  template <class Exception = itk::MemoryAllocationError>
  void expect_refusal(const std::string& cause) {
    EXPECT_THAT([&] { peers.ours->UpdateLargestPossibleRegion(); },
                testing::ThrowsMessage<Exception>(testing::HasSubstr(cause)));
    EXPECT_EQ(peers.ours->GetRoute(), itk::TexwarpRoute::NotRun);
  }

  Random random{5};
  Plane::Pointer input = random_image<Plane>(random, {.length = 20});
  Peers<Plane> peers{Device::cpu(), input};
};

TEST_F(Memory, AnOutputThatCannotFitIsRefusedWithItsSize) {
  for (const bool itks_route : {false, true}) {
    if (itks_route) {
      peers.set_interpolator<itk::GaussianInterpolateImageFunction<Plane>>();
    }
    // To ITK these are 0 and 2^33 pixels.
    peers.ours->SetSize({{1UL << 32U, 1UL << 32U}});
    expect_refusal("needs 7.37869762948e+19 bytes");
    peers.ours->SetSize({{(1UL << 32U) + 2, 1UL << 32U}});
    expect_refusal("needs 7.37869763292e+19 bytes");
    peers.ours->SetSize({{1'000'000, 1'000'000}});
    expect_refusal("needs 4e+12 bytes");
  }
}

TEST_F(Memory, AnInputThatWasNotAllocatedIsRefused) {
  const auto bare = Plane::New();
  bare->SetRegions(itk::Size<2>{{9, 8}});
  peers.ours->SetInput(bare);
  expect_refusal<itk::ExceptionObject>("[9, 8], but its buffer has 0");
}

TEST_F(Memory, TheOutputMayBeGraftedOntoTheInput) {
  peers.set_grid(*input);
  peers.itks->Update();
  peers.ours->GraftOutput(input);
  peers.ours->UpdateLargestPossibleRegion();
  EXPECT_TRUE(
      agree(elements_of(*input), elements_of(*peers.itks->GetOutput()), 100 * float_tolerance));
  // Or the next update would overwrite the input again.
  const Plane::Pointer grafted = peers.ours->GetOutput();
  grafted->DisconnectPipeline();
}

// The observer throws what a GPU that fills up after the prefilter makes the library throw.
TEST_F(Memory, UnderAutoAFullDeviceLeavesTheJobToTheCpu) {
  const char* outer = std::getenv("TEXWARP_DEVICE");
  const std::string saved = outer != nullptr ? outer : "auto";
  setenv("TEXWARP_DEVICE", "auto", 1);
  peers.set_interpolator<Spline>();
  peers.randomise(Warp::affine, random, 200);
  int failures_left = 1;
  const auto observer = peers.ours->AddObserver(itk::ProgressEvent(), [&](const itk::EventObject&) {
    if (peers.ours->GetProgress() > 0 && failures_left-- > 0) {
      throw Error(ErrorCode::out_of_memory, "the device is full");
    }
  });
  expect_refusal("the device is full");  // a device that was asked for is not replaced

  peers.ours->SetDevice({});
  failures_left = 2;
  expect_refusal("the device is full");
  failures_left = 1;
  EXPECT_TRUE(peers.agree_within(100 * float_tolerance));
  EXPECT_LT(failures_left, 0);
  EXPECT_THAT(peers.ours->GetPath(), testing::StartsWith("cpu"));
  peers.ours->RemoveObserver(observer);
  setenv("TEXWARP_DEVICE", saved.c_str(), 1);
}

TEST_F(Memory, WhenItIsShortCoefficientsComeInTilesAndAnOutputIsRefused) {
  TEXWARP_NEED_MEMORY_CAP();
  const auto large = random_image<Plane>(random, {.length = 2000});
  peers.ours->SetInput(large);
  peers.set_interpolator<Spline>();
  peers.ours->UpdateLargestPossibleRegion();
  const std::vector<double> wanted = elements_of(*peers.ours->GetOutput());
  peers.ours->ReleaseCoefficients();
  peers.ours->Modified();
  release_cached_memory();

  const MemoryCap cap(12 << 20);
  peers.ours->Update();
  EXPECT_THAT(peers.ours->GetPath(), testing::HasSubstr("cut into"));
  EXPECT_TRUE(agree(elements_of(*peers.ours->GetOutput()), wanted, 100 * float_tolerance));
  peers.ours->SetSize({{10'000, 10'000}});
  expect_refusal("needs 400000000 bytes");
}

TEST_F(Memory, CyclesOfUseLeaveTheHeapFlat) {
  const auto transform = random_transform<2>(Warp::affine, random);
  const auto cycle = [&] {
    const auto filter = Peers<Plane>::Ours::New();
    filter->SetDevice(Device::cpu());
    filter->SetInput(input);
    filter->SetTransform(transform);
    filter->SetInterpolator(Spline::New());
    filter->SetSize({{8, 8}});
    filter->Update();
  };
  EXPECT_LT(bytes_kept_by(cycle, rounds(500)), 16);
}

}  // namespace
}  // namespace texwarp::test
