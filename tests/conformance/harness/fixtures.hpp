// The suites of the conformance tests. Each runs its tests on the routes that they concern.
#pragma once

#include <gtest/gtest.h>

#include <optional>

#include "conformance/harness/cases.hpp"
#include "conformance/harness/tolerances.hpp"
#include "conformance/harness/verdict.hpp"

namespace texwarp::test {

/// TEXWARP_TEST_QUICK=1 thins the sweeps, for sanitizers; TEXWARP_TEST_THOROUGH=1 widens them.
enum class Effort { quick, everyday, thorough };
Effort effort();

class Conformance : public testing::TestWithParam<Route> {
 protected:
  Conformance();
  void SetUp() override;
  void TearDown() override;

  [[nodiscard]] static const Route& route() { return GetParam(); }
  Job draw(const Recipe& recipe = {}) { return cases.draw(recipe); }

  /// Runs `job`, and compares its result with the reference and its path with the route. Gives
  /// the values, or none if it threw or if the test has failed too often to go on.
  std::vector<Exact> check(const Job& job);
  /// Of the latest `check`.
  [[nodiscard]] const Verdict& verdict() const { return verdict_; }

  /// How many random cases to draw, where an everyday run draws `count`.
  [[nodiscard]] static int repeats(int count);
  /// All of `items`, or for a quick run `count` of them.
  template <class Items>
  auto some_of(const Items& items, Index count = 1) {
    std::vector<typename Items::value_type> chosen(items.begin(), items.end());
    while (effort() == Effort::quick && std::ssize(chosen) > count) {
      chosen.erase(chosen.begin() + cases.integer(0, std::ssize(chosen) - 1));
    }
    return chosen;
  }

  Cases cases;

 private:
  void expect_path(const Job& job, const std::string& path);

  Verdict verdict_;
  int wrong_results_ = 0;
  int wrong_paths_ = 0;
};

class EveryRoute : public Conformance {};
/// The routes that take points.
class AtPoints : public Conformance {};
/// The routes that take grids through any transform.
class Warps : public Conformance {};
/// The routes that have a way of their own to antialias.
class Shrinking : public Conformance {};
/// Each back end, with nothing forced.
class EveryDevice : public Conformance {};
class Cpu : public Conformance {};
class Gpu : public Conformance {};

}  // namespace texwarp::test
