// What happens when memory or a texture is too small, and volumes past 32-bit indices.
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <numeric>
#include <texwarp/texwarp.hpp>

#include "conformance/hardware_bounds.hpp"
#include "conformance/harness/fixtures.hpp"
#include "conformance/harness/gpu.hpp"
#include "core/bulk_copy.hpp"
#include "reference/function.hpp"
#include "support/environment.hpp"
#include "support/large_volumes.hpp"
#include "support/refusal.hpp"

namespace texwarp::test {
namespace {

using enum ElementType;

class ScopedVariable {
 public:
  ScopedVariable(const char* name, const char* value) : name_(name) { setenv(name, value, 1); }
  ScopedVariable(const ScopedVariable&) = delete;
  ScopedVariable& operator=(const ScopedVariable&) = delete;
  ~ScopedVariable() { unsetenv(name_); }

 private:
  const char* name_;
};

bool was_cut() { return path().find("cut into") != std::string::npos; }

/// A ramp, which any B-spline gives back away from the edges.
struct Ramp {
  explicit Ramp(const Size& lengths)
      : size(lengths), image(size.count()), output(size.count(), -1) {
    for (Index i = 0; i < size.count(); ++i) {
      image[i] = static_cast<float>(i % size[0]);
    }
  }

  void shift(Options options) {
    options.boundary = Boundary::mirror;
    resample({image, size}, Affine::translation({0.25, 0.5}), {output, size}, options);
  }
  [[nodiscard]] bool is_shifted() const {
    for (Index i = 0; i < size.count(); ++i) {
      const bool inner = i % size[0] > 12 && i % size[0] < size[0] - 13;
      if (inner && !(std::abs(output[i] - image[i] - 0.25) <= float_tolerance * size[0])) {
        return false;
      }
    }
    return true;
  }

  Size size;
  std::vector<float> image;
  std::vector<float> output;
};

TEST_P(EveryDevice, ABudgetThatIsTooSmallIsAnErrorBeforeAnythingIsWritten) {
  Ramp ramp({200, 100});
  EXPECT_TRUE(refuses([&] { ramp.shift({.device = route().device, .memory_budget = 999}); },
                      ErrorCode::out_of_memory, {"smallest tile", "budget", "999"}));
  EXPECT_EQ(std::ranges::count(ramp.output, -1), ramp.size.count());
}

TEST_P(EveryDevice, TheBudgetMayComeFromTheEnvironment) {
  Ramp ramp({200, 100});
  const Options options{.device = route().device};
  for (const char* budget : {"50000", "50kB", "0.05 MB", "49KiB", "5e-5g"}) {
    const ScopedVariable variable("TEXWARP_MEMORY_BUDGET", budget);
    ramp.shift(options);
    EXPECT_TRUE(was_cut() && ramp.is_shifted()) << budget;
    ramp.shift({.device = route().device, .memory_budget = 1000000});
    EXPECT_FALSE(was_cut()) << budget;
  }
  for (const char* budget : {"0", "-5", "lots", "2 GBs", "2X", "nan"}) {
    const ScopedVariable variable("TEXWARP_MEMORY_BUDGET", budget);
    EXPECT_TRUE(refuses([&] { ramp.shift(options); }, ErrorCode::invalid_argument,
                        {"TEXWARP_MEMORY_BUDGET", budget}));
  }
}

/// In a process of its own, which may grow by `bytes`.
int shift_within(Index bytes) {
  Ramp ramp({4000, 2500});
  Index pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  const auto most = static_cast<rlim_t>(pages * sysconf(_SC_PAGESIZE) + bytes);
  const rlimit limit{most, most};
  setrlimit(RLIMIT_AS, &limit);
  ramp.shift({.device = Device::cpu(), .threads = 1});
  return was_cut() && ramp.is_shifted() ? 0 : 1;
}

TEST(HostMemory, AJobWhoseAllocationFailsIsDoneInTiles) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  GTEST_SKIP() << "a sanitizer cannot work under a cap on the address space";
#endif
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  // In one of these a tile's block just fits, and leaves no room for anything else.
  for (Index bytes = 11 << 20; bytes <= 13 << 20; bytes += 1 << 18) {
    EXPECT_EXIT(std::_Exit(shift_within(bytes)), testing::ExitedWithCode(0), "") << bytes;
  }
}

TEST(HostMemory, BulkCopiesOfRowsAtAnyAlignment) {
  constexpr Index pitch = 1013;
  constexpr Index length = 1001;
  constexpr Index rows = 34000;
  const auto source = large_noise<std::uint8_t>(pitch * rows);
  std::vector<std::uint8_t> target(pitch * rows);
  const auto rows_of = [&](std::uint8_t* data) {
    return detail::Array{data + 3, uint8, {{length, rows, 1}}, {{1, pitch, 0}}, 1, 0};
  };
  constexpr Index begin = 5 * length + 990;
  constexpr Index end = 99 * length + 7;
  std::vector<std::byte> packed(end - begin);
  detail::pack_in_bulk(rows_of(source.get()), begin, end, packed.data());
  detail::unpack_in_bulk(packed.data(), begin, end, rows_of(target.data()));
  for (Index i = 3; i < 101 * pitch; ++i) {
    const Index x = (i - 3) % pitch;
    const Index element = (i - 3) / pitch * length + x;
    const bool copied = x < length && element >= begin && element < end;
    ASSERT_EQ(target[i], copied ? source[i] : 0) << i;
    ASSERT_TRUE(!copied || packed[element - begin] == std::byte{source[i]}) << i;
  }
}

TEST_P(EveryDevice, AxesWithAStrideOfZero) {
  const std::vector<float> row{3, 1, 4, 1, 5};
  std::vector<float> output(5 * 4 * 3 * 2);
  resample(ImageView(row.data(), {4, 5, 3}, 2).with_strides({0, 1, 0}, 0), {},
           {output, {4, 5, 3}, 2}, {.device = route().device});
  for (std::size_t i = 0; i < output.size(); ++i) {
    EXPECT_NEAR(output[i], row[i / 8 % 5], 5 * float_tolerance) << i;
  }
}

/// In a process that has not started CUDA. 0 if there is no GPU.
int calls_until_auto_takes_the_gpu() {
  setenv("TEXWARP_DEVICE", "auto", 1);
  Ramp ramp({1000, 1000});
  for (int call = 1; call < 200; ++call) {
    ramp.shift({.kernel = Kernel::lanczos(4), .threads = 1});
    if (path().starts_with("cuda")) {
      return call;
    }
  }
  return 0;
}

TEST(AutoDevice, ALoopOfJobsStartsTheGpuAlthoughOneWouldNot) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  // The child runs this test from its start, and asking for a GPU would start CUDA there.
  if (std::getenv("TEXWARP_TEST_IN_CHILD") == nullptr) {
    TEXWARP_NEED_GPU();
  }
  const ScopedVariable child("TEXWARP_TEST_IN_CHILD", "1");
  EXPECT_EXIT(std::_Exit(calls_until_auto_takes_the_gpu() > 1 ? 0 : 1), testing::ExitedWithCode(0),
              "");
}

