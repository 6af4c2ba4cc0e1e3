// Naming, listing and choosing devices.
#include <cstdlib>
#include <iostream>
#include <texwarp/texwarp.hpp>

#include "support/refusal.hpp"

namespace texwarp::test {
namespace {

std::string path_of_a_small_job(Device device = {}) {
  std::vector<float> image{1, 2, 3, 4};
  std::vector<float> output(4);
  resample(image, Affine::translation({0.5}), output, {.device = device});
  return path();
}

/// The environment may be read only once, so `body` runs in a new process, where no GPU is visible.
/// What it returns, or the error that it throws, must match `pattern`.
void expect_in_new_process(const char* device, std::string (*body)(), const char* pattern) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto child = [&] {
    setenv("CUDA_VISIBLE_DEVICES", "", 1);
    setenv("TEXWARP_DEVICE", device, 1);
    try {
      std::cerr << body();
    } catch (const Error& error) {
      const bool says_why = std::string(error.what()).find(why_no_gpu()) != std::string::npos;
      std::cerr << (error.code() == ErrorCode::no_device && says_why ? "no device: " : "error: ")
                << error.what();
    }
    std::_Exit(0);
  };
  EXPECT_EXIT(child(), testing::ExitedWithCode(0), pattern) << "TEXWARP_DEVICE=" << device;
}

TEST(Device, ComesBackFromItsName) {
  for (const auto& [text, device] :
       {std::pair{"auto", Device{}}, std::pair{"cpu", Device::cpu()},
        std::pair{"cuda", Device::cuda()}, std::pair{"cuda:12", Device::cuda(12)}}) {
    EXPECT_EQ(Device::named(text), device);
    EXPECT_EQ(device.name(), text);
  }
}

TEST(Device, UnknownNamesAreQuoted) {
  for (const char* text : {"gpu", "", "cuda:", "cuda:-1", "cuda:1x", "cuda:99999999999", "cpu:0"}) {
    EXPECT_TRUE(
        refuses([&] { Device::named(text); }, ErrorCode::invalid_argument, {"device", text}))
        << text;
  }
}

TEST(Device, TheListStartsWithTheCpuAndExplainsAMissingGpu) {
  const std::vector<DeviceInfo> list = devices();
  ASSERT_FALSE(list.empty());
  EXPECT_EQ(list[0].device, Device::cpu());
  EXPECT_FALSE(list[0].description.empty());
  EXPECT_EQ(why_no_gpu().empty(), list.size() > 1);
}

TEST(Device, AskingForAGpuWhereThereIsNoneSaysWhy) {
  expect_in_new_process("auto", [] { return path_of_a_small_job(Device::cuda()); }, "^no device: ");
  expect_in_new_process(
      "auto",
      [] {
        std::vector<float> image(4);
        return Interpolant(image, {.device = Device::cuda(0)}).device().name();
      },
      "^no device: ");
}

TEST(Device, TheEnvironmentSetsTheDefault) {
  const auto by_default = [] { return path_of_a_small_job(); };
  expect_in_new_process("", by_default, "^cpu");
  expect_in_new_process("auto", by_default, "^cpu");
  expect_in_new_process("cpu", by_default, "^cpu");
  expect_in_new_process("cuda", by_default, "^no device: ");
  expect_in_new_process("abacus", by_default,
                        "^error: .*(TEXWARP_DEVICE.*abacus|abacus.*TEXWARP_DEVICE)");
  expect_in_new_process("cuda", [] { return path_of_a_small_job(Device::cpu()); }, "^cpu");
}

TEST(Device, AnInterpolantNamesItsDeviceAndKeepsWorkingAfterCachesAreReleased) {
  std::vector<float> image{1, 3};
  Interpolant first(image, {.kernel = Kernel::linear(), .device = Device::cpu()});
  const Interpolant moved = std::move(first);
  image = {0, 0};
  release_cached_memory();
  std::vector<float> value(1);
  moved.resample(Affine::translation({0.5}), value);
  EXPECT_EQ(value[0], 2);
  EXPECT_EQ(moved.device(), Device::cpu());
  EXPECT_TRUE(moved.path().starts_with("cpu")) << moved.path();
}

}  // namespace
}  // namespace texwarp::test
