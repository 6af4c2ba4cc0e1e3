// What only a GPU has: streams, device memory, and outputs too large for the reference.
#include <algorithm>
#include <future>
#include <texwarp/texwarp.hpp>

#include "conformance/harness/fixtures.hpp"
#include "conformance/harness/gpu.hpp"
#include "support/refusal.hpp"

namespace texwarp::test {
namespace {

using namespace std::chrono_literals;

/// Work that wrongly ignores a held stream has this long to get ahead of it.
constexpr auto head_start = 40ms;

/// A cubic job with all of its arrays on the device. `image` holds only poison until `feed`.
struct Resident {
  explicit Resident(Job drawn)
      : job(std::move(drawn)),
        result{.values = Array(job.points ? Size{job.points->size()[1]} : job.grid.size,
                               job.output_type, 1, Layout::interleaved, Guards::around)},
        source(job.image, stream.get()),
        image(Array(job.image.size(), job.image.view.type), stream.get()),
        points(job.points.value_or(job.image), stream.get()),
        output(result.values, stream.get()) {
    job.options.stream = stream.get();
    synchronize(stream.get());
  }

  void feed() const { image.copy_from(source, stream.get()); }

  void evaluate(const Interpolant& function, std::optional<Stream> on = {}) const {
    if (job.points) {
      function.sample(points_of(points.view()), output.view(), on);
    } else {
      function.resample(job.transform, output.view(), on);
    }
  }

  void evaluate_in_one_call() const {
    if (job.points) {
      sample(image.view(), points_of(points.view()), output.view(), job.options);
    } else {
      resample(image.view(), job.transform, output.view(), job.options);
    }
  }

  /// Empty if the output is right once `on` has got this far.
  [[nodiscard]] std::string faults(Stream on) const {
    output.download(on);
    const std::string found = judge(job, result).faults;
    return found.empty() ? found : describe(job) + found;
  }

