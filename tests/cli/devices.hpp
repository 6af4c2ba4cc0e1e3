// Tests of the command that run once on each device.
#pragma once

#include "cli/command.hpp"
#include "support/environment.hpp"

namespace texwarp::test {

class DeviceTest : public CommandTest, public testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    CommandTest::SetUp();
    if (GetParam() == "cuda") {
      TEXWARP_NEED_GPU();
    }
  }

  static std::string resample(const std::string& flags) {
    return "resample --device " + GetParam() + " " + flags;
  }
};

}  // namespace texwarp::test

#define TEXWARP_ON_EACH_DEVICE(suite)                                     \
  INSTANTIATE_TEST_SUITE_P(Device, suite, testing::Values("cpu", "cuda"), \
                           [](const auto& instance) { return instance.param; })
