// The CPU back end on all threads.
#include <cmath>
#include <cstdint>
#include <numbers>

#include "support/overrides.hpp"
#include "workloads.hpp"

namespace texwarp::bench {
namespace {

void grid(benchmark::State& state, const Size& from, const Size& to, const Affine& transform,
          const Kernel& kernel) {
  const ImageView image{white_noise(from.count()), from};
  const Options options{.kernel = kernel, .boundary = Boundary::mirror, .device = Device::cpu()};
  std::vector<float> output(to.count(), NAN);
  time_on_host(state, [&] { resample(image, transform, {output, to}, options); });
  check_probes(state, to.count(), Precision::exact, [&](Index i) {
    return output[i] - reference_at(image, options, position_of(i, to, transform))[0];
  });
}

enum class Step : std::uint8_t { slices, field, deformation };

/// The oblique cubic job with one more step: before the turn if `along` the grid, else after it.
void chain(benchmark::State& state, Step kind, bool along) {
  constexpr Index length = 256;
  constexpr double spacing = 10;
  const Size cube{length, length, length};
  const Index knots = kind == Step::field ? length : 30;
  const Size field_size{knots, knots, knots};
  std::vector<double> numbers(kind == Step::slices ? length : 3 * field_size.count());
  for (Index i = 0; i < std::ssize(numbers); ++i) {
    const auto x = static_cast<double>(kind == Step::slices ? i : i / 3 % knots);
    numbers[i] = kind == Step::slices ? x + 0.3 * std::sin(x) : 2 * std::sin(0.07 * x);
  }
  Transform transform = along ? Transform() : Transform(oblique(cube));
  if (kind == Step::slices) {
    transform.append(SlicePositions{numbers});
  } else if (ImageView field(numbers.data(), field_size, 3); kind == Step::field) {
    transform.append(DisplacementField{field});
  } else {
    field.geometry = {field_size, {spacing, spacing, spacing}, {-spacing, -spacing, -spacing}};
    transform.append(BSplineDeformation{field});
  }
  if (along) {
    transform.append(oblique(cube));
  }

  const ImageView image{white_noise(cube.count()), cube};
  const Options options{.boundary = Boundary::mirror, .device = Device::cpu()};
  std::vector<float> output(cube.count(), NAN);
  time_on_host(state, [&] { resample(image, transform, {output, cube}, options); });
  check_probes(state, cube.count(), Precision::exact, [&](Index i) {
    const std::vector<Vector> index{position_of(i, cube, Affine::translation({0, 0, 0}))};
    Vector moved{};
    transform_points(transform, index, {moved.data(), {3, 1}}, options);
    return output[i] - reference_at(image, options, moved)[0];
  });
}

/// At 512 a side, what a Julia or SciPy user would run in place of G5.
void quadratic_points(benchmark::State& state, test::Binning binning, Index length = 512) {
  const Index count = length * length * length * 5 / 64;
  const Size size{length, length, length};
  const ImageView image{white_noise(size.count()), size};
  const Options options{.kernel = Kernel::bspline(2),
                        .boundary = Boundary::reflect,
                        .device = Device::cpu(),
                        .paths = test::paths_of({.binning = binning})};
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
  for (const int degrees : {1, 15, 45, 90}) {
    const Affine turn = oblique(cube, degrees * std::numbers::pi / 180);
    add_row("cpu_sweep/angle_" + std::to_string(degrees),
            [=](auto& state) { grid(state, cube, cube, turn, Kernel::bspline(3)); });
  }
  // With its halo, 251 is a power of two.
  for (const Index length : {128, 251, 257}) {
    const Size size{length, length, length};
    add_row("cpu_sweep/size_" + std::to_string(length),
            [=](auto& state) { grid(state, size, size, oblique(size), Kernel::bspline(3)); });
  }
  add_row("cpu_chain/slices", [](auto& state) { chain(state, Step::slices, false); });
  for (const bool along : {true, false}) {
    const std::string way = along ? "_along" : "_across";
    add_row("cpu_chain/field" + way, [=](auto& state) { chain(state, Step::field, along); });
    add_row("cpu_chain/bspline" + way,
            [=](auto& state) { chain(state, Step::deformation, along); });
  }
  add_row("cpu_zoom/bspline3",
          [=](auto& state) { grid(state, half, cube, zoom(half, cube), Kernel::bspline(3)); });
  add_row("G5_on_cpu", [](auto& state) { quadratic_points(state, test::Binning::automatic); });
  add_row("cpu_points/unbinned",
          [](auto& state) { quadratic_points(state, test::Binning::never); });
  // The second has ten times the voxels of the first.
  for (const Index length : {256, 552}) {
    const Size size{length, length, length};
    const Size small{length / 2, length / 2, length / 2};
    const std::string side = std::to_string(length);
    add_row("cpu_growth/oblique_" + side,
            [=](auto& state) { grid(state, size, size, oblique(size), Kernel::bspline(3)); });
    add_row("cpu_growth/zoom_" + side,
            [=](auto& state) { grid(state, small, size, zoom(small, size), Kernel::bspline(3)); });
    add_row("cpu_growth/points_" + side,
            [=](auto& state) { quadratic_points(state, test::Binning::automatic, length); });
  }
  return true;
}();

}  // namespace
}  // namespace texwarp::bench
