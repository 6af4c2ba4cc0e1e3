// Sizes past a GPU tile, a prefilter window, a float's precision and the limits of a texture.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <texwarp/interpolant.hpp>
#include <texwarp/resample.hpp>

#include "conformance/harness/fixtures.hpp"

namespace texwarp::test {
namespace {

TEST_P(EveryRoute, ImagesOfSeveralTilesAndWindows) {
  const std::array sizes{Size{2311},      Size{331, 37},   Size{35, 310},   Size{133, 71},
                         Size{333, 6, 5}, Size{5, 305, 7}, Size{6, 5, 301}, Size{37, 35, 34}};
  std::vector<Size> suitable;
  std::ranges::copy_if(sizes, std::back_inserter(suitable), [](const Size& size) {
    return std::ranges::count(route().ranks(), size.rank()) > 0;
  });
  for (const Size& size : some_of(suitable)) {
    Job job = draw({.size = size, .channels = cases.one_in(4) ? 2 : 1});
    // The reference takes long over the many taps of a large volume.
    const int order = static_cast<int>(cases.integer(2, size.rank() < 3 ? 5 : 3));
    if (size.rank() == 3 || cases.one_in(2)) {
      job.options.kernel = Kernel::bspline(order);
    }
    cases.cover(job, cases.any_of(route().patterns()), size, 3);
    check(job);
  }
}

TEST_P(EveryRoute, WideKernelsOverSeveralTiles) {
  for (const Kernel& kernel : some_of(route().smooth_kernels())) {
    if (kernel.taps() > 4 && effort() == Effort::everyday && !cases.one_in(4)) {
      continue;
    }
    Job job = draw({.size = Size{21, 19, 20}, .kernel = kernel, .channels = 1});
    const Index thin = cases.integer(0, 2);
    const auto length = [&](Index axis) { return axis == thin ? 2 : cases.integer(17, 35); };
    cases.cover(job, cases.any_of(route().patterns()), {length(0), length(1), length(2)}, 2);
    check(job);
  }
}

// A float at 40000 is 0.004 sample from its neighbour. The numbers here are short in binary, so
// that double holds each position exactly.
TEST_P(EveryRoute, PositionsFarIntoALongAxis) {
  const int rank = route().ranks().back() == 3 && route().ranks().size() == 1 ? 3 : 2;
  for (const int axis : some_of(std::array{0, 1})) {
    std::array<Index, max_rank> lengths{2, 2, 2};
    lengths[axis] = 40000;
    Job job = draw({.size = Size::of_rank(rank, lengths),
                    .kernel = cases.any_of(route().smooth_kernels()),
                    .boundary = Boundary::mirror,
                    .channels = 1});
    job.output_type = ElementType::float32;
    Vector offset{0.25, 0.25, 0.25};
    offset[axis] = 39900 + 1237 * 0x1p-16;
    std::array<Vector, max_rank> linear{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    linear[axis][axis] = 1 - 311 * 0x1p-16;
    linear[axis][1 - axis] = route().takes(Pattern::oblique) ? 77 * 0x1p-12 : 0;
    lengths[axis] = 120;
    cases.through(job, affine_of(rank, linear, offset), Size::of_rank(rank, lengths));
    check(job);
  }
}

TEST_P(EveryRoute, ALongOutputAxis) {
  const int rank = std::max(route().ranks().front(), 2);
  Job job = draw({.size = cube(rank, 9), .kernel = Kernel::catmull_rom(), .channels = 1});
  std::array<Index, max_rank> lengths{1, 1, 1};
  lengths[rank - 1] = effort() == Effort::quick ? 4001 : 70001;
  Vector factors{1, 1, 1};
  factors[rank - 1] = 9 * 0x1p-16;
  cases.through(job, Affine::scaling(factors, {2.25, 0.125, 0.125}), Size::of_rank(rank, lengths));
  check(job);
}

// A CUDA grid has at most 65535 blocks in y and z, and a block takes up to 64 outputs.
TEST_P(EveryRoute, AnOutputThatTakesSeveralLaunches) {
  const Index length = route().is_gpu() && effort() != Effort::quick ? 65535 * 64 + 777 : 777;
  const std::vector<float> ramp{0, 1};
  std::vector<float> output(length);
  for (const int rank : route().ranks()) {
    std::array<Index, max_rank> from{1, 1, 1};
    std::array<Index, max_rank> to{1, 1, 1};
    Vector factors{1, 1, 1};
    from[rank - 1] = 2;
    to[rank - 1] = length;
    factors[rank - 1] = 1 / static_cast<double>(length);
    resample({ramp, Size::of_rank(rank, from)}, Affine::scaling(factors),
             {output, Size::of_rank(rank, to)},
             {.kernel = Kernel::linear(), .device = route().device, .paths = route().paths()});
    for (Index i = 0; i < length; ++i) {
      ASSERT_NEAR(output[i], static_cast<double>(i) * factors[rank - 1], float_tolerance) << i;
    }
  }
}

TEST_P(EveryRoute, MoreThan2048Layers) {
  const Kernel kernel = Kernel::bspline(3);
  Job job = draw({.size = Size{4, 3, 2100}, .kernel = kernel, .boundary = Boundary::reflect});
  Vector offset{0.3, -0.4, cases.uniform(2020, 2030)};
  cases.through(job, Affine::scaling({0.9, 1.1, 0.95}, offset), {4, 3, 90});
  check(job);

  // Channels may be layers too.
  for (const Size& size : some_of(std::array{Size{4, 3, 30}, Size{4, 3}})) {
    job = draw({.size = size,
                .kernel = kernel,
                .boundary = Boundary::wrap,
                .channels = size.rank() == 3 ? 75 : 2100});
    cases.cover(job, cases.any_of(route().patterns()), cube(size.rank(), 3), 0);
    check(job);
  }
}

TEST_P(AtPoints, ManyScatteredPoints) {
  for (const Size& size : some_of(std::array{Size{150, 170}, Size{45, 50, 40}})) {
    Job job = draw({.size = size,
                    .kernel = size.rank() == 2 ? Kernel::bspline(3) : Kernel::bspline(2),
                    .channels = 1});
    job.options.outside = cases.any_of(all_outside_rules);
    cases.cover(job, Pattern::points, effort() == Effort::quick ? 3001 : 20011, 4);
    check(job);
  }
}

// Only this many points in this large a volume are worth binning, and only if they are scattered.
TEST_P(Gpu, ManyPointsAreBinnedUnasked) {
  if (effort() == Effort::quick) {
    GTEST_SKIP() << "too large for a quick run";
  }
  Job job = draw({.size = Size{167, 163, 161},
                  .type = ElementType::float32,
                  .kernel = Kernel::bspline(3),
                  .boundary = Boundary::mirror,
                  .channels = 1});
  job.entry = Entry::one_call;
  cases.cover(job, Pattern::points, 270001, 4);
  check(job);
  EXPECT_NE(path().find("binned"), std::string::npos) << path();
  const Vector step{6.1e-4, 3.3e-4, 2e-4};
  job.points->generate([&](const Vector& at, Index) { return step[std::lround(at[0])] * at[1]; });
  check(job);
}

// Three sweeps of the sort, in shares that do not divide evenly among them.
TEST_P(Cpu, NoneOfManyDensePointsIsLostInTheSort) {
  constexpr Index length = 100;
  constexpr Index count = (Index{3} << 20) + 77;
  std::vector<float> ramp(length * length);
  std::iota(ramp.begin(), ramp.end(), 0.0F);
  const ImageView image{ramp, {length, length}};
  // At quarters of a sample, the linear interpolant of a ramp is exact in float.
  std::vector<float> points(2 * count);
  for (float& x : points) {
    x = static_cast<float>(cases.integer(0, 4 * (length - 1))) / 4;
  }
  std::vector<float> expected(count);
  for (Index i = 0; i < count; ++i) {
    expected[i] = points[2 * i] + length * points[2 * i + 1];
  }
  for (const int threads : {1, 5}) {
    const Interpolant f(image, {.kernel = Kernel::linear(),
                                .device = Device::cpu(),
                                .threads = threads,
                                .paths = paths_of({.binning = Binning::always})});
    std::vector<float> values(count, NAN);
    f.sample({points.data(), count, 2}, values);
    EXPECT_NE(path().find("binned"), std::string::npos) << path();
    EXPECT_EQ(std::ranges::mismatch(values, expected).in1 - values.begin(), count) << threads;
  }
}

// Host data this large goes to a GPU in pieces, and the CPU shares it among its threads.
TEST_P(EveryDevice, ImagesOfManyMegabytes) {
  if (effort() == Effort::quick) {
    GTEST_SKIP() << "too large for a quick run";
  }
  for (const Size& size : {Size{1531, 1201}, Size{131, 127, 113}}) {
    Job job = draw({.size = size,
                    .type = ElementType::float32,
                    .kernel = Kernel::bspline(3),
                    .boundary = Boundary::mirror,
                    .channels = 1});
    job.placement = {};
    cases.cover(job, Pattern::points, 5000, 2);
    check(job);
  }
  Job job = draw({.rank = 2,
                  .type = ElementType::float32,
                  .kernel = Kernel::linear(),
                  .channels = 1,
                  .layout = Layout::cropped});
  job.placement = {};
  cases.cover(job, Pattern::oblique, {1201, 499}, 2);
  check(job);
}

}  // namespace
}  // namespace texwarp::test
