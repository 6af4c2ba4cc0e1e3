// What the CPU back end allocates, that it gives it back, and what it does without.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "conformance/harness/tolerances.hpp"
#include "host_faults/allocator.hpp"
#include "host_faults/calls.hpp"
#include "support/overrides.hpp"
#include "support/refusal.hpp"

namespace texwarp::test {
namespace {

/// Tiles may differ from the whole job by what each may differ from the truth.
bool agree(const std::vector<float>& a, const std::vector<float>& b) {
  return std::ranges::equal(
      a, b, [](float x, float y) { return std::abs(x - y) <= 2 * float_tolerance; });
}

/// Starts a shortage at each allocation of the call in turn, and counts the calls that fail.
int starve(Calls& calls, const Calls::Call& call, std::int64_t failing) {
  call.run();
  const std::vector<float> expected = calls.output;
  int failures = 0;
  for (std::int64_t spared = 0;; ++spared) {
    std::ranges::fill(calls.output, -1.0F);
    bool felt = true;
    try {
      const Shortage shortage(spared, failing);
      call.run();
      felt = shortage.was_felt();
    } catch (const Error& error) {
      EXPECT_EQ(error.code(), ErrorCode::out_of_memory) << error.what();
      EXPECT_NE(std::string_view(error.what()).find("memory"), std::string_view::npos);
      EXPECT_TRUE(!call.onto_itself || calls.output == calls.image())
          << "it changed its image and then failed, after " << spared << " allocations";
      ++failures;
      call.run();
    }
    EXPECT_TRUE(agree(calls.output, expected)) << "after " << spared << " allocations";
    if (!felt) {
      return failures;
    }
  }
}

TEST(HostMemory, EachAllocationMayFail) {
  Calls calls({12, 10, 9});
  for (const Calls::Call& call : calls.all) {
    SCOPED_TRACE(call.name);
    // A thread keeps its latest path, and the weights of its kernels.
    call.run();
    const std::int64_t blocks = usage().blocks;
    EXPECT_GT(starve(calls, call, 1), 0);
    starve(calls, call, 1000000);
    EXPECT_EQ(usage().blocks, blocks);
  }
}

TEST(HostMemory, PointsWithNoRoomForTheirSortAreTakenAsTheyCome) {
  const std::vector<float> image{1, 2, 3, 4, 5, 6};
  const std::vector<std::array<float, 2>> points{{1, 1}, {2, 0}};
  const Interpolant function({image, {3, 2}}, {.kernel = Kernel::linear(),
                                               .device = Device::cpu(),
                                               .paths = paths_of({.binning = Binning::always})});
  std::vector<float> values(2);
  // A process's first call allocates more than later ones.
  function.sample(points, values);
  int unsorted = 0;
  bool felt = true;
  for (std::int64_t spared = 0; felt; ++spared) {
    values.assign(2, 0);
    try {
      const Shortage shortage(spared, 1);
      function.sample(points, values);
      felt = shortage.was_felt();
    } catch (const Error& error) {
      ASSERT_EQ(error.code(), ErrorCode::out_of_memory);
      continue;
    }
    EXPECT_EQ(values, (std::vector<float>{5, 3}));
    unsorted += path().find("binned") == std::string::npos ? 1 : 0;
  }
  EXPECT_GT(unsorted, 0);
  EXPECT_NE(path().find("binned"), std::string::npos);
}

TEST(HostMemory, AnUpdateThatFailsGivesTheOldValuesOrAnError) {
  const std::vector<float> ones(64, 1);
  const std::vector<float> twos(64, 2);
  const std::vector<std::array<float, 2>> points{{3, 3}};
  const Options options{.device = Device::cpu()};
  std::vector<float> value(1);
  int refusals = 0;
  for (std::int64_t spared = 0; value[0] < 1.5; ++spared) {
    Interpolant function({ones, {8, 8}}, options);
    float expected = 1;
    try {
      const Shortage shortage(spared, 1);
      function.update({twos, {8, 8}});
      expected = 2;
    } catch (const Error& error) {
      ASSERT_EQ(error.code(), ErrorCode::out_of_memory);
    }
    if (refuses([&] { function.sample(points, value); }, ErrorCode::invalid_argument, {"update"})) {
      ++refusals;
    } else {
      ASSERT_NEAR(value[0], expected, 2 * float_tolerance);
    }
  }
  EXPECT_GT(refusals, 0);
}

TEST(HostMemory, AHundredThousandInterpolantsLeaveNothing) {
  const std::vector<float> image{1, 2, 3, 4, 5, 6};
  const std::vector<std::array<float, 2>> points{{1, 1}};
  std::vector<float> value(1);
  const auto cycle = [&](int i) {
    const Options options{.kernel = i % 2 == 0 ? Kernel::bspline(3) : Kernel::nearest(),
                          .device = Device::cpu()};
    Interpolant({image, {3, 2}}, options).sample(points, value);
    return std::abs(value[0] - 5) <= 6 * float_tolerance;
  };
  ASSERT_TRUE(cycle(0) && cycle(1));
  const Usage before = usage();
  for (int i = 0; i < 100000; ++i) {
    ASSERT_TRUE(cycle(i));
  }
  EXPECT_EQ(usage().blocks, before.blocks);
  EXPECT_EQ(usage().bytes, before.bytes);
}

TEST(HostMemory, GrowsNoFasterThanTheJob) {
  const auto peaks = [](const Size& size) {
    const Calls calls(size);
    std::vector<std::pair<std::string, std::int64_t>> bytes;
    for (const Calls::Call& call : calls.all) {
      release_cached_memory();
      reset_peak();
      const std::int64_t before = usage().bytes;
      call.run();
      bytes.emplace_back(call.name, usage().peak_bytes - before);
    }
    return bytes;
  };
  const auto usual = peaks({24, 20, 18});
  const auto tenfold = peaks({48, 50, 36});
  for (std::size_t i = 0; i < usual.size(); ++i) {
    EXPECT_LE(tenfold[i].second, 10 * usual[i].second) << usual[i].first;
  }
}

}  // namespace
}  // namespace texwarp::test
