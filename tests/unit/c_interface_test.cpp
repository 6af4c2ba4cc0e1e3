// The C interface gives the bits of the C++ calls, and turns every failure into a status.
#include <gmock/gmock.h>
#include <texwarp/texwarp.h>

#include <cmath>
#include <cstddef>
#include <texwarp/texwarp.hpp>
#include <thread>

namespace texwarp::test {
namespace {

// Programs in other languages spell these layouts out.
static_assert(sizeof(texwarp_image) == 224 && offsetof(texwarp_image, spacing) == 104);
static_assert(sizeof(texwarp_points) == 32);
static_assert(sizeof(texwarp_options) == 152 && offsetof(texwarp_options, fill) == 80);

class CInterface : public testing::Test {
 protected:
  void SetUp() override {
    for (std::size_t i = 0; i < pixels.size(); ++i) {
      pixels[i] = static_cast<float>(std::sin(0.37 * static_cast<double>(i * i % 101)));
    }
    ASSERT_EQ(texwarp_transform_create(&chain), TEXWARP_OK);
  }
  void TearDown() override { texwarp_transform_destroy(chain); }

  static texwarp_image plane(std::vector<float>& values, Index width, Index height) {
    return {sizeof(texwarp_image), values.data(), TEXWARP_FLOAT32, 2, {width, height}};
  }
  static testing::AssertionResult fails(texwarp_status found, texwarp_status expected,
                                        std::string_view word) {
    const std::string_view reason = texwarp_last_error();
    return testing::AssertionResult(found == expected && reason.find(word) != reason.npos)
           << found << ": " << reason;
  }

