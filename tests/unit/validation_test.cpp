// Each bad request gets an error with its code and its cause, and leaves the output alone.
#include <algorithm>
#include <cmath>
#include <limits>
#include <texwarp/texwarp.hpp>

#include "support/refusal.hpp"

namespace texwarp::test {
namespace {

using Words = std::initializer_list<std::string_view>;

constexpr ErrorCode unsupported = ErrorCode::unsupported;
constexpr float untouched = -77;

/// Holds one good job of each kind, for a test to spoil.
class Validation : public testing::Test {
 protected:
  void TearDown() override { EXPECT_EQ(std::ranges::count(written, untouched), written.size()); }

  /// Both as one call and through an `Interpolant`. Then the job is made good again.
  testing::AssertionResult grid_refused(ErrorCode code, Words words) {
    return both_refused([&] { resample(j.image, j.transform, j.output, j.options); },
                        [&] { Interpolant(j.image, j.options).resample(j.transform, j.output); },
                        code, words);
  }
  testing::AssertionResult points_refused(ErrorCode code, Words words) {
    return both_refused([&] { sample(j.image, j.points, j.values, j.options); },
                        [&] { Interpolant(j.image, j.options).sample(j.points, j.values); }, code,
                        words);
  }

  /// Of `written`, clear of `output` and `values`.
  ImageView spare(const Size& size, int which = 0) { return {&written[100 + 50 * which], size}; }

  struct Arguments {
    ImageView image;
    ImageView output;
    Points points;
    ImageView values;
    Options options{.device = Device::cpu()};
    Transform transform;
  };

  std::vector<float> samples = std::vector<float>(200, 1);
  std::vector<float> coordinates = std::vector<float>(200, 0.5);
  std::vector<float> written = std::vector<float>(200, untouched);
  const Arguments good{{samples.data(), {6, 5}},
                       {written.data(), {4, 3}},
                       {coordinates.data(), 7, 2},
                       {written.data(), 7}};
  Arguments j = good;

