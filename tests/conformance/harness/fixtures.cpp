#include "conformance/harness/fixtures.hpp"

#include <cstdlib>
#include <exception>

#include "support/environment.hpp"

namespace texwarp::test {
namespace {

/// A few failures tell a fault's pattern; a whole sweep of them would bury it.
constexpr int most_failures = 3;

bool is_set(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr && std::string_view(value) == "1";
}

auto routes_where(bool (*wanted)(const Route&)) {
  std::vector<Route> routes = all_routes();
  std::erase_if(routes, [&](const Route& route) { return !wanted(route); });
  return testing::ValuesIn(routes);
}

bool takes_batches(const Route& route) { return route.takes(Pattern::batch); }
bool takes_warps(const Route& route) {
  return route.takes(Pattern::batch) && route.takes(Pattern::oblique);
}
bool antialiases(const Route& route) {
  return route.takes(Pattern::aligned) && route.overrides.sampler != detail::Sampler::marching;
}
bool is_automatic(const Route& route) { return route.is_automatic(); }
bool is_cpu(const Route& route) { return route.is_automatic() && !route.is_gpu(); }
bool is_gpu(const Route& route) { return route.is_automatic() && route.is_gpu(); }

const testing::PrintToStringParamName by_name;

}  // namespace

INSTANTIATE_TEST_SUITE_P(, EveryRoute, testing::ValuesIn(all_routes()), by_name);
INSTANTIATE_TEST_SUITE_P(, Batches, routes_where(takes_batches), by_name);
INSTANTIATE_TEST_SUITE_P(, Warps, routes_where(takes_warps), by_name);
INSTANTIATE_TEST_SUITE_P(, Shrinking, routes_where(antialiases), by_name);
INSTANTIATE_TEST_SUITE_P(, EveryDevice, routes_where(is_automatic), by_name);
INSTANTIATE_TEST_SUITE_P(, Cpu, routes_where(is_cpu), by_name);
INSTANTIATE_TEST_SUITE_P(, Gpu, routes_where(is_gpu), by_name);

Effort effort() {
  if (is_set("TEXWARP_TEST_QUICK")) {
    return Effort::quick;
  }
  return is_set("TEXWARP_TEST_THOROUGH") ? Effort::thorough : Effort::everyday;
}

Conformance::Conformance()
    : cases(route(), testing::UnitTest::GetInstance()->current_test_info()->name()),
      overrides_(route().overrides) {}

void Conformance::SetUp() {
  if (route().is_gpu()) {
    TEXWARP_NEED_GPU();
  }
  ASSERT_TRUE(detail::select_cpu_target(route().cpu_target));
}

void Conformance::TearDown() { detail::select_cpu_target(0); }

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
