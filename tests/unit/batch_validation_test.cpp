// Batches and plans that do not fit together get an error that names the cause, and write nothing.
#include <algorithm>
#include <texwarp/texwarp.hpp>
#include <utility>

#include "support/refusal.hpp"

namespace texwarp::test {
namespace {

/// Holds a good batch of three items, each with a matrix and a field of its own.
class BatchValidation : public testing::Test {
 protected:
  void TearDown() override { EXPECT_EQ(std::ranges::count(written, -77), written.size()); }

  struct Arguments {
    ImageView image;
    ImageView field;
    ImageView output;
    Transform matrices = PerItem<Affine>{std::vector<Affine>(3)};

    [[nodiscard]] Transform transform() const { return {matrices, DisplacementField{field}}; }
  };

  /// Each of these makes the job good again.
  testing::AssertionResult call_refuses(std::initializer_list<std::string_view> words) {
    const Arguments bad = std::exchange(j, good);
    return refuses([&] { resample(bad.image, bad.transform(), bad.output, cpu); }, invalid, words);
  }
  testing::AssertionResult plan_refuses(std::initializer_list<std::string_view> words) {
    const Arguments bad = std::exchange(j, good);
    const Plan plan(good.image, good.transform(), good.output, cpu);
    return refuses([&] { plan.run(bad.image, bad.transform(), bad.output); }, invalid, words);
  }

