// The tuned paths are the ones that the library chooses for the jobs that they were made for.
#include <gmock/gmock.h>

#include <texwarp/texwarp.hpp>

#include "api/one_call.hpp"
#include "conformance/harness/fixtures.hpp"
#include "support/refusal.hpp"

namespace texwarp::test {
namespace {

using testing::HasSubstr;

const Affine turn = Affine::rotation(0.3, {20, 20});

TEST_P(EveryDevice, AColourFrameIsReadWhereItLies) {
  const Array image({48, 40}, ElementType::uint8, 3);
  const Array output({48, 40}, ElementType::uint8, 3);
  resample(image.view, turn, output.view, {.kernel = Kernel::keys(), .device = route().device});
  EXPECT_THAT(path(), HasSubstr(route().is_gpu() ? "in place, packed bytes" : "in place"));
}

TEST_P(Gpu, BytesGoThroughTheFilterAsHalfFloats) {
  const Array image({48, 40}, ElementType::uint8, 1);
  const Array output({48, 40}, ElementType::uint8, 1);
  resample(image.view, turn, output.view, {.precision = Precision::hardware});
  EXPECT_THAT(path(), HasSubstr("hardware, half-float"));
}

TEST_P(Gpu, HardwareRefusesAreas) {
  const Array image({48, 40}, ElementType::uint8, 1);
  const Array output({12, 10}, ElementType::uint8, 1);
  const detail::Frame frame{image.view, Affine::scaling({4, 4}), output.view};
  const Options options{.kernel = Kernel::linear(), .precision = Precision::hardware};
  EXPECT_TRUE(refuses([&] { detail::resample_frames({&frame, 1}, options, {.area = true}); },
                      ErrorCode::unsupported, {"hardware", "area"}));
}

TEST_P(Cpu, OnlyAScatteredBatchIsBinned) {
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
