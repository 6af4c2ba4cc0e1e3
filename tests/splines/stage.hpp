// Data for the spline tests, and the fixture that runs each of them on every route.
#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <limits>
#include <texwarp/texwarp.hpp>
#include <vector>

namespace texwarp::test {

using List = std::vector<double>;

constexpr double nan = std::numeric_limits<double>::quiet_NaN();
constexpr double infinity = std::numeric_limits<double>::infinity();

/// As shares of the largest expected magnitude, or of 1 if that is more. The first is the promise
/// made against SciPy; the second is the library's for float.
constexpr double double_tolerance = 1e-12;
constexpr double float_tolerance = 1e-5;

/// Uniform in [low, high), and exact in float.
List random_list(Index count, double low, double high, unsigned seed);
/// Rising from -3 in steps of 0.1 to 1.1, and exact in float.
List uneven_knots(Index count, unsigned seed);
/// `count` random places between the knots, and then the knots themselves.
List queries_within(const List& knots, Index count);
List column_of(const List& table, Index column, Index columns);

/// NaN matches NaN.
testing::AssertionResult agree(const List& got, const List& expected,
                               double tolerance = double_tolerance);

template <class T>
ImageView view(const std::vector<T>& list, Index channels = 1) {
  return {list, {std::ssize(list) / channels}, channels};
}

enum class SplineRoute { cpu, staged, shared, global };

class OnEachRoute : public testing::TestWithParam<SplineRoute> {
 protected:
  void SetUp() override;

  [[nodiscard]] static SplineOptions on_route(SplineOptions options = {});

  /// Calls `work(queries, values)` with the two lists in the memory that the route is for.
  template <class Q, class V>
  static void with_memory(const std::vector<Q>& queries, std::vector<V>& values,
                          const std::function<void(const Q*, V*)>& work) {
    with_bytes(queries.data(), queries.size() * sizeof(Q), values.data(), values.size() * sizeof(V),
               [&](const void* q, void* v) { work(static_cast<const Q*>(q), static_cast<V*>(v)); });
  }

  /// Dense arrays of type T. Elements that are not written come back as `untouched`.
  template <class T = double, class Spline>
  static List sample(const Spline& spline, const List& queries, const SplineCall& call = {},
                     Index columns = 1, Index query_columns = 1) {
    const Index rows = std::ssize(queries) / query_columns;
    std::vector<T> values(rows * columns, untouched);
    with_memory<T, T>({queries.begin(), queries.end()}, values, [&](const T* q, T* v) {
      spline.sample({q, {rows}, query_columns}, {v, {rows}, columns}, call);
    });
    return {values.begin(), values.end()};
  }

  static constexpr double untouched = -777;

 private:
  static void with_bytes(const void* queries, std::size_t query_bytes, void* values,
                         std::size_t value_bytes,
                         const std::function<void(const void*, void*)>& work);
};

std::string route_name(const testing::TestParamInfo<SplineRoute>& route);

#define TEXWARP_ON_EACH_ROUTE(suite)                                                  \
  INSTANTIATE_TEST_SUITE_P(, suite,                                                   \
                           testing::Values(SplineRoute::cpu, SplineRoute::staged,     \
                                           SplineRoute::shared, SplineRoute::global), \
                           route_name)

}  // namespace texwarp::test