TEST_P(Gpu, AnInterpolantPastTheBudgetTakesTheCpuIfItMay) {
  const Ramp ramp({300, 200});
  const ImageView image{ramp.image, ramp.size};
  EXPECT_TRUE(
      refuses([&] { Interpolant(image, {.device = Device::cuda(), .memory_budget = 9999}); },
              ErrorCode::out_of_memory, {"Interpolant", "budget", "9999"}));
  const ScopedVariable variable("TEXWARP_DEVICE", "auto");
  EXPECT_EQ(Interpolant(image).device().kind, Device::Kind::cuda);
  EXPECT_EQ(Interpolant(image, {.memory_budget = 9999}).device(), Device::cpu());
}

TEST_P(Gpu, AloneANearlyFullDevice) {
  if (effort() == Effort::quick) {
    GTEST_SKIP() << "too large for a quick run";
  }
  Ramp ramp({512, 512, 400});
  const ImageView image{ramp.image, ramp.size};
  // Kernels are loaded when they first run.
  ramp.shift({.device = Device::cuda(), .memory_budget = 1 << 27});
  release_cached_memory();
  const auto taken = allocate_on_device(free_device_bytes() - (std::size_t{300} << 20U));

  std::ranges::fill(ramp.output, -1);
  ramp.shift({.device = Device::cuda()});
  EXPECT_TRUE(was_cut() && path().starts_with("cuda")) << path();
  EXPECT_TRUE(ramp.is_shifted());

  const ScopedVariable variable("TEXWARP_DEVICE", "auto");
  EXPECT_EQ(Interpolant(image).device(), Device::cpu());
  EXPECT_TRUE(refuses([&] { Interpolant(image, {.device = Device::cuda()}); },
                      ErrorCode::out_of_memory, {"bytes"}));
}

