// What the tests of the CUDA back end's faults have in common.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <functional>
#include <thread>

#include "conformance/hardware_bounds.hpp"
#include "device_faults/ledger.hpp"
#include "device_faults/stage.hpp"
#include "support/environment.hpp"

namespace texwarp::test {

class EachScenario : public testing::TestWithParam<std::size_t> {
 protected:
  void SetUp() override { TEXWARP_NEED_GPU(); }

  const Scenario& scenario = scenarios()[GetParam()];
};

/// After a failure, or in a graph, a job may take another path. The two differ by twice the error
/// of either: that of the filter, a rounding, or a position that is off by 1e-4 on noise, whose
/// slopes add up to 5.
inline double tolerance_of(const Scenario& scenario) {
  const double filter = std::ranges::find(hardware_bounds, "keys", &HardwareBound::kernel)->any();
  return 2 * ((scenario.options.precision == Precision::hardware ? filter : 5e-4) +
              (scenario.type == ElementType::uint8 ? 0.5 / 255 : 0));
}

inline testing::AssertionResult has_outputs(const Stage& stage, const std::vector<float>& right) {
  const std::vector<float> found = kernels_run() ? stage.outputs() : std::vector<float>();
  const double tolerance = tolerance_of(stage.scenario);
  for (std::size_t i = 0; i < found.size(); ++i) {
    if (!(std::abs(found[i] - right[i]) <= tolerance)) {
      return testing::AssertionFailure()
             << "output " << i << " is " << found[i] << ", not " << right[i] << ", by " << path();
    }
  }
  return testing::AssertionSuccess();
}

inline std::map<std::string, long> holdings_at_rest() {
  release_cached_memory();
  return holdings();
}

/// Runs `test` in a process where the library has not yet looked at any GPU.
inline void afresh(const std::function<void()>& test) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto run_and_report = [&] {
    test();
    const testing::TestResult& result =
        *testing::UnitTest::GetInstance()->current_test_info()->result();
    for (int i = 0; i < result.total_part_count(); ++i) {
      std::cerr << result.GetTestPartResult(i);
    }
    std::_Exit(result.Failed() ? 1 : 0);
  };
  EXPECT_EXIT(run_and_report(), testing::ExitedWithCode(0), "");
}

/// For what another thread does in its own time. Only a failure takes long.
inline bool comes_true(const std::function<bool()>& condition) {
  for (int attempt = 0; attempt < 3000 && !condition(); ++attempt) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return condition();
}

}  // namespace texwarp::test