  std::vector<float> samples = std::vector<float>(900, 1);
  std::vector<float> written = std::vector<float>(900, -77);
  const Options cpu{.device = Device::cpu()};
  const Arguments good{ImageView(samples.data(), {6, 5}).batch(3, 100),
                       ImageView(samples.data(), {2, 2}, 2).batch(3, 100),
                       ImageView(written.data(), {4, 3}).batch(3, 100)};
  Arguments j = good;
};

TEST_F(BatchValidation, CountsOfItems) {
  j.image.items = 2;
  EXPECT_TRUE(call_refuses({"image", "2", "3", "item"}));
  j.field.items = 4;
  EXPECT_TRUE(call_refuses({"field", "4", "3", "item"}));
  j.matrices = PerItem<Affine>{std::vector<Affine>(5)};
  EXPECT_TRUE(call_refuses({"5", "3", "item"}));
  j.matrices = PerItem<Projective>{};
  EXPECT_TRUE(call_refuses({"0", "3", "item"}));
  j.output.items = 1;
  EXPECT_TRUE(call_refuses({"output", "1", "3", "item"}));
  j.output.items = -3;
  EXPECT_TRUE(call_refuses({"output", "-3", "item"}));
}

TEST_F(BatchValidation, ABadMatrixAmongGoodOnes) {
  j.matrices = PerItem<Affine>{{Affine(), Affine(), Affine::rotation({1, 2, 3}, 1, {})}};
  EXPECT_TRUE(call_refuses({"rank", "3", "2"}));
}

TEST_F(BatchValidation, Overlaps) {
  for (const Index stride : {0, 5, -11}) {
    j.output = ImageView(&written[100], {4, 3}).batch(3, stride);
    EXPECT_TRUE(call_refuses({"output", "overlap"})) << stride;
  }
  // Only the last field and the first output meet.
  j.field.data = written.data();
  j.output.data = &written[200];
  EXPECT_TRUE(call_refuses({"field", "overlap"}));
  j.image.item_stride = Index{1} << 62;
  EXPECT_TRUE(call_refuses({"image", "overflows"}));
}

TEST_F(BatchValidation, CallsThatTakeNoBatch) {
  const auto refused = [](const std::function<void()>& call, std::string_view what) {
    return refuses(call, invalid, {what, "item"});
  };
  const ImageView one = good.image.batch(1);
  const Points points(samples.data(), 7, 2);
  const ImageView values(written.data(), 7);
  const ImageView pairs(&written[100], {2, 7});
  const ImageView coefficients(written.data(), {6, 5});
  Interpolant function(one, cpu);
  EXPECT_TRUE(refused([&] { sample(good.image, points, values, cpu); }, "image"));
  EXPECT_TRUE(refused([&] { sample(one, points, values.batch(3), cpu); }, "values"));
  EXPECT_TRUE(refused([&] { prefilter(good.image, coefficients, cpu); }, "image"));
  EXPECT_TRUE(refused([&] { prefilter(one, coefficients.batch(3), cpu); }, ""));
  EXPECT_TRUE(refused([&] { Interpolant(good.image, cpu); }, "image"));
  EXPECT_TRUE(refused([&] { function.update(good.image); }, "image"));
  EXPECT_TRUE(refused([&] { function.gradient(points, values, pairs.batch(3)); }, "gradients"));
  EXPECT_TRUE(refused([&] { transform_points({}, points, pairs.batch(3), cpu); }, "moved"));
  EXPECT_TRUE(refused([&] { transform_points(good.matrices, points, pairs, cpu); }, ""));
  EXPECT_TRUE(
      refused([&] { transform_points(DisplacementField{good.field}, points, pairs, cpu); }, ""));
  const std::vector<float> knots{0, 1, 2};
  const CubicSpline spline(knots, knots, {.device = Device::cpu()});
  EXPECT_TRUE(refused([&] { spline.sample({samples.data(), 7}, values.batch(3)); }, "values"));
}

TEST_F(BatchValidation, APlanNamesTheArrayAndWhatDiffers) {
  for (const auto& [member, name] : {std::pair{&Arguments::image, "image"},
                                     {&Arguments::field, "field"},
                                     {&Arguments::output, "output"}}) {
    SCOPED_TRACE(name);
    ImageView& view = j.*member;
    view.geometry.size = {view.size()[0], 1};
    EXPECT_TRUE(plan_refuses({name, "size"}));
    view.type = ElementType::float64;
    EXPECT_TRUE(plan_refuses({name, "float64"}));
    view.channels += 1;
    EXPECT_TRUE(plan_refuses({name, "channel"}));
    view.items = 1;
    EXPECT_TRUE(plan_refuses({name, "item"}));
    view.strides[1] += 2;
    EXPECT_TRUE(plan_refuses({name, "stride"}));
    view.item_stride += 2;
    EXPECT_TRUE(plan_refuses({name, "stride"}));
    view.data = nullptr;
    EXPECT_TRUE(plan_refuses({name, "null"}));
  }
  j.field = j.field.planar();
  EXPECT_TRUE(plan_refuses({"field", "stride"}));
  j.output.writable = false;
  EXPECT_TRUE(plan_refuses({"output", "read-only"}));
}

TEST_F(BatchValidation, APlanRefusesOtherKindsOfSteps) {
  const Projective flat{{{1, 0, 0}, {0, 1, 0}, {0.01, 0, 1}}};
  j.matrices = PerItem<Projective>{{flat, flat, flat}};
  EXPECT_TRUE(plan_refuses({"transform"}));
  j.matrices = {good.matrices, BSplineDeformation{ImageView(samples.data(), {4, 4}, 2)}};
  EXPECT_TRUE(plan_refuses({"transform"}));
  j.matrices = PerItem<Affine>{std::vector<Affine>(5)};
  EXPECT_TRUE(plan_refuses({"5", "3", "item"}));
}

TEST(Plan, ThatHasBeenMovedFromRefusesAndTheOtherServes) {
  const std::vector<float> image{1, 2, 3};
  std::vector<float> output(3);
  Plan first(image, Affine(), output, {.kernel = Kernel::linear(), .device = Device::cpu()});
  Plan second = std::move(first);
  // NOLINTBEGIN(bugprone-use-after-move)
  EXPECT_TRUE(refuses([&] { first.run(image, Affine(), output); }, invalid, {"moved"}));
  EXPECT_TRUE(refuses([&] { std::ignore = first.workspace_bytes(); }, invalid, {"moved"}));
  // NOLINTEND(bugprone-use-after-move)
  first = std::move(second);
  first.run(image, Affine::translation({1}), output);
  EXPECT_EQ(output, (std::vector<float>{2, 3, 0}));
}

}  // namespace
}  // namespace texwarp::test
