// The CPU back end on all threads.
#include <chrono>
#include <cmath>

#include "core/overrides.hpp"
#include "workloads.hpp"

namespace texwarp::bench {
namespace {

void time_on_host(benchmark::State& state, const std::function<void()>& job) {
  report_median(state, 5, [&] {
    const auto start = std::chrono::steady_clock::now();
    job();
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
        .count();
  });
}

void grid(benchmark::State& state, const Size& from, const Size& to, const Affine& transform,
          const Kernel& kernel) {
  const ImageView image{white_noise(from.count()), from};
  const Options options{.kernel = kernel, .device = Device::cpu()};
  std::vector<float> output(to.count(), NAN);
  time_on_host(state, [&] { resample(image, transform, {output, to}, options); });
  check_probes(state, to.count(), Precision::exact, [&](Index i) {
    return output[i] - reference_at(image, options, position_of(i, to, transform))[0];
  });
}

/// What a Julia or SciPy user would run in place of G5.
void quadratic_batch(benchmark::State& state, detail::Binning binning) {
  constexpr Index count = 10'485'760;
  const detail::ScopedOverrides forced({.binning = binning});
  const Size size{512, 512, 512};
  const ImageView image{white_noise(size.count()), size};
  const Options options{
      .kernel = Kernel::bspline(2), .boundary = Boundary::reflect, .device = Device::cpu()};
  const Interpolant f(image, options);
  const std::vector<float> points = scattered_points(count, size[0]);
  std::vector<float> values(count, NAN);
  time_on_host(state, [&] { f.sample({points.data(), count, 3}, values); });
  check_probes(state, count, Precision::exact, [&](Index i) {
    return values[i] -
           reference_at(image, options, {points[3 * i], points[3 * i + 1], points[3 * i + 2]})[0];
  });
}

[[maybe_unused]] const bool registered = [] {
  const Size cube{256, 256, 256};
  const Size half{128, 128, 128};
  for (const Kernel& kernel :
       {Kernel::nearest(), Kernel::linear(), Kernel::bspline(3), Kernel::lanczos(3)}) {
    add_row("cpu_oblique/" + kernel.name(),
            [=](auto& state) { grid(state, cube, cube, oblique(cube), kernel); });
  }
  add_row("cpu_zoom/bspline3",
          [=](auto& state) { grid(state, half, cube, zoom(half, cube), Kernel::bspline(3)); });
  add_row("G5_on_cpu", [](auto& state) { quadratic_batch(state, detail::Binning::automatic); });
  add_row("cpu_batch/unbinned",
          [](auto& state) { quadratic_batch(state, detail::Binning::never); });
  return true;
}();

}  // namespace
}  // namespace texwarp::bench
