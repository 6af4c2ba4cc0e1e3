// The GPU rows, on device memory. A bare name is the library's own choice; `paths/...` rows force
// each alternative, and are the measurements behind that choice.
#include <algorithm>

#include "on_device.hpp"
#include "support/overrides.hpp"

namespace texwarp::bench {
namespace {

using test::Binning;
using test::Overrides;
using test::Sampler;
using test::Storage;

struct Noise {
  explicit Noise(const Size& size, Index channels = 1)
      : values(white_noise(size.count() * channels)),
        memory(values),
        host(ImageView(values, size, channels).planar()),
        device(ImageView(memory.data(), size, channels).planar()) {}

  const std::vector<float>& values;
  OnDevice<float> memory;
  ImageView host;
  ImageView device;
};

using Workload = std::function<void(benchmark::State&, const Options&)>;
enum class Calls { resident, one };

const Size cube{512, 512, 512};

/// The probes rebuild samples from the coefficients.
void prefilter_alone(benchmark::State& state, const Options& options) {
  const Noise image(cube);
  const OnDevice<float> storage(cube.count());
  time_on_device(state, [&] { prefilter(image.device, {storage.data(), cube}, options); });
  check_probes(state, cube.count(), options.precision, [&](Index i) {
    const Vector at = position_of(i, cube, {});
    double sum = 0;
    for (int tap = 0; tap < 27; ++tap) {
      double weight = 1;
      Index offset = 0;
      for (int a = 0, rest = tap; a < max_rank; ++a, rest /= 3) {
        const Index last = cube[a] - 1;
        weight *= rest % 3 == 1 ? 4.0 / 6 : 1.0 / 6;
        offset += (last - std::abs(last - std::abs(static_cast<Index>(at[a]) + rest % 3 - 1))) *
                  image.host.strides[a];
      }
      sum += weight * storage[offset];
    }
    return sum - image.values[i];
  });
}

void prefilter_into_interpolant(benchmark::State& state, const Options& options) {
  const Noise image(cube);
  Interpolant f(image.device, options);
  time_on_device(state, [&] { f.update(image.device); });
  check_probes(state, cube.count(), options.precision, [&](Index i) {
    std::vector<float> value(1);
    f.sample(std::vector{position_of(i, cube, {})}, value);
    return value[0] - image.values[i];
  });
}

Workload grid(const Size& from, const Size& to, const Affine& transform, Calls calls) {
  return [=](benchmark::State& state, const Options& options) {
    const Noise image(from);
    const OnDevice<float> output(to.count());
    if (calls == Calls::resident) {
      const Interpolant f(image.device, options);
      time_on_device(state, [&] { f.resample(transform, {output.data(), to}); });
    } else {
      time_on_device(state,
                     [&] { resample(image.device, transform, {output.data(), to}, options); });
    }
    check_probes(state, to.count(), options.precision, [&](Index i) {
      return output[i] - reference_at(image.host, options, position_of(i, to, transform))[0];
    });
  };
}

/// One call through a displacement field on the output's own grid, as a registration gives.
void deformed(benchmark::State& state, const Options& options) {
  const Size size{256, 256, 256};
  const Noise image(size);
  const Noise field(size, 3);
  const OnDevice<float> output(size.count());
  time_on_device(state, [&] {
    resample(image.device, {DisplacementField{field.device}, oblique(size)}, {output.data(), size},
             options);
  });
  check_probes(state, size.count(), options.precision, [&](Index i) {
    Vector moved = position_of(i, size, {});
    for (int a = 0; a < max_rank; ++a) {
      moved[a] += field.values[i + a * size.count()];
    }
    return output[i] - reference_at(image.host, options, oblique(size)(moved))[0];
  });
}

constexpr Index point_count = 10'485'760;

template <class Call>
void time_points(benchmark::State& state, const Options& options, const Call& call) {
  constexpr Index count = point_count;
  const Noise image(cube);
  const std::vector<float> points = scattered_points(count, cube[0]);
  const OnDevice<float> device_points(points);
  const OnDevice<float> values(count);
  const Interpolant f(image.device, options);
  time_on_device(state,
                 [&] { call(f, {device_points.data(), count, 3}, {values.data(), {count}}); });
  check_probes(state, count, options.precision, [&](Index i) {
    return values[i] - reference_at(image.host, options,
                                    {points[3 * i], points[3 * i + 1], points[3 * i + 2]})[0];
  });
}

void at_points(benchmark::State& state, const Options& options) {
  time_points(state, options,
              [](const Interpolant& f, const Points& points, const ImageView& values) {
                f.sample(points, values);
              });
}

/// The probes check the values that come with the gradients.
void with_gradients(benchmark::State& state, const Options& options) {
  const OnDevice<float> gradients(3 * point_count);
  time_points(state, options,
              [&](const Interpolant& f, const Points& points, const ImageView& values) {
                f.gradient(points, values, {gradients.data(), {3, point_count}});
              });
}

/// The error is how far the chosen channel's score is from the best.
void class_scores(benchmark::State& state, const Options& options) {
  const Size from{160, 133, 134};
  const Size to{512, 512, 321};
  const Noise scores(from, 25);
  const OnDevice<unsigned char> labels(to.count());
  time_on_device(state,
                 [&] { resample(scores.device, zoom(from, to), {labels.data(), to}, options); });
  check_probes(state, to.count(), options.precision, [&](Index i) {
    Vector position = position_of(i, to, zoom(from, to));
    for (int a = 0; a < max_rank; ++a) {
      position[a] = std::clamp(position[a], 0.0, static_cast<double>(from[a] - 1));
    }
    const std::vector<double> values = reference_at(scores.host, options, position);
    return std::ranges::max(values) - values.at(labels[i]);
  });
}

void row(const std::string& name, const Workload& workload, Options options = {},
         const Overrides& overrides = {}) {
  // Every output is interpolated, in the corners of a turned grid too.
  options.outside = Outside::extend;
  options.paths = paths_of(overrides);
  add_gpu_row(name, [=](benchmark::State& state) { workload(state, options); });
}

[[maybe_unused]] const bool registered = [] {
  const Size small{256, 256, 256};
  const Size frame{3840, 2160};
  const Workload resident = grid(cube, cube, oblique(cube), Calls::resident);
  const Workload one_call = grid(cube, cube, oblique(cube), Calls::one);
  const Workload doubling = grid(small, cube, zoom(small, cube), Calls::one);
  const Workload turned_frame = grid(frame, frame, oblique(frame), Calls::resident);
  const Options linear{.kernel = Kernel::linear()};
  const Options lanczos{.kernel = Kernel::lanczos(3)};
  const Options scores{.kernel = Kernel::linear(), .boundary = Boundary::clamp, .argmax = true};
  const auto hardware = [](Options options) {
    options.precision = Precision::hardware;
    return options;
  };

  row("G1", prefilter_alone);
  row("G2", resident);
  row("G3", one_call);
  row("G4", at_points);
  row("G5", at_points, lanczos);
  row("G6", doubling);
  row("G13", one_call, linear);
  row("G14", class_scores, scores);
  row("G15/G2", resident, hardware({}));
  row("G15/G4", at_points, hardware({}));
  row("paths/points_lanczos3/hardware", at_points, hardware(lanczos));

  for (const Storage storage : {Storage::texture, Storage::linear}) {
    const auto path = [&](const std::string& name, const Workload& workload, const Options& options,
                          Sampler sampler, Binning binning = Binning::automatic) {
      row("paths/" + name + (storage == Storage::texture ? "/texture" : "/linear"), workload,
          options, {sampler, storage, binning});
    };
    path("prefilter", prefilter_into_interpolant, {}, Sampler::automatic);
    path("oblique/tiles", resident, {}, Sampler::tiles);
    path("oblique/gather", resident, {}, Sampler::gather);
    path("oblique_lanczos3/tiles", resident, lanczos, Sampler::tiles);
    path("oblique_lanczos3/gather", resident, lanczos, Sampler::gather);
    path("oblique_linear/gather", resident, linear, Sampler::gather);
    path("frame/tiles", turned_frame, {}, Sampler::tiles);
    path("frame/gather", turned_frame, {}, Sampler::gather);
    path("points/binned", at_points, {}, Sampler::gather);
    path("points/unbinned", at_points, {}, Sampler::gather, Binning::never);
    path("points_lanczos3/bricks", at_points, lanczos, Sampler::tiles);
    path("points_lanczos3/binned", at_points, lanczos, Sampler::gather);
    if (storage == Storage::texture) {
      continue;  // A single call keeps its coefficients in linear memory.
    }
    path("zoom/marching", doubling, {}, Sampler::marching);
    path("zoom/passes", doubling, {}, Sampler::separable);
    path("zoom/tiles", doubling, {}, Sampler::tiles);
    path("argmax/marching", class_scores, scores, Sampler::marching);
  }
  row("paths/field/exact", deformed);
  row("paths/field/fast", deformed, {.precision = Precision::fast});
  row("paths/gradients/binned", with_gradients);
  row("paths/gradients/unbinned", with_gradients, {}, {.binning = Binning::never});
  row("paths/oblique_linear/hardware", resident, hardware(linear));
  row("paths/frame/hardware", turned_frame, hardware({}));
  row("paths/oblique_nearest", one_call, {.kernel = Kernel::nearest()});
  return true;
}();

}  // namespace
}  // namespace texwarp::bench