 private:
  testing::AssertionResult both_refused(const std::function<void()>& first,
                                        const std::function<void()>& second, ErrorCode code,
                                        Words words) {
    testing::AssertionResult result = refuses(first, code, words);
    result = result ? refuses(second, code, words) << " (Interpolant)" : result;
    j = good;
    return result;
  }
};

TEST_F(Validation, ArgmaxNeedsATypeThatHoldsEveryChannelNumber) {
  const auto spoil = [&] {
    j.image = {samples.data(), {1, 1}, 129};
    j.options.argmax = true;
    j.output.type = j.values.type = ElementType::int8;
  };
  spoil();
  EXPECT_TRUE(grid_refused(invalid, {"argmax", "128", "int8"}));
  spoil();
  EXPECT_TRUE(points_refused(invalid, {"argmax", "128", "int8"}));
}

TEST_F(Validation, TheGoodJobsRun) {
  resample(j.image, j.transform, j.output, j.options);
  EXPECT_FLOAT_EQ(written[11], 1);
  std::ranges::fill(written, untouched);
  sample(j.image, j.points, j.values, j.options);
  EXPECT_FLOAT_EQ(written[6], 1);
  std::ranges::fill(written, untouched);
}

TEST_F(Validation, Images) {
  j.image = {};
  EXPECT_TRUE(grid_refused(invalid, {"image"}));
  j.image.data = nullptr;
  EXPECT_TRUE(grid_refused(invalid, {"image", "null"}));
  j.image.geometry.size = {6, 0};
  EXPECT_TRUE(points_refused(invalid, {"image", "empty"}));
  j.image.geometry.size = {6, -5};
  EXPECT_TRUE(grid_refused(invalid, {"-5"}));
  j.image.channels = 0;
  EXPECT_TRUE(grid_refused(invalid, {"image", "channel", "0"}));
  j.image.data = static_cast<char*>(j.image.data) + 1;
  EXPECT_TRUE(grid_refused(invalid, {"image", "align"}));
  j.image.type = static_cast<ElementType>(42);
  EXPECT_TRUE(grid_refused(invalid, {"type", "42"}));
  j.image.strides[1] = std::numeric_limits<Index>::max() / 2;
  EXPECT_TRUE(grid_refused(invalid, {"image", "stride"}));
}

TEST_F(Validation, Geometries) {
  j.image.geometry.spacing[1] = 0;
  EXPECT_TRUE(grid_refused(invalid, {"image", "spacing", "0"}));
  j.image.geometry.origin[0] = std::nan("");
  EXPECT_TRUE(points_refused(invalid, {"image", "origin", "nan"}));
  j.image.geometry.direction = {{{1, 2, 0}, {2, 4, 0}, {0, 0, 1}}};
  EXPECT_TRUE(grid_refused(invalid, {"image", "direction", "singular"}));
  j.output.geometry.spacing[0] = HUGE_VAL;
  EXPECT_TRUE(grid_refused(invalid, {"output", "spacing", "inf"}));
}

TEST_F(Validation, Outputs) {
  j.output.data = nullptr;
  EXPECT_TRUE(grid_refused(invalid, {"output", "null"}));
  j.output.writable = false;
  EXPECT_TRUE(grid_refused(invalid, {"output", "const"}));
  j.output = {written.data(), {4, 3}, 2};
  EXPECT_TRUE(grid_refused(invalid, {"output", "channel", "2"}));
  j.output = {written.data(), {4, 3, 2}};
  EXPECT_TRUE(grid_refused(invalid, {"output", "3", "2"}));
  j.output.strides[1] = 0;
  EXPECT_TRUE(grid_refused(invalid, {"output", "overlap"}));
  j.output.strides[1] = 2;
  EXPECT_TRUE(grid_refused(invalid, {"output", "overlap"}));
  j.image = {samples.data(), {6, 5}, 3};
  j.output = {written.data(), {4, 3}, 3};
  j.options.argmax = true;
  EXPECT_TRUE(grid_refused(invalid, {"output", "channel", "3"}));
}

TEST_F(Validation, Points) {
  j.points = {coordinates.data(), 7, 3};
  EXPECT_TRUE(points_refused(invalid, {"points", "3", "2"}));
  j.points.count = -7;
  EXPECT_TRUE(points_refused(invalid, {"-7"}));
  j.points.axes[1] = nullptr;
  EXPECT_TRUE(points_refused(invalid, {"points", "null"}));
  j.points.type = ElementType::int32;
  EXPECT_TRUE(points_refused(invalid, {"points", "int32"}));
  j.values = {written.data(), 8};
  EXPECT_TRUE(points_refused(invalid, {"values", "8", "7"}));
  j.points = {&written[3], 7, 2};
  EXPECT_TRUE(points_refused(invalid, {"points", "overlap"}));
}

TEST_F(Validation, Options) {
  j.options.fill = {1, 2, 3};
  EXPECT_TRUE(grid_refused(invalid, {"fill", "3"}));
  j.options.fill.values.clear();
  EXPECT_TRUE(grid_refused(invalid, {"fill", "0"}));
  j.options.threads = -3;
  EXPECT_TRUE(grid_refused(invalid, {"threads", "-3"}));
  j.options.boundary[1] = static_cast<Boundary>(17);
  EXPECT_TRUE(grid_refused(invalid, {"boundary", "17"}));
  j.options.outside = static_cast<Outside>(17);
  EXPECT_TRUE(grid_refused(invalid, {"outside", "17"}));
  j.options.antialias_above = 0.5;
  EXPECT_TRUE(grid_refused(invalid, {"antialias_above", "0.5"}));
}

TEST_F(Validation, OptionsThatAreNotOfferedTogether) {
  j.options.kernel = {Kernel::label(), Kernel::linear()};
  EXPECT_TRUE(grid_refused(unsupported, {"label"}));
  j.options.kernel = {Kernel::label(), Kernel::label().with_ties(LabelTies::smallest)};
  EXPECT_TRUE(grid_refused(unsupported, {"label-smallest"}));
  j.options.kernel = Kernel::label();
  j.options.argmax = true;
  EXPECT_TRUE(grid_refused(unsupported, {"label", "argmax"}));
  j.options.kernel = Kernel::label();
  j.options.antialias = true;
  EXPECT_TRUE(grid_refused(unsupported, {"label", "antialias"}));
  j.options.antialias = true;
  EXPECT_TRUE(points_refused(unsupported, {"antialias"}));
  j.options.precision = Precision::hardware;
  EXPECT_TRUE(grid_refused(unsupported, {"hardware"}));
}

TEST_F(Validation, Transforms) {
  j.transform = Affine::rotation({0, 0, 1}, 1, {});
  EXPECT_TRUE(grid_refused(invalid, {"affine", "3", "2"}));
  j.transform = Projective{{{1, 0}, {0, 1}}};
  EXPECT_TRUE(grid_refused(invalid, {"projective", "2"}));
  j.transform = DisplacementField{{coordinates.data(), {4, 3}, 3}};
  EXPECT_TRUE(grid_refused(invalid, {"displacement", "channel", "3"}));
  j.transform = DisplacementField{{coordinates.data(), {4, 3, 2}, 2}};
  EXPECT_TRUE(grid_refused(invalid, {"displacement", "3"}));
  j.transform = CoordinateMap{{coordinates.data(), ElementType::int16, {4, 3}, 2}};
  EXPECT_TRUE(grid_refused(invalid, {"map", "int16"}));
  j.transform = CoordinateMap{{coordinates.data(), {4, 0}, 2}};
  EXPECT_TRUE(grid_refused(invalid, {"map", "4x0"}));
  j.transform = BSplineDeformation{{coordinates.data(), {4, 3}, 2}};
  EXPECT_TRUE(grid_refused(invalid, {"deformation", "4x3"}));
  j.transform = CoordinateMap{{&written[5], {4, 3}, 2}};
  EXPECT_TRUE(grid_refused(invalid, {"field", "overlap"}));
}

TEST_F(Validation, TransformPoints) {
  const auto refused = [&](const ImageView& moved, Words words) {
    return refuses([&] { transform_points({}, j.points, moved, j.options); }, invalid, words);
  };
  EXPECT_TRUE(refused(spare({7, 2}), {"moved", "7", "2"}));
  EXPECT_TRUE(refused({written.data(), ElementType::int32, {2, 7}}, {"moved", "int32"}));
  j.points.rank = 4;
  EXPECT_TRUE(refused(spare({4, 7}), {"points", "4"}));
}

TEST_F(Validation, Derivatives) {
  const auto gradient = [&](const ImageView& gradients) {
    Interpolant(j.image, j.options).gradient(j.points, j.values, gradients);
  };
  const auto hessian = [&](const ImageView& hessians) {
    Interpolant(j.image, j.options).hessian(j.points, j.values, spare({2, 7}), hessians);
  };
  EXPECT_TRUE(refuses([&] { gradient(spare({7, 2})); }, invalid, {"gradients", "7", "2"}));
  EXPECT_TRUE(refuses([&] { gradient({written.data(), {2, 7}}); }, invalid, {"overlap"}));
  EXPECT_TRUE(refuses([&] { hessian(spare({4, 7}, 1)); }, invalid, {"hessians", "4"}));
  for (const Kernel& kernel : {Kernel::linear(), Kernel::keys()}) {
    j.options.kernel = kernel;
    EXPECT_TRUE(refuses([&] { hessian(spare({2, 2, 7}, 1)); }, unsupported, {kernel.name()}));
  }
  j.options.kernel = Kernel::label();
  EXPECT_TRUE(refuses([&] { gradient(spare({2, 7})); }, unsupported, {"label"}));
  j.options.kernel = Kernel{};
  j.options.argmax = true;
  EXPECT_TRUE(refuses([&] { gradient(spare({2, 7})); }, unsupported, {"argmax"}));
}

TEST_F(Validation, AnUpdateKeepsSizeTypeAndChannelsAndARefusedOneChangesNothing) {
  Interpolant function(j.image, j.options);
  float* other = coordinates.data();
  EXPECT_TRUE(refuses([&] { function.update({other, {5, 6}}); }, invalid, {"5", "6"}));
  EXPECT_TRUE(refuses([&] { function.update({other, {6, 5}, 2}); }, invalid, {"channel", "2"}));
  EXPECT_TRUE(refuses([&] { function.update({other, ElementType::int16, {6, 5}}); }, invalid,
                      {"int16", "float32"}));
  std::vector<float> values(7);
  function.sample(j.points, values);
  EXPECT_FLOAT_EQ(values[0], 1);
}

TEST_F(Validation, AMovedFromInterpolantSaysSo) {
  Interpolant function(j.image, j.options);
  const Interpolant owner = std::move(function);
  // NOLINTNEXTLINE(bugprone-use-after-move, clang-analyzer-cplusplus.Move): the point of the test
  EXPECT_TRUE(refuses([&] { function.sample(j.points, j.values); }, invalid, {"moved"}));
}

TEST_F(Validation, Coefficients) {
  const auto refused = [&](const ImageView& storage, Words words) {
    return refuses([&] { prefilter(j.image, storage, j.options); }, invalid, words);
  };
  EXPECT_TRUE(refused(spare({7, 5}), {"storage", "7"}));
  EXPECT_TRUE(refused({written.data(), ElementType::int16, {6, 5}}, {"int16"}));
  EXPECT_TRUE(refused({written.data(), {6, 5}, 2}, {"channel", "2"}));
  const Coefficients wrong_halo{j.image, {2, 0}, {{6, 5}}};
  EXPECT_TRUE(refuses([&] { return Interpolant(wrong_halo, j.options); }, invalid, {"halo"}));
}

TEST(CoefficientSize, GrowsOnlyWhereTheCoefficientsDoNotRepeat) {
  const Options options{.boundary = {Boundary::wrap, Boundary::clamp, Boundary::constant}};
  const Size in_float = coefficient_size({6, 5, 4}, ElementType::float32, options);
  EXPECT_EQ(in_float[0], 6);
  EXPECT_GT(in_float[1], 5);
  EXPECT_EQ(in_float[1] - 5, in_float[2] - 4);
  EXPECT_GT(coefficient_size({6, 5, 4}, ElementType::float64, options)[1], in_float[1]);
  EXPECT_EQ(coefficient_size({6, 5}, ElementType::float32), (Size{6, 5}));
}

}  // namespace
}  // namespace texwarp::test