  OwnedStream stream = make_stream();
  Job job;
  Result result;
  DeviceArray source;
  DeviceArray image;
  DeviceArray points;
  DeviceArray output;
};

Resident resident(Cases& cases, Pattern pattern, const Size& size = {23, 21, 19}) {
  return Resident(cases.draw({.size = size,
                              .type = ElementType::float32,
                              .kernel = Kernel::bspline(3),
                              .boundary = Boundary::mirror,
                              .channels = 1,
                              .layout = Layout::interleaved,
                              .pattern = pattern}));
}

TEST_P(Gpu, OneCallWaitsForEarlierWorkOnItsStream) {
  for (const Pattern pattern : route().patterns()) {
    const Resident r = resident(cases, pattern);
    // Loading a kernel for the first time waits for every stream.
    r.evaluate_in_one_call();
    const Gate gate(r.stream.get(), head_start);
    r.feed();
    r.evaluate_in_one_call();
    EXPECT_EQ(r.faults(r.stream.get()), "");
  }
}

TEST_P(Gpu, AnInterpolantMayBeDestroyedWithItsWorkQueued) {
  for (const Pattern pattern : route().patterns()) {
    const Resident r = resident(cases, pattern);
    const Resident other = resident(cases, pattern);
    other.feed();
    other.evaluate(Interpolant(other.image.view(), other.job.options));
    r.feed();
    std::optional<Interpolant> function(std::in_place, r.image.view(), r.job.options);
    const Gate gate(r.stream.get(), head_start);
    r.evaluate(*function);
    function.reset();
    // This would take over storage that was given up too early.
    other.evaluate(Interpolant(other.image.view(), other.job.options));
    EXPECT_EQ(r.faults(r.stream.get()), "");
    EXPECT_EQ(other.faults(other.stream.get()), "");
  }
}

TEST_P(Gpu, ACallOnAnotherStreamIsOrderedAfterTheUpdate) {
  for (const Pattern pattern : route().patterns()) {
    const Resident r = resident(cases, pattern);
    const OwnedStream other = make_stream();
    Interpolant function(r.image.view(), r.job.options);
    r.evaluate(function, other.get());
    synchronize(other.get());
    const Gate gate(r.stream.get(), head_start);
    r.feed();
    function.update(r.image.view());
    r.evaluate(function, other.get());
    EXPECT_EQ(r.faults(other.get()), "");
  }
}

TEST_P(Gpu, WarmCallsOnDeviceMemoryDoNotWait) {
  if (effort() == Effort::quick) {
    GTEST_SKIP() << "a sanitizer makes every launch wait";
  }
  for (const Pattern pattern : route().patterns()) {
    const Resident r = resident(cases, pattern);
    r.feed();
    Interpolant function(r.image.view(), r.job.options);
    const ImageView grid = r.output.view();
    const Transform each = PerItem<Affine>{{Affine(), Affine::translation({0.5})}};
    // Rows of the output, which the later calls write again.
    const ImageView rows = ImageView(grid.data, grid.type, 4).batch(2);
    const Plan plan(r.image.view(), each, rows, r.job.options);
    const std::array<std::pair<const char*, std::function<void()>>, 4> calls{
        {{"update", [&] { function.update(r.image.view()); }},
         {"Plan", [&] { plan.run(r.image.view(), each, rows); }},
         {"Interpolant", [&] { r.evaluate(function); }},
         {"one call", [&] { r.evaluate_in_one_call(); }}}};
    for (const auto& [label, call] : calls) {
      call();
      synchronize(r.stream.get());
      const Gate gate(r.stream.get(), 2s);
      call();
      EXPECT_TRUE(gate.is_closed()) << label << " waited for its stream\n" << describe(r.job);
    }
    EXPECT_EQ(r.faults(r.stream.get()), "");
  }
}

TEST_P(Gpu, WarmCallsAllocateNoDeviceMemory) {
  for (const Pattern pattern : some_of(route().patterns())) {
    // More than the 2 MB in which the driver counts.
    const Resident r = resident(cases, pattern, cube(3, effort() == Effort::quick ? 20 : 90));
    r.feed();
    Interpolant function(r.image.view(), r.job.options);
    const auto frame = [&] {
      function.update(r.image.view());
      r.evaluate(function);
      r.evaluate_in_one_call();
      synchronize(r.stream.get());
    };
    frame();
    // The count covers other processes too, so look for one quiet stretch.
    bool steady = false;
    for (int attempt = 0; attempt < 300 && !steady; ++attempt) {
      const std::size_t before = free_device_bytes();
      frame();
      frame();
      steady = free_device_bytes() == before;
    }
    EXPECT_TRUE(steady) << describe(r.job);
    release_cached_memory();
    frame();
    EXPECT_EQ(r.faults(r.stream.get()), "");
  }
}

TEST_P(Gpu, TwoThreadsOnTwoStreamsEqualTheSerialRun) {
  const int warps = effort() == Effort::quick ? 10 : 1000;
  const Resident r = resident(cases, Pattern::oblique, {37, 33});
  r.feed();
  const Interpolant function(r.image.view(), r.job.options);
  synchronize(r.stream.get());
  // Each warp has a slice of its own, so that one wrong warp in the middle shows.
  const auto run_warps = [&](double angle, int count) {
    const OwnedStream stream = make_stream();
    const Array frames({35, 18, count}, ElementType::float32);
    const DeviceArray on_device(frames, stream.get());
    Options options = r.job.options;
    options.stream = stream.get();
    for (int i = 0; i < count; ++i) {
      const ImageView slice(
          static_cast<float*>(reference::address_of(on_device.view(), {0, 0, i}, 0)), {35, 18});
      if (i % 2 == 0) {
        function.resample(Affine::rotation(angle, {18, 16}), slice, stream.get());
      } else {
        resample(r.image.view(), Affine::rotation(angle, {18, 16}), slice, options);
      }
    }
    on_device.download(stream.get());
    return frames.elements();
  };
  const std::array angles{0.3, -1.1};
  const std::array serial{run_warps(angles[0], 2), run_warps(angles[1], 2)};
  std::array threads{std::async(std::launch::async, run_warps, angles[0], warps),
                     std::async(std::launch::async, run_warps, angles[1], warps)};
  for (int t = 0; t < 2; ++t) {
    const std::vector<Exact> values = threads[t].get();
    for (std::size_t i = 0; i < values.size(); ++i) {
      ASSERT_EQ(values[i], serial[t][i % serial[t].size()]) << "thread " << t << ", element " << i;
    }
  }
}

TEST_P(Gpu, MoreThanTwoToThe31Outputs) {
  constexpr Index side = 1300;
  constexpr std::size_t slice = side * side;
  if (effort() == Effort::quick || free_device_bytes() < 24'000'000'000) {
    GTEST_SKIP() << "needs a full run and 24 GB of device memory";
  }
  const auto ones = allocate_on_device(slice * side / 8);
  const auto output = allocate_on_device(slice * side);
  set_bytes(ones.get(), 1, slice * side / 8, nullptr);
  const Affine zoom = Affine::scaling({0.5, 0.5, 0.5}, {-0.25, -0.25, -0.25});
  const std::array<std::pair<Kernel, Affine>, 4> jobs{
      {{Kernel::nearest(), zoom},
       {Kernel::linear(), zoom},
       {Kernel::bspline(3), zoom},
       {Kernel::bspline(3), zoom.then(Affine::rotation({1, 2, 3}, 0.1, {325, 325, 325}))}}};
  for (const auto& [kernel, affine] : jobs) {
    set_bytes(output.get(), 7, slice * side, nullptr);
    resample(ImageView(ones.get(), cube(3, side / 2)), affine,
             ImageView(output.get(), cube(3, side)),
             {.kernel = kernel, .boundary = Boundary::mirror});
    std::vector<unsigned char> values(slice);
    // Element 2^31 is in slice 1270.
    for (const std::size_t z : {0, 647, 1270, 1271, 1299}) {
      copy_bytes(values.data(), output.get() + z * slice, slice, nullptr);
      synchronize(nullptr);
      EXPECT_EQ(std::ranges::count(values, 1), slice) << "slice " << z << " by " << path();
    }
  }
  release_cached_memory();
}

TEST_P(Gpu, DeviceMemoryChoosesTheGpuAndTheCpuRefusesIt) {
  for (const Placement& placement :
       {Placement{.image = Memory::device}, Placement{.positions = Memory::device},
        Placement{.outputs = Memory::device}}) {
    Job job = draw({.pattern = Pattern::points});
    job.placement = placement;
    job.entry = Entry::one_call;
    job.options.device = {};
    check(job);
    job.options.device = Device::cpu();
    EXPECT_TRUE(refuses([&] { run(job); }, ErrorCode::invalid_argument, {"device memory"}));
  }
}

TEST_P(Gpu, AnAbsentOrdinalIsAnError) {
  Job job = draw();
  job.options.device = Device::cuda(99);
  EXPECT_TRUE(refuses([&] { run(job); }, ErrorCode::no_device, {"99"}));
  job.options.device = Device::cuda(0);
  check(job);
}

}  // namespace
}  // namespace texwarp::test
