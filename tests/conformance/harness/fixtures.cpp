#include "conformance/harness/fixtures.hpp"

#include <cstdlib>
#include <exception>

#include "support/cpu_targets.hpp"
#include "support/environment.hpp"

namespace texwarp::test {
namespace {

/// A few failures tell a fault's pattern; a whole sweep of them would bury it.
constexpr int most_failures = 3;

/// Each test has its own, and TEXWARP_TEST_SEED gives all of them others.
std::string seed() {
  const char* more = std::getenv("TEXWARP_TEST_SEED");
  return std::string(testing::UnitTest::GetInstance()->current_test_info()->name()) +
         (more != nullptr ? more : "");
}

}  // namespace

Effort effort() {
  if (is_set("TEXWARP_TEST_QUICK")) {
    return Effort::quick;
  }
  return is_set("TEXWARP_TEST_THOROUGH") ? Effort::thorough : Effort::everyday;
}

Conformance::Conformance() : cases(route(), seed()) {}

void Conformance::SetUp() {
  if (route().is_gpu()) {
    TEXWARP_NEED_GPU();
  }
  select_cpu_target(route().cpu_target);
}

void Conformance::TearDown() { select_cpu_target(0); }

int Conformance::repeats(int count) {
  if (effort() == Effort::quick) {
    return (count + 9) / 10;
  }
  return effort() == Effort::thorough ? 10 * count : count;
}

void Conformance::expect_path(const Job& job, const std::string& path) {
  for (const std::string& word : route().path_words(job)) {
    // A wrong path is told once, and does not stop the comparisons.
    if (path.find(word) == std::string::npos && ++wrong_paths_ == 1) {
      ADD_FAILURE() << "the path lacks \"" << word << "\": " << path << '\n' << describe(job);
    }
  }
}

std::vector<Exact> Conformance::check(const Job& job) {
  verdict_ = {};
  if (wrong_results_ >= most_failures) {
    return {};
  }
  try {
    const Result result = run(job);
    expect_path(job, result.path);
    verdict_ = judge(job, result);
    if (!verdict_.faults.empty()) {
      ++wrong_results_;
      ADD_FAILURE() << "wrong result by " << result.path << '\n'
                    << describe(job) << verdict_.faults;
    }
    return result.values.elements();
  } catch (const std::exception& error) {
    ++wrong_results_;
    ADD_FAILURE() << "threw: " << error.what() << '\n' << describe(job);
    return {};
  }
}

}  // namespace texwarp::test
