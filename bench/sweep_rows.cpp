// Sweeps of angle, scale, size, type and channels on the GPU, which show any cliff between the main
// rows, and the shapes that users have. Each is one call on device memory.
#include <cmath>
#include <cstdint>
#include <numbers>

#include "on_device.hpp"

namespace texwarp::bench {
namespace {

struct Case {
  Size from;
  Size to = from;
  double degrees = 29;
  /// Input samples an output.
  double scale = 1;
  Index channels = 1;
  bool planar = false;
  Kernel kernel{};
};

Affine transform_of(const Case& job) {
  Vector shift{};
  for (int a = 0; a < max_rank; ++a) {
    shift[a] =
        (static_cast<double>(job.from[a] - 1) - job.scale * static_cast<double>(job.to[a] - 1)) / 2;
  }
  return Affine::scaling({job.scale, job.scale, job.scale}, shift)
      .then(oblique(job.from, job.degrees * std::numbers::pi / 180));
}

/// Noise over the levels of T, which repeats after a prime number of elements.
template <class T>
struct Noise {
  static constexpr double levels = std::is_integral_v<T> ? 200 : 1;

  explicit Noise(Index count) : host(count) {
    constexpr Index period = 1'000'003;
    const std::vector<float>& cycle = white_noise(period);
    for (Index i = 0; i < count; ++i) {
      host[i] = i < period ? static_cast<T>(cycle[i] * levels) : host[i - period];
    }
  }

  /// Of an output, beyond rounding and saturation, as a share of the range.
  static double error(T got, double expected) {
    if constexpr (std::is_integral_v<T>) {
      expected = std::is_signed_v<T> ? expected : std::clamp(expected, 0.0, 255.0);
      return std::max(std::abs(got - expected) - 0.5, 0.0) / levels;
    } else {
      return got - expected;
    }
  }

  std::vector<T> host;
};

template <class T>
void run(benchmark::State& state, const Case& job) {
  const Noise<T> noise(job.from.count() * job.channels);
  const OnDevice<T> input(noise.host);
  const OnDevice<T> output(job.to.count() * job.channels);
  const auto view = [&](auto* data, const Size& size) {
    const ImageView interleaved(data, size, job.channels);
    return job.planar ? interleaved.planar() : interleaved;
  };
  const Affine transform = transform_of(job);
  const Options options{.kernel = job.kernel, .boundary = Boundary::mirror};
  time_on_device(state, [&] {
    resample(view(input.data(), job.from), transform, view(output.data(), job.to), options);
  });
  state.counters["outputs"] = static_cast<double>(job.to.count() * job.channels);
  ImageView last = view(noise.host.data(), job.from);
  last.data = const_cast<T*>(noise.host.data()) + (job.channels - 1) * last.channel_stride;
  last.channels = 1;
  const ImageView written = view(output.data(), job.to);
  check_probes(state, job.to.count(), Precision::exact, [&](Index i) {
    return Noise<T>::error(
        output[i * written.strides[0] + (job.channels - 1) * written.channel_stride],
        reference_at(last, options, position_of(i, job.to, transform))[0]);
  });
}

/// Each with a turn of its own, in one launch.
void crops(benchmark::State& state) {
  constexpr Index count = 256;
  const Size from{320, 320};
  const Size to{224, 224};
  const Noise<std::uint8_t> noise(count * from.count() * 3);
  const OnDevice<std::uint8_t> input(noise.host);
  const OnDevice<std::uint8_t> output(count * to.count() * 3);
  const auto turn = [&](Index n) { return transform_of({from, to, static_cast<double>(n)}); };
  PerItem<Affine> turns;
  for (Index n = 0; n < count; ++n) {
    turns.each.push_back(turn(n));
  }
  const Transform transform = turns;
  const ImageView images = ImageView(input.data(), from, 3).batch(count);
  const ImageView outputs = ImageView(output.data(), to, 3).batch(count);
  const Options options{.kernel = Kernel::keys(), .boundary = Boundary::mirror};
  time_on_device(state, [&] { resample(images, transform, outputs, options); });
  state.counters["outputs"] = static_cast<double>(count * to.count() * 3);
  check_probes(state, count * to.count(), Precision::exact, [&](Index i) {
    const Index n = i / to.count();
    const ImageView red =
        ImageView(noise.host.data() + n * from.count() * 3, from).with_strides({3, 3 * from[0]});
    return Noise<std::uint8_t>::error(
        output[3 * i], reference_at(red, options, position_of(i % to.count(), to, turn(n)))[0]);
  });
}

template <class T = float>
void row(const std::string& name, const Case& job) {
  add_gpu_row("sweep/" + name, [=](benchmark::State& state) { run<T>(state, job); });
}

Size cube(Index length) { return {length, length, length}; }

[[maybe_unused]] const bool registered = [] {
  const Size usual = cube(320);
  for (const int degrees : {0, 1, 15, 30, 45, 60, 75, 90}) {
    row("angle_" + std::to_string(degrees), {.from = usual, .degrees = 1.0 * degrees});
  }
  for (const int percent : {25, 50, 75, 150, 200, 400}) {
    const double scale = percent / 100.0;
    row("scale_" + std::to_string(percent), {.from = cube(std::lround(320 * std::min(scale, 2.0))),
                                             .to = cube(percent > 200 ? 160 : 320),
                                             .scale = scale});
  }
  for (const int length : {64, 128, 255, 257, 511, 1024}) {
    row("size_" + std::to_string(length), {cube(length)});
  }
  row<std::int16_t>("int16", {usual});
  row<std::uint8_t>("uint8", {usual});
  row<double>("float64", {usual});
  for (const int channels : {2, 3, 4}) {
    row("channels_" + std::to_string(channels), {.from = usual, .channels = channels});
  }
  for (const char* name :
       {"nearest", "linear", "keys", "bspline5", "lanczos3", "lanczos4", "lanczos5"}) {
    row(std::string("kernel_") + name, {.from = usual, .kernel = Kernel::named(name)});
  }
  row<std::int16_t>("ct", {{512, 512, 300}});
  row<std::int16_t>("ct_linear", {.from = {512, 512, 300}, .kernel = Kernel::linear()});
  row<std::int16_t>("series",
                    {.from = {96, 96, 60}, .degrees = 3, .channels = 400, .planar = true});
  add_gpu_row("sweep/crops", crops);
  return true;
}();

}  // namespace
}  // namespace texwarp::bench
