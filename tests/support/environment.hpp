// What a test may need from its machine: a GPU, and the real scans.
#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <string>
#include <string_view>
#include <texwarp/device.hpp>

namespace texwarp::test {

inline bool is_set(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr && std::string_view(value) == "1";
}

inline bool gpu_required() { return is_set("TEXWARP_REQUIRE_GPU"); }

inline std::filesystem::path data_folder() {
  const char* folder = std::getenv("TEXWARP_TEST_DATA");
  return folder != nullptr ? folder : TEXWARP_DEFAULT_TEST_DATA;
}

}  // namespace texwarp::test

/// Without a GPU, skips the test, or fails it under TEXWARP_REQUIRE_GPU=1.
#define TEXWARP_NEED_GPU()                                                   \
  if (const std::string why_not = texwarp::why_no_gpu(); !why_not.empty()) { \
    ASSERT_FALSE(texwarp::test::gpu_required()) << why_not;                  \
    GTEST_SKIP() << why_not;                                                 \
  }

#define TEXWARP_NEED_DATA(file)                                                     \
  if (!std::filesystem::exists(texwarp::test::data_folder() / (file))) {            \
    GTEST_SKIP() << (file) << " is not in TEXWARP_TEST_DATA (see docs/testing.md)"; \
  }
