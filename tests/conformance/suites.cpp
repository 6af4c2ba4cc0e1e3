// The routes that each suite runs on.
#include "conformance/harness/batch.hpp"

namespace texwarp::test {
namespace {

auto routes_where(bool (*wanted)(const Route&)) {
  std::vector<Route> routes = all_routes();
  std::erase_if(routes, [&](const Route& route) { return !wanted(route); });
  return testing::ValuesIn(routes);
}

bool takes_points(const Route& route) { return route.takes(Pattern::points); }
bool takes_grids(const Route& route) { return route.takes(Pattern::aligned); }
bool takes_warps(const Route& route) {
  return route.takes(Pattern::points) && route.takes(Pattern::oblique);
}
bool antialiases(const Route& route) {
  return route.takes(Pattern::aligned) && route.overrides.sampler != Sampler::marching;
}
bool is_automatic(const Route& route) { return route.is_automatic(); }
bool is_cpu(const Route& route) { return route.is_automatic() && !route.is_gpu(); }
bool is_gpu(const Route& route) { return route.is_automatic() && route.is_gpu(); }

const testing::PrintToStringParamName by_name;

}  // namespace

INSTANTIATE_TEST_SUITE_P(, EveryRoute, testing::ValuesIn(all_routes()), by_name);
INSTANTIATE_TEST_SUITE_P(, AtPoints, routes_where(takes_points), by_name);
INSTANTIATE_TEST_SUITE_P(, Batches, routes_where(takes_grids), by_name);
INSTANTIATE_TEST_SUITE_P(, Plans, routes_where(takes_grids), by_name);
INSTANTIATE_TEST_SUITE_P(, BatchesOnEveryDevice, routes_where(is_automatic), by_name);
INSTANTIATE_TEST_SUITE_P(, Warps, routes_where(takes_warps), by_name);
INSTANTIATE_TEST_SUITE_P(, Shrinking, routes_where(antialiases), by_name);
INSTANTIATE_TEST_SUITE_P(, EveryDevice, routes_where(is_automatic), by_name);
INSTANTIATE_TEST_SUITE_P(, Cpu, routes_where(is_cpu), by_name);
INSTANTIATE_TEST_SUITE_P(, Gpu, routes_where(is_gpu), by_name);

}  // namespace texwarp::test