TEST_P(Gpu, AloneACubicResampleTakesTwoAndAHalfCopiesAtMost) {
  if (effort() == Effort::quick) {
    GTEST_SKIP() << "it reads an image that nothing has written, which initcheck reports";
  }
  const Size size{400, 400, 400};
  const auto bytes = static_cast<std::size_t>(size.count()) * sizeof(float);
  const auto image = allocate_on_device(bytes);
  const auto output = allocate_on_device(bytes);
  const auto turn = [&] {
    resample({image.get(), float32, size}, Affine::rotation({1, 2, 3}, 0.5, middle_of(size)),
             {output.get(), float32, size});
  };
  // Kernels are loaded when they first run, and the pool keeps all that it has held.
  turn();
  release_cached_memory();
  const std::size_t before = free_device_bytes();
  turn();
  EXPECT_GT(before - free_device_bytes(), bytes);
  EXPECT_LE(before - free_device_bytes(), bytes * 5 / 2);
}

TEST_P(Gpu, HardwarePastTheLimitsOfATexture) {
  for (const auto& [size, channels] :
       {std::pair{Size{40000, 5}, 1}, {Size{4, 3, 17000}, 1}, {Size{9, 8}, 2100}}) {
    Job job =
        draw({.size = size, .type = float32, .kernel = Kernel::linear(), .channels = channels});
    job.entry = Entry::one_call;
    job.options.precision = Precision::hardware;
    job.tolerance = hardware_bounds[0].noise;
    const Size output = size.rank() == 2 ? Size{channels > 1 ? 4 : 500, 3} : Size{3, 2, 200};
    cases.through(job,
                  Affine::scaling(size.rank() == 2 ? Vector{80.3, 1.1} : Vector{1.1, 1.1, 85.3}),
                  output);
    check(job);
    EXPECT_TRUE(was_cut()) << path();
  }
}

TEST_P(Gpu, PinnedHostArraysMayChangeOnceTheCallReturns) {
  const Size size{1500, 1000};
  const std::size_t bytes = size.count() * sizeof(float);
  const auto pinned = allocate_pinned(2 * bytes);
  auto* image = reinterpret_cast<float*>(pinned.get());
  float* output = image + size.count();
  const auto device = allocate_on_device(bytes);
  const ImageView between{reinterpret_cast<float*>(device.get()), size};
  const OwnedStream stream = make_stream();
  const Options options{
      .kernel = Kernel::nearest(), .device = Device::cuda(), .stream = stream.get()};
  for (const bool busy : {false, true}) {
    std::iota(image, output, busy ? 7.0F : 0.0F);
    const std::vector<float> expected(image, output);
    {
      const auto gate =
          busy ? std::make_unique<Gate>(stream.get(), std::chrono::seconds(2)) : nullptr;
      resample({image, size}, {}, between, options);
      std::fill(image, output, -1);
    }
    resample(between, {}, {output, size}, options);
    EXPECT_TRUE(std::ranges::equal(expected, std::span(output, size.count()))) << busy;
  }
}

TEST_P(Gpu, MoreThan2To32Voxels) {
  if (effort() == Effort::quick) {
    GTEST_SKIP() << "too large for a quick run";
  }
  const Size size{2048, 2000, 1100};
  const auto voxels = large_noise<std::uint8_t>(size.count());
  const auto output = large_noise<std::uint8_t>(size.count());
  const ImageView image{voxels.get(), size};
  const Affine turn = Affine::rotation({1, 2, 3}, 0.01, {2040, 1990, 1090});
  const Affine zoom = Affine::scaling({0.999, 0.998, 0.997}, {1.3, 2.2, 3.1});
  const std::tuple<Kernel, Affine, std::size_t> jobs[] = {{Kernel::bspline(3), turn, 0},
                                                          {Kernel::bspline(3), zoom, 0},
                                                          {Kernel::nearest(), turn, 0},
                                                          {Kernel::bspline(3), turn, 1000000000}};
  for (const auto& [kernel, transform, budget] : jobs) {
    const Options options{.kernel = kernel,
                          .boundary = Boundary::mirror,
                          .device = Device::cuda(),
                          .memory_budget = budget};
    resample(image, transform, {output.get(), size}, options);
    for (int probe = 0; probe < 8; ++probe) {
      const auto near_end = [&](int a) { return size[a] - 1 - cases.integer(0, 5 * probe); };
      const Cell at{near_end(0), near_end(1), near_end(2)};
      const Index offset = at[0] + size[0] * (at[1] + size[1] * at[2]);
      ASSERT_GT(offset, Index{1} << 32);
      const double value = values_near(image, options, transform(reference::centre_of(at)))[0];
      EXPECT_NEAR(output[offset], std::clamp(value, 0.0, 255.0), 0.5 + 255 * float_tolerance)
          << path();
    }
  }
  release_cached_memory();
}

}  // namespace
}  // namespace texwarp::test
