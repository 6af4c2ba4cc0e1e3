#include "workloads.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <map>
#include <random>

#include "support/large_volumes.hpp"

namespace texwarp::bench {

const std::vector<float>& white_noise(Index count, unsigned seed) {
  static std::map<std::pair<Index, unsigned>, std::vector<float>> made;
  std::vector<float>& values = made[{count, seed}];
  if (values.empty()) {
    values.resize(count);
    std::mt19937_64 random(seed);
    std::ranges::generate(values, [&] { return static_cast<float>(random() >> 40U) * 0x1p-24F; });
  }
  return values;
}

std::vector<float> scattered_points(Index count, Index length) {
  std::vector<float> points = white_noise(3 * count, 2);
  for (float& coordinate : points) {
    coordinate *= static_cast<float>(length - 1);
  }
  return points;
}

Affine oblique(const Size& size, double radians) {
  const auto middle = [&](int a) { return static_cast<double>(size[a] - 1) / 2; };
  const Vector centre{middle(0), middle(1), middle(2)};
  return size.rank() == 2 ? Affine::rotation(radians, centre)
                          : Affine::rotation({1, 2, 3}, radians, centre);
}

Affine zoom(const Size& from, const Size& to) {
  Vector scale{};
  Vector offset{};
  for (int a = 0; a < max_rank; ++a) {
    scale[a] = static_cast<double>(from[a]) / static_cast<double>(to[a]);
    offset[a] = (scale[a] - 1) / 2;
  }
  return Affine::scaling(scale, offset);
}

Vector position_of(Index i, const Size& grid, const Affine& transform) {
  const Index row = i / grid[0];
  const Index plane = row / grid[1];
  return transform({static_cast<double>(i % grid[0]), static_cast<double>(row % grid[1]),
                    static_cast<double>(plane)});
}

std::vector<double> reference_at(const ImageView& image, const Options& options, Vector position) {
  return test::values_near(image, options, position);
}

void check_probes(benchmark::State& state, Index count, Precision precision,
                  const std::function<double(Index)>& error_at) {
  constexpr int probes = 24;
  // The bounds of docs/accuracy.md, for data whose range is 1.
  const double bound = precision == Precision::exact ? 1e-5 : 5e-2;
  state.SetLabel(path());
  std::mt19937_64 random(3);
  double largest = 0;
  for (int probe = 0; probe < probes && !std::isnan(largest); ++probe) {
    const double error = error_at(probe == 0 ? count - 1 : static_cast<Index>(random() % count));
    largest = std::max(std::abs(error), largest);
  }
  state.counters["error"] = largest;
  if (!(largest <= bound)) {
    state.SkipWithError(("the result is off by " + std::to_string(largest)).c_str());
  }
}

void report_median(benchmark::State& state, int repeats, const std::function<double()>& timed) {
  timed();
  timed();
  std::vector<double> times(repeats);
  std::ranges::generate(times, timed);
  std::ranges::sort(times);
  const double median = times[repeats / 2];
  for ([[maybe_unused]] auto iteration : state) {
    state.SetIterationTime(median / 1e3);
  }
  state.counters["spread"] = (times.back() - times.front()) / median;
}

void time_on_host(benchmark::State& state, const std::function<void()>& job) {
  report_median(state, 5, [&] {
    const auto start = std::chrono::steady_clock::now();
    job();
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
        .count();
  });
}

void add_row(const std::string& name, const std::function<void(benchmark::State&)>& body) {
  // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the registry owns it
  benchmark::RegisterBenchmark(name.c_str(), body)
      ->Iterations(1)
      ->UseManualTime()
      ->Unit(benchmark::kMillisecond);
}

}  // namespace texwarp::bench
