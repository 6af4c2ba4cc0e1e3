// Where the scratch memory of a call on a GPU comes from, and how much of it stays afterwards.
#include <cuda_runtime_api.h>

#include <atomic>

#include "device_faults/checks.hpp"
#include "support/refusal.hpp"

namespace texwarp::test {
namespace {

TEST_P(EachScenario, AWarmPlanNeitherAllocatesNorWaits) {
  Stage stage(scenario, Where::device);
  stage.through_a_plan = true;
  stage.run();
  if (!stage.plan || scenario.options.memory_budget > 0) {
    GTEST_SKIP() << "it is not a whole job of `resample`";
  }
  for (int run = 0; run < 5; ++run) {
    stage.rewind();
    const std::pair before{allocations(), waits()};
    stage.run();
    EXPECT_EQ(std::pair(allocations(), waits()), before) << "run " << run << " by " << path();
  }
}

/// An allocator with room for `most` bytes in all.
struct Lender {
  std::size_t most = std::size_t{1} << 30U;
  std::atomic<std::size_t> lent = 0;
  std::atomic<int> loans = 0;

  [[nodiscard]] Allocator allocator() {
    return [this](std::size_t bytes, Device device, Stream) -> std::shared_ptr<void> {
      EXPECT_EQ(device, Device::cuda(0));
      void* memory = nullptr;
      if (bytes > most - lent || cudaMalloc(&memory, bytes) != cudaSuccess) {
        return nullptr;
      }
      lent += bytes;
      ++loans;
      return {memory, [this, bytes](void* owned) {
                cudaDeviceSynchronize();
                cudaFree(owned);
                lent -= bytes;
              }};
    };
  }
};

TEST(Allocator, TakesThePlaceOfThePool) {
  TEXWARP_NEED_GPU();
  afresh([] {
    for (const char* name : {"Tiles", "OverItsImage", "Field", "Smoothed", "Separable", "Binned",
                             "Plan", "Batch", "BatchOfFields", "CutIntoTiles", "CutIntoBricks"}) {
      for (const Where where : {Where::host, Where::device}) {
        SCOPED_TRACE(name + std::string(where == Where::host ? ", host" : ", device"));
        Stage stage(scenario_named(name), where);
        stage.run();
        const std::vector<float> right = stage.outputs();
        stage.clear();
        release_cached_memory();
        const std::size_t at_rest = bytes_in_pools();
        Lender lender;
        stage.options.allocator = lender.allocator();
        stage.rewind();
        stage.run();
        EXPECT_EQ(lender.lent, 0);
        EXPECT_GT(lender.loans, 0);
        EXPECT_EQ(bytes_in_pools(), at_rest);
        EXPECT_TRUE(has_outputs(stage, right));
        stage.clear();
      }
    }
  });
}

TEST(Allocator, WithLittleRoomGivesTilesAndWithNoneAnError) {
  TEXWARP_NEED_GPU();
  Scenario large = scenario_named("OverItsImage");
  large.size = {1500, 1200};
  for (const Where where : {Where::host, Where::device}) {
    Stage stage(large, where);
    const auto turn = [&] { stage.warp(stage.image, Affine::rotation(0.3), stage.output); };
    turn();
    const std::vector<float> right = stage.outputs();
    Lender lender{.most = 3'000'000};
    stage.options.allocator = lender.allocator();
    stage.rewind();
    turn();
    EXPECT_TRUE(mentions(path(), "cut into")) << path();
    EXPECT_TRUE(has_outputs(stage, right));
    lender.most = 0;
    EXPECT_TRUE(refuses(turn, ErrorCode::out_of_memory, {}));
    EXPECT_EQ(lender.lent, 0);
  }
}

constexpr std::size_t most_bytes_at_rest = std::size_t{128} << 20U;

/// Its coefficients take more than that. It returns once its stream has finished.
void large_call() {
  const Size size{330, 330, 330};
  static void* const memory = [&] {
    void* both = nullptr;
    EXPECT_EQ(cudaMalloc(&both, 2 * size.count()), cudaSuccess);
    EXPECT_EQ(cudaMemsetAsync(both, 0, size.count(), nullptr), cudaSuccess);
    return both;
  }();
  auto* const bytes = static_cast<unsigned char*>(memory);
  resample({bytes, size}, Affine::rotation({1, 2, 3}, 0.1, {}), {bytes + size.count(), size});
  EXPECT_FALSE(mentions(path(), "cut into")) << path();
  EXPECT_EQ(cudaStreamSynchronize(nullptr), cudaSuccess);
}

TEST(Pool, KeepsLittleAfterOneLargeCall) {
  TEXWARP_NEED_GPU();
  afresh([] {
    large_call();
    EXPECT_LE(bytes_in_pools(), most_bytes_at_rest);
  });
}

TEST(Pool, KeepsLittleAfterALargeCallOnHostArrays) {
  TEXWARP_NEED_GPU();
  afresh([] {
    const Size size{330, 330, 330};
    const std::vector<unsigned char> image(size.count());
    std::vector<unsigned char> output(size.count());
    resample({image, size}, Affine::rotation({1, 2, 3}, 0.1, {}), {output, size},
             {.device = Device::cuda()});
    EXPECT_TRUE(comes_true([] { return bytes_in_pools() <= most_bytes_at_rest; }));
  });
}

TEST(Pool, KeepsLittleAfterALargeCallThatNobodyWaitsFor) {
  TEXWARP_NEED_GPU();
  afresh([] {
    const Size size{330, 330, 330};
    unsigned char* both = nullptr;
    ASSERT_EQ(cudaMalloc(reinterpret_cast<void**>(&both), 2 * size.count()), cudaSuccess);
    ASSERT_EQ(cudaMemsetAsync(both, 0, size.count(), nullptr), cudaSuccess);
    resample({both, size}, Affine::rotation({1, 2, 3}, 0.1, {}), {both + size.count(), size});
    // The stand-in finishes work only when something waits for it.
    if (kernels_run()) {
      EXPECT_TRUE(comes_true([] { return bytes_in_pools() <= most_bytes_at_rest; }));
    }
  });
}

TEST(Pool, KeepsTheMemoryOfALoopUntilItRests) {
  TEXWARP_NEED_GPU();
  afresh([] {
    for (int loop = 0; loop < 2; ++loop) {
      for (int call = 0; bytes_in_pools() <= most_bytes_at_rest; ++call) {
        ASSERT_LT(call, 100) << "each call of the loop allocates anew";
        large_call();
      }
      EXPECT_TRUE(comes_true([] { return bytes_in_pools() <= most_bytes_at_rest; }));
    }
  });
}

}  // namespace
}  // namespace texwarp::test