  std::vector<float> pixels = std::vector<float>(12 * 10 * 2);
  std::vector<float> found = std::vector<float>(pixels.size());
  std::vector<float> expected = found;
  texwarp_image image = plane(pixels, 12, 20);
  texwarp_image output = plane(found, 12, 20);
  texwarp_options options{sizeof options};
  texwarp_transform* chain = nullptr;
};

TEST_F(CInterface, EveryKindOfStepWithGeometryAndOptions) {
  const double affine[3][3] = {{0.9, 0.1, 1}, {-0.1, 1.1, 0}, {0, 0, 1}};
  const double homography[3][3] = {{1, 0, 0}, {0, 1, 0}, {0.01, 0, 1}};
  texwarp_image field = image = plane(pixels, 12, 10);
  field.channels = image.channels = 2;
  image.spacing[0] = 2, image.spacing[1] = 0.5, image.origin[0] = 3;
  image.direction[0][1] = -1, image.direction[1][0] = 1;
  output = plane(found, 12, 10);
  output.channels = 2, output.strides[0] = 1, output.strides[1] = 12, output.channel_stride = 120;
  ASSERT_EQ(texwarp_transform_append_affine(chain, 2, 1, affine[0]), TEXWARP_OK);
  ASSERT_EQ(texwarp_transform_append_projective(chain, 2, 1, homography[0]), TEXWARP_OK);
  ASSERT_EQ(texwarp_transform_append_displacements(chain, &field), TEXWARP_OK);
  ASSERT_EQ(texwarp_transform_append_bspline(chain, &field), TEXWARP_OK);
  ASSERT_EQ(texwarp_transform_append_coordinates(chain, &field), TEXWARP_OK);
  const double fill[] = {7, 8};
  options = {sizeof options, {"lanczos3", "linear"}, {"wrap"}, "fill", "exact", "cpu", fill, 2};
  options.clip = 1;
  ASSERT_EQ(texwarp_resample(&image, chain, &output, &options), TEXWARP_OK);
  EXPECT_EQ(texwarp_path(), path());

  const ImageView view(pixels, {12, 10}, 2);
  const Transform same{Affine(Matrix(affine)), Projective{homography}, DisplacementField{view},
                       BSplineDeformation{view}, CoordinateMap{view}};
  resample(view.with_geometry({{12, 10}, {2, 0.5}, {3, 0}, {{{0, -1, 0}, {1, 0, 0}, {0, 0, 1}}}}),
           same, ImageView(expected, {12, 10}, 2).planar(),
           {.kernel = {Kernel::lanczos(3), Kernel::linear()},
            .boundary = Boundary::wrap,
            .outside = Outside::fill,
            .fill = {7, 8},
            .device = Device::cpu(),
            .clip = true});
  EXPECT_EQ(found, expected);
  EXPECT_THAT(found, testing::Contains(8).Times(testing::AllOf(testing::Gt(0), testing::Lt(100))));

  const texwarp_points points{sizeof points, pixels.data(), TEXWARP_FLOAT32, 2, 120};
  std::ranges::transform(pixels, pixels.begin(), [](float value) { return 2 + value; });
  output = plane(found, 2, 120);
  ASSERT_EQ(texwarp_transform_points(chain, &points, &output, nullptr), TEXWARP_OK);
  transform_points(same, {pixels.data(), 120, 2}, {expected, {2, 120}});
  EXPECT_EQ(found, expected);
}

TEST_F(CInterface, APlanRunsABatchWithAMatrixForEachItem) {
  const double shifts[] = {1, 0, 0.5, 0, 1, 0, 0, 0, 1, 1, 0, 0, 0, 1, 0.25, 0, 0, 1};
  image.size[1] = output.size[1] = 10;
  image.items = output.items = 2;
  options.device = "cpu";
  ASSERT_EQ(texwarp_transform_append_affine(chain, 2, 2, shifts), TEXWARP_OK);
  texwarp_plan* plan = nullptr;
  ASSERT_EQ(texwarp_plan_create(&plan, &image, chain, &output, &options), TEXWARP_OK);
  std::size_t bytes = 0;
  ASSERT_EQ(texwarp_plan_workspace_bytes(plan, &bytes), TEXWARP_OK);
  alignas(256) static std::array<std::byte, 1 << 20> workspace;
  ASSERT_LE(bytes, workspace.size());
  EXPECT_EQ(texwarp_plan_run(plan, &image, chain, &output, nullptr, workspace.data(), bytes),
            TEXWARP_OK);
  resample(ImageView(pixels.data(), {12, 10}).batch(2),
           PerItem<Affine>{{Affine::translation({0.5, 0}), Affine::translation({0, 0.25})}},
           ImageView(expected.data(), {12, 10}).batch(2), {.device = Device::cpu()});
  EXPECT_EQ(found, expected);
  output.size[0] = 11;
  EXPECT_TRUE(fails(texwarp_plan_run(plan, &image, chain, &output, nullptr, nullptr, 0),
                    TEXWARP_INVALID_ARGUMENT, "output"));
  texwarp_plan_destroy(plan);
}

TEST_F(CInterface, AnInterpolantGivesValuesAndSlopesAndTakesNewData) {
  options.kernel[0] = "linear";
  texwarp_interpolant* function = nullptr;
  ASSERT_EQ(texwarp_interpolant_create(&function, &image, &options), TEXWARP_OK);
  for (int i = 0; i < 240; ++i) {
    pixels[i] = static_cast<float>(i);
  }
  ASSERT_EQ(texwarp_interpolant_update(function, &image, nullptr), TEXWARP_OK);
  EXPECT_EQ(texwarp_interpolant_resample(function, nullptr, &output, nullptr), TEXWARP_OK);
  EXPECT_EQ(found, pixels);
  const double place[] = {1.5, 2.25};
  const texwarp_points points{sizeof points, place, TEXWARP_FLOAT64, 2, 1};
  float value = 0;
  const texwarp_image values{sizeof values, &value, TEXWARP_FLOAT32, 1, {1}};
  output = plane(found, 2, 1);
  EXPECT_EQ(texwarp_interpolant_sample(function, &points, &values, &output, nullptr), TEXWARP_OK);
  EXPECT_EQ((std::array{value, found[0], found[1]}), (std::array{28.5F, 1.F, 12.F}));
  texwarp_interpolant_destroy(function);
  EXPECT_EQ(texwarp_version(), version());
}

TEST_F(CInterface, BadArgumentsAreNamed) {
  constexpr texwarp_status invalid = TEXWARP_INVALID_ARGUMENT;
  const auto with = [&](void (*change)(texwarp_image&, texwarp_options&)) {
    texwarp_image changed = image;
    texwarp_options chosen = options;
    change(changed, chosen);
    return texwarp_resample(&changed, nullptr, &output, &chosen);
  };
  EXPECT_TRUE(fails(with([](auto& i, auto&) { i.struct_size = 0; }), invalid, "struct_size"));
  EXPECT_TRUE(fails(with([](auto& i, auto&) { i.type = 0; }), invalid, "image.type"));
  EXPECT_TRUE(fails(with([](auto& i, auto&) { i.rank = 4; }), invalid, "image.rank"));
  EXPECT_TRUE(fails(with([](auto& i, auto&) { i.data = nullptr; }), invalid, "null"));
  EXPECT_TRUE(fails(with([](auto& i, auto&) { i.spacing[0] = 1; }), invalid, "spacing"));
  EXPECT_TRUE(fails(with([](auto& i, auto&) { i.channel_stride = 9; }), invalid, "strides"));
  EXPECT_TRUE(fails(with([](auto& i, auto&) { i.items = i.strides[0] = 2; }), invalid, "item_"));
  EXPECT_TRUE(fails(with([](auto& i, auto&) { i.strides[1] = 12; }), invalid, "strides[0]"));
  EXPECT_TRUE(fails(with([](auto&, auto& o) { o.kernel[0] = "best"; }), invalid, "best"));
  EXPECT_TRUE(fails(with([](auto&, auto& o) { o.fill_count = 2; }), invalid, "fill_count"));
  EXPECT_TRUE(fails(with([](auto&, auto& o) { o.device = "cuda:99"; }), TEXWARP_NO_DEVICE, "cuda"));
  EXPECT_TRUE(fails(texwarp_resample(&image, nullptr, nullptr, nullptr), invalid, "output is"));
  EXPECT_TRUE(fails(texwarp_transform_append_affine(chain, 2, 1, nullptr), invalid, "matrices"));
  EXPECT_TRUE(fails(texwarp_transform_append_affine(chain, 0, 1, image.origin), invalid, "rank"));
  auto* plan = reinterpret_cast<texwarp_plan*>(chain);
  EXPECT_TRUE(
      fails(texwarp_plan_create(&plan, nullptr, chain, &output, nullptr), invalid, "image"));
  EXPECT_EQ(plan, nullptr);
  std::thread([] { EXPECT_STREQ(texwarp_last_error(), ""); }).join();
}

TEST_F(CInterface, AStructOfALaterVersionServesUnlessItSetsWhatIsNew) {
  struct {
    texwarp_options known;
    std::int64_t added;
  } later{{sizeof later}, 0};
  EXPECT_EQ(texwarp_resample(&image, nullptr, &output, &later.known), TEXWARP_OK);
  later.added = 1;
  EXPECT_TRUE(fails(texwarp_resample(&image, nullptr, &output, &later.known), TEXWARP_UNSUPPORTED,
                    "later version"));
}

TEST_F(CInterface, ProgressGetsItsContextAndNoExceptionGetsOut) {
  double latest = 0;
  options.progress_context = &latest;
  options.progress = [](double done, void* context) {
    *static_cast<double*>(context) = done;
    return 1;
  };
  EXPECT_EQ(texwarp_resample(&image, nullptr, &output, &options), TEXWARP_OK);
  EXPECT_EQ(latest, 1);
  options.progress = [](double, void*) -> int { throw std::logic_error("own"); };
  EXPECT_TRUE(
      fails(texwarp_resample(&image, nullptr, &output, &options), TEXWARP_OTHER_FAILURE, "own"));
}

}  // namespace
}  // namespace texwarp::test
