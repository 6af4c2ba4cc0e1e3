// The tuned paths are the ones that the library chooses for the jobs that they were made for.
#include <gmock/gmock.h>

#include <cmath>
#include <texwarp/texwarp.hpp>

#include "api/one_call.hpp"
#include "conformance/hardware_bounds.hpp"
#include "conformance/harness/fixtures.hpp"
#include "conformance/harness/gpu.hpp"
#include "support/refusal.hpp"

namespace texwarp::test {
namespace {

using testing::HasSubstr;

const Affine small_turn = Affine::rotation(0.3, {20, 20});

TEST_P(EveryDevice, AColourFrameIsReadWhereItLies) {
  const Array image({48, 40}, ElementType::uint8, 3);
  const Array output({48, 40}, ElementType::uint8, 3);
  resample(image.view, small_turn, output.view,
           {.kernel = Kernel::keys(), .device = route().device});
  EXPECT_THAT(path(), HasSubstr(route().is_gpu() ? "in place, packed bytes" : "in place"));
}

TEST_P(EveryDevice, ByteFramesOfSeveralBlocks) {
  const std::array kernels{Kernel::nearest(), Kernel::linear(), Kernel::keys(), Kernel::lanczos(4)};
  for (int i = 0; i < repeats(36); ++i) {
    Job job = draw({.size = cases.size(2, 20, 70),
                    .type = ElementType::uint8,
                    .kernel = kernels[i % 4],
                    .channels = std::array{1, 3, 4}[i % 3],
                    .layout = Layout::interleaved});
    const double scale = cases.one_in(4) ? 6 : cases.uniform(0.5, 1.5);
    cases.through(
        job, Affine::rotation(cases.uniform(0, 7), {25, 25}).then(Affine::scaling({scale, scale})),
        {70, 41});
    if (cases.one_in(2)) {
      job.transform.append(
          Projective{{{1, 0, 0}, {0, 1, 0}, {cases.uniform(-0.02, 0.02), 0.013, 1}}});
    }
    job.entry = Entry::one_call;
    job.output_type = ElementType::uint8;
    job.output_layout = Layout::interleaved;
    job.options.outside = cases.any_of(all_outside_rules);
    check(job);
  }
}

TEST_P(Gpu, AVolumeThatNeedsNoPrefilterIsReadWhereItLies) {
  for (int i = 0; i < repeats(60); ++i) {
    const bool picks = i % 2 == 0;
    const std::array kernels{Kernel::linear(), Kernel::catmull_rom(), Kernel::lanczos(3),
                             Kernel::lanczos(4)};
    const std::array types{ElementType::float32, ElementType::float16, ElementType::int16};
    Job job = draw({.size = cases.size(3, 1, i % 5 == 0 ? 50 : 12),
                    .type = types[cases.integer(0, picks ? 1 : 2)],
                    .kernel = picks ? kernels[0] : cases.any_of(kernels),
                    .channels = picks ? cases.integer(2, 9) : cases.integer(1, 2),
                    .layout = Layout::planar});
    for (int a = 0; picks && a < max_rank; ++a) {
      job.options.boundary[a] = all_boundaries[cases.integer(0, 3)];
    }
    if (cases.one_in(4) && job.image.view.type != ElementType::int16) {
      job.image.set({0, 0, 0}, std::nan(""));
    }
    const Affine zoom = Affine::scaling({0.4, 0.7, cases.uniform(-1.5, 1.5)}, {-1.3, -0.6, 2.1});
    cases.through(job, picks ? zoom : Affine::rotation({1, 2, 3}, 0.4, {4, 3, 2}),
                  picks ? Size{35, 9, 19} : Size{32, 16, 16});
    job.entry = Entry::one_call;
    job.output_type = ElementType::float32;
    job.options.fill = 3;
    job.options.argmax = picks;
    job.options.outside = cases.any_of(all_outside_rules);
    check(job);
    ASSERT_THAT(path(), HasSubstr("in place")) << describe(job);
  }
}

// Crowded bricks, sparse ones, points on one cell and points outside.
TEST_P(Gpu, DensePointsGoThroughTiles) {
  const std::array kernels{Kernel::bspline(4), Kernel::bspline(5), Kernel::lanczos(3),
                           Kernel::lanczos(4)};
  for (int i = 0; i < (effort() == Effort::quick ? 3 : 16); ++i) {
    Job job = draw({.size = Size{70, 35, 19},
                    .type = ElementType::float32,
                    .kernel = kernels[i % 4],
                    .channels = 1});
    std::vector<Vector> points(i % 3 == 0 ? 9000 : 2500);
    for (Vector& p : points) {
      const Index kind = cases.integer(0, 9);
      const double reach = kind < 6 ? 0.4 : 1.2;
      p = {cases.uniform(-3, 70 * reach), cases.uniform(-3, 35 * reach),
           cases.uniform(-3, 19 * reach)};
      p = kind == 0 ? Vector{33.25, 17.5, 3} : p;
    }
    points[5][1] = std::nan("");
    cases.at_points(job, points, i % 2 == 0 ? ElementType::float32 : ElementType::float64);
    job.options.outside = cases.any_of(all_outside_rules);
    if (i % 4 == 2) {
      job.image.set({9, 9, 4}, std::nan(""));
    }
    job.options.paths =
        paths_of({Sampler::tiles, i % 8 < 4 ? Storage::texture : Storage::linear, Binning::always});
    check(job);
    ASSERT_THAT(path(),
                HasSubstr(shared_bytes_a_multiprocessor() >= 228 << 10 ? "into tiles" : "binned"));
  }
}

// The first has far more bricks than a block of the sort has keys, and the second many blocks.
TEST_P(Gpu, PointsAreBinnedWhetherSparseOrDense) {
  for (const auto& [size, count] : {std::pair{Size{700, 300}, 6000}, {Size{90, 70}, 23000}}) {
    for (const ElementType type : {ElementType::float32, ElementType::float64}) {
      Job job = draw({.size = size, .type = ElementType::float32, .kernel = Kernel::keys()});
      std::vector<Vector> points(count);
      for (Vector& p : points) {
        p = {cases.uniform(-3, static_cast<double>(size[0] + 2)),
             cases.uniform(-3, static_cast<double>(size[1] + 2))};
      }
      cases.at_points(job, points, type);
      job.options.paths = paths_of({.binning = Binning::always});
      job.options.outside = cases.any_of(all_outside_rules);
      check(job);
      ASSERT_THAT(path(), HasSubstr("binned"));
    }
  }
}

TEST_P(Gpu, BytesGoThroughTheFilterAsHalfFloats) {
  const Array image({48, 40}, ElementType::uint8, 1);
  const Array output({48, 40}, ElementType::uint8, 1);
  resample(image.view, small_turn, output.view, {.precision = Precision::hardware});
  EXPECT_THAT(path(), testing::AllOf(HasSubstr("hardware"), HasSubstr("half-float texture")));
}

TEST_P(EveryDevice, FastTakesTheFilterOnlyForAVolumeThatTilesCannotDo) {
  const Size size{104, 104, 104};
  const std::vector<float> image(size.count(), 5);
  std::vector<float> output(size.count());
  const Options fast{.precision = Precision::fast, .device = route().device};
  resample({image, size}, Affine::rotation({1, 2, 3}, 0.5, {}), {output, size}, fast);
  EXPECT_THAT(path(), testing::Not(HasSubstr("hardware")));
  resample({image, size}, SlicePositions{{0, 1, 2.5}}, {output, size}, fast);
  EXPECT_EQ(path().find("hardware") != std::string::npos, route().is_gpu()) << path();
  EXPECT_THAT(output, testing::Each(testing::FloatNear(5, 5 * float_tolerance)));
}

TEST_P(EveryDevice, AFastInterpolantTakesTheFilterForAFieldAndStaysExactForAnAffine) {
  const Size size{104, 104, 104};
  std::vector<float> image(size.count());
  const std::vector<float> shifts(24, 0.3F);
  const DisplacementField field{
      ImageView(shifts, {2, 2, 2}, 3).with_geometry({{2, 2, 2}, {200, 200, 200}})};
  Interpolant fast({image, size}, {.precision = Precision::fast, .device = route().device});
  std::ranges::generate(image, [&] { return static_cast<float>(cases.uniform(0, 1)); });
  fast.update({image, size});
  const Interpolant exact({image, size}, {.device = route().device});
  const auto error_through = [&](const Transform& transform) {
    std::vector<float> wanted(size.count());
    std::vector<float> got(size.count());
    exact.resample(transform, {wanted, size});
    fast.resample(transform, {got, size});
    std::ranges::transform(got, wanted, got.begin(),
                           [](float a, float b) { return std::abs(a - b); });
    return std::ranges::max(got);
  };
  EXPECT_EQ(error_through(Affine::rotation({1, 2, 3}, 0.5, {})), 0);
  EXPECT_LE(error_through(field),
            std::ranges::find(hardware_bounds, std::string_view("bspline3"), &HardwareBound::kernel)
                ->any());
  EXPECT_EQ(mentions(path(), "hardware"), route().is_gpu()) << path();
}

TEST_P(Gpu, ColourFramesGoThroughTheFilterAsOneTexture) {
  for (const HardwareBound& bound : hardware_bounds) {
    const Kernel kernel = Kernel::named(bound.kernel);
    const bool pairs_up = kernel.family() != Kernel::Family::bspline && kernel.taps() % 4 == 0;
    for (int i = 0; pairs_up && i < repeats(6); ++i) {
      Job job = draw({.size = cases.size(2, 30, 70),
                      .type = ElementType::uint8,
                      .kernel = kernel,
                      .channels = 3,
                      .layout = Layout::interleaved});
      // Faint pictures too: the bound is a share of the range that they have.
      cases.fill_with_noise(job, 0, i % 2 == 0 ? 255 : 20);
      cases.through(job, Affine::rotation(cases.uniform(0, 7), {25, 25}), {70, 41});
      job.entry = Entry::one_call;
      job.output_type = ElementType::uint8;
      job.output_layout = Layout::interleaved;
      job.options.precision = Precision::hardware;
      job.tolerance = bound.any();
      check(job);
      ASSERT_THAT(path(), HasSubstr("colour texture"));
    }
  }
}

TEST_P(Gpu, HardwareRefusesAreas) {
  const Array image({48, 40}, ElementType::uint8, 1);
  const Array output({12, 10}, ElementType::uint8, 1);
  const detail::Frame frame{image.view, Affine::scaling({4, 4}), output.view};
  const Options options{.kernel = Kernel::linear(), .precision = Precision::hardware};
  EXPECT_TRUE(refuses([&] { detail::resample_frames({&frame, 1}, options, {.area = true}); },
                      ErrorCode::unsupported, {"hardware", "area"}));
}

TEST_P(Cpu, OnlyScatteredPointsAreBinned) {
  constexpr Index length = 168;
  const std::vector<float> image(length * length * length);
  const Interpolant f({image, {length, length, length}}, {.device = Device::cpu()});
  std::vector<Vector> points(70'000);
  std::vector<float> values(points.size());
  f.sample(points, values);
  EXPECT_THAT(f.path(), testing::Not(HasSubstr("binned")));
  for (Vector& point : points) {
    point = {cases.uniform(0, length), cases.uniform(0, length), cases.uniform(0, length)};
  }
  f.sample(points, values);
  EXPECT_THAT(f.path(), HasSubstr("binned"));
}

TEST_P(EveryDevice, RoundingInTheMatrixDoesNotChangeTheAntialiasFilter) {
  const Array image({48, 40}, ElementType::float32, 1);
  const Array output({12, 10}, ElementType::float32, 1);
  resample(image.view, Affine{{4, 1e-12, 0}, {-1e-12, 4, 0}}, output.view,
           {.device = route().device, .antialias = true});
  EXPECT_THAT(path(), testing::Not(HasSubstr("smoothed")));
}

TEST_P(EveryDevice, EveryPathTruncatesTheFillValue) {
  const std::vector<unsigned char> image(4);
  std::vector<unsigned char> output(4);
  resample({image, {2, 2}}, Affine::translation({9, 9}), {output, {2, 2}},
           {.kernel = Kernel::nearest(),
            .outside = Outside::fill,
            .fill = 2.7,
            .device = route().device,
            .rounding = Rounding::truncate});
  EXPECT_THAT(output, testing::Each(2));
}

}  // namespace
}  // namespace texwarp::test
