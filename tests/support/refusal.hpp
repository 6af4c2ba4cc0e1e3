// EXPECT_TRUE(refuses([&] { ... }, invalid, {"spacing", "0"}));
#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <initializer_list>
#include <string_view>
#include <texwarp/error.hpp>

namespace texwarp::test {

constexpr ErrorCode invalid = ErrorCode::invalid_argument;

/// Whether `call` throws an `Error` with `code` and a one-line message that holds each of `words`.
inline testing::AssertionResult refuses(const std::function<void()>& call, ErrorCode code,
                                        std::initializer_list<std::string_view> words) {
  try {
    call();
  } catch (const Error& error) {
    const std::string_view message = error.what();
    if (error.code() != code || message.find('\n') != std::string_view::npos) {
      return testing::AssertionFailure() << "code " << static_cast<int>(error.code()) << " for "
                                         << static_cast<int>(code) << ": " << message;
    }
    for (const std::string_view word : words) {
      if (message.find(word) == std::string_view::npos) {
        return testing::AssertionFailure() << '"' << word << "\" is not in: " << message;
      }
    }
    return testing::AssertionSuccess() << message;
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

}  // namespace texwarp::test
