// A caller with a CUDA context of its own, as PyCUDA makes.
#include <cuda.h>
#include <dlfcn.h>

#include <texwarp/texwarp.hpp>
#include <thread>

#include "conformance/harness/gpu.hpp"
#include "kernels/runtime_kernel.hpp"
#include "support/environment.hpp"
#include "support/refusal.hpp"

namespace texwarp::test {
namespace {

template <class... Arguments>
void driver(const char* name, Arguments... arguments) {
  void* function = dlsym(dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD), name);
  ASSERT_EQ(reinterpret_cast<CUresult (*)(Arguments...)>(function)(arguments...), CUDA_SUCCESS)
      << name;
}

Interpolant ramp() {
  std::vector<float> image(40 * 30);
  for (std::size_t i = 0; i < image.size(); ++i) {
    image[i] = static_cast<float>(i % 40);
  }
  return Interpolant({image, {40, 30}}, {.device = Device::cuda()});
}

float value_at_20_5(const Interpolant& f) {
  std::vector<float> value(1);
  f.sample(std::vector{std::array{20.5F, 3.0F}}, value);
  return value[0];
}

float value_in_a_kernel(const Interpolant& f) {
  RuntimeKernel kernel(R"(#include <texwarp/device.cuh>
    extern "C" __global__ void kernel(texwarp::Cubic2D s, float* value) { *value = s(20.5F, 3.0F); })");
  const auto sampler = f.sampler<Cubic2D>();
  const Array value(1, ElementType::float32);
  const DeviceArray on_device(value, nullptr);
  kernel.launch(1, {&sampler, &on_device.view().data});
  on_device.download(nullptr);
  return static_cast<float>(value.at({}));
}

TEST(Contexts, EachKeepsItsOwnTexturesAndMayGoFirst_cuda) {
  TEXWARP_NEED_GPU();
  const Interpolant in_primary = ramp();
  // It leaves a texture of this shape in the primary context's cache.
  EXPECT_NEAR(value_in_a_kernel(ramp()), 20.5, 1e-4);

  CUcontext own = nullptr;
  driver("cuCtxCreate_v2", &own, 0U, CUdevice{0});
  const Interpolant in_own = ramp();
  EXPECT_NEAR(value_in_a_kernel(in_own), 20.5, 1e-4);
  EXPECT_NEAR(value_at_20_5(in_primary), 20.5, 1e-4);
  std::thread([&] { EXPECT_NEAR(value_at_20_5(in_own), 20.5, 1e-4); }).join();
  CUcontext current = nullptr;
  driver("cuCtxGetCurrent", &current);
  EXPECT_EQ(current, own);

  driver("cuCtxDestroy_v2", own);
  EXPECT_TRUE(
      refuses([&] { value_at_20_5(in_own); }, ErrorCode::device_failure, {"context", "destroyed"}));
  release_cached_memory();
  EXPECT_NEAR(value_at_20_5(ramp()), 20.5, 1e-4);
}

}  // namespace
}  // namespace texwarp::test
