#include "splines/stage.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include "conformance/harness/gpu.hpp"
#include "support/environment.hpp"
#include "support/overrides.hpp"

namespace texwarp::test {

List random_list(Index count, double low, double high, unsigned seed) {
  std::mt19937 random(seed);
  std::uniform_real_distribution<float> uniform(static_cast<float>(low), static_cast<float>(high));
  List list(count);
  std::ranges::generate(list, [&] { return uniform(random); });
  return list;
}

List uneven_knots(Index count, unsigned seed) {
  List knots = random_list(count, 0.1, 1.1, seed);
  knots[0] = -3;
  for (Index i = 1; i < count; ++i) {
    knots[i] = static_cast<float>(knots[i - 1] + knots[i]);
  }
  return knots;
}

List queries_within(const List& knots, Index count) {
  List queries = random_list(count, knots.front(), knots.back(), 99);
  queries.insert(queries.end(), knots.begin(), knots.end());
  return queries;
}

List column_of(const List& table, Index column, Index columns) {
  List list;
  for (Index i = column; i < std::ssize(table); i += columns) {
    list.push_back(table[i]);
  }
  return list;
}

testing::AssertionResult agree(const List& got, const List& expected, double tolerance) {
  if (got.size() != expected.size() || got.empty()) {
    return testing::AssertionFailure() << got.size() << " values for " << expected.size();
  }
  double magnitude = 1;
  for (const double value : expected) {
    magnitude = std::fmax(magnitude, std::abs(value));
  }
  for (std::size_t i = 0; i < got.size(); ++i) {
    if (std::isnan(expected[i]) ? !std::isnan(got[i])
                                : !(std::abs(got[i] - expected[i]) <= tolerance * magnitude)) {
      return testing::AssertionFailure() << "value " << i << " is " << got[i] << ", not "
                                         << expected[i] << "; the magnitude is " << magnitude;
    }
  }
  return testing::AssertionSuccess();
}

void OnEachRoute::SetUp() {
  if (GetParam() != SplineRoute::cpu) {
    TEXWARP_NEED_GPU();
  }
}

SplineOptions OnEachRoute::on_route(SplineOptions options) {
  options.device = GetParam() == SplineRoute::cpu ? Device::cpu() : Device::cuda();
  if (GetParam() == SplineRoute::shared || GetParam() == SplineRoute::global) {
    options.paths = table_in(GetParam() == SplineRoute::shared ? "shared" : "global");
  }
  return options;
}

void OnEachRoute::with_bytes(const void* queries, std::size_t query_bytes, void* values,
                             std::size_t value_bytes,
                             const std::function<void(const void*, void*)>& work) {
  if (GetParam() == SplineRoute::cpu || GetParam() == SplineRoute::staged) {
    work(queries, values);
    return;
  }
  const auto device_queries = allocate_on_device(query_bytes);
  const auto device_values = allocate_on_device(value_bytes);
  copy_bytes(device_queries.get(), queries, query_bytes, nullptr);
  copy_bytes(device_values.get(), values, value_bytes, nullptr);
  work(device_queries.get(), device_values.get());
  copy_bytes(values, device_values.get(), value_bytes, nullptr);
  synchronize(nullptr);
}

std::string route_name(const testing::TestParamInfo<SplineRoute>& route) {
  const char* names[] = {"cpu", "staged", "shared", "global"};
  return names[static_cast<int>(route.param)];
}

}  // namespace texwarp::test
