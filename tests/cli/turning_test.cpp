// --orient, --rotate and --homography.
#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

#include "cli/devices.hpp"
#include "cli/itk_files.hpp"
#include "cli/nifti_file.hpp"

namespace texwarp::test {
namespace {

using testing::ElementsAre;
using Turning = DeviceTest;
using TurningUsage = CommandTest;

/// By position in hundredths of a millimetre.
std::map<std::array<long, 3>, double> values_by_point(const ItkImage& image) {
  std::map<std::array<long, 3>, double> values;
  const std::vector<double> points = image.points();
  for (std::size_t i = 0; i < image.values.size(); ++i) {
    const auto at = [&](std::size_t axis) { return std::lround(100 * points[3 * i + axis]); };
    values[{at(0), at(1), at(2)}] = image.values[i];
  }
  return values;
}

TEST_P(Turning, OrientCopiesAnAlignedImageBitForBit) {
  NiftiFile in = NiftiFile::make({5, 4, 3});
  std::ranges::transform(in.values, in.values.begin(), [](double x) { return std::exp(x / 3); });
  // The small entry is the noise of a float32 header.
  in.set_sform({{{0, 0, -1.3, 7.1}, {-0.7, 6e-8, 0, 2.2}, {0, 2.1, 0, -3.3}}});
  in.save("in.nii");
  for (const auto& [letters, axes] :
       {std::pair{"RAS", std::vector<double>{-1, 0, 0, 0, -1, 0, 0, 0, 1}},
        {"ila", {0, 0, -1, 1, 0, 0, 0, -1, 0}}}) {
    ASSERT_TRUE(succeeds(resample(std::string("-i in.nii -o out.nrrd --orient ") + letters)));
    const ItkImage out = ItkImage::load("out.nrrd");
    EXPECT_EQ(out.axes, axes);
    EXPECT_EQ(values_by_point(out), values_by_point(ItkImage::load("in.nii")));
  }
}

TEST_P(Turning, OrientCoversAnObliqueImageAtTheSpacingAsked) {
  ItkImage in = ItkImage::make_oblique({12, 11, 10});
  const auto ramp = [](const double* p) { return 1000 + p[0] + 2 * p[1] - 3 * p[2]; };
  const std::vector<double> old_points = in.points();
  for (std::size_t i = 0; i < in.values.size(); ++i) {
    in.values[i] = ramp(&old_points[3 * i]);
  }
  in.save("in.nrrd");
  ASSERT_TRUE(succeeds(resample(
      "-i in.nrrd -o out.nrrd --orient LPS --spacing 0.5 -n linear --outside fill-centres")));
  const ItkImage out = ItkImage::load("out.nrrd");
  EXPECT_THAT(out.spacing, ElementsAre(0.5, 0.5, 0.5));
  EXPECT_THAT(out.axes, ElementsAre(1, 0, 0, 0, 1, 0, 0, 0, 1));
  const std::vector<double> points = out.points();
  double volume = 0;
  for (std::size_t i = 0; i < out.values.size(); ++i) {
    if (out.values[i] != 0) {
      ASSERT_NEAR(out.values[i], ramp(&points[3 * i]), exact_tolerance * 1000);
      volume += 0.125;
    }
  }
  const double whole = 11 * 10 * 9 * in.spacing[0] * in.spacing[1] * in.spacing[2];
  EXPECT_NEAR(volume / whole, 1, 0.01) << "counting voxels misses only a part of the surface";
}

TEST_P(Turning, AQuarterTurnMovesColoursAnticlockwise) {
  for (const std::string extension : {".png", ".tif", ".jpg"}) {
    ItkImage::make({5, 2}, "unsigned_char", 3).save("in" + extension);
    const ItkImage in = ItkImage::load("in" + extension);
    ASSERT_TRUE(succeeds(resample("--rotate 90 --expand -o out.png -i in" + extension)));
    const ItkImage out = ItkImage::load("out.png");
    ASSERT_THAT(out.size, ElementsAre(2, 5));
    for (std::size_t i = 0; i < 30; ++i) {
      const std::size_t x = i / 3 % 2;
      const std::size_t y = i / 6;
      EXPECT_EQ(out.values[i], in.values[3 * (5 * x + 4 - y) + i % 3]) << extension;
    }
  }
}

/// Red is 4x and green is 4y, so a result shows where each pixel came from.
void save_coordinates(const std::string& name) {
  ItkImage image = ItkImage::make({60, 40}, "unsigned_char", 3);
  for (std::size_t i = 0; i < image.values.size(); ++i) {
    const std::array<std::size_t, 3> colour{4 * (i / 3 % 60), 4 * (i / 180), 77};
    image.values[i] = static_cast<double>(colour[i % 3]);
  }
  image.save(name);
}

/// Rounding to 8 bits, and the library's own error.
constexpr double level_tolerance = 0.5 + 255 * exact_tolerance;

template <class Source>
void expect_sources(const std::string& name, const Source& source) {
  const ItkImage out = ItkImage::load(name);
  int inside = 0;
  for (std::size_t i = 0; i < out.values.size() / 3; ++i) {
    const std::size_t row = i / out.size[0];
    const auto [x, y] = source(static_cast<double>(i % out.size[0]), static_cast<double>(row));
    const std::vector colour{out.values[3 * i], out.values[3 * i + 1], out.values[3 * i + 2]};
    if (x >= 0 && x <= 59 && y >= 0 && y <= 39) {
      ASSERT_LE(largest_difference(colour, {4 * x, 4 * y, 77}), level_tolerance) << i;
      ++inside;
    } else if (x < -0.6 || x > 59.6 || y < -0.6 || y > 39.6) {
      ASSERT_THAT(colour, ElementsAre(1, 2, 3)) << i;
    }
  }
  EXPECT_GT(inside, 1000);
}

TEST_P(Turning, RotateTurnsAboutTheCentre) {
  save_coordinates("in.png");
  ASSERT_TRUE(succeeds(resample("-i in.png -o out.tif --rotate -30 -n linear -f 1,2,3")));
  expect_sources("out.tif", [](double x, double y) {
    constexpr double cosine = std::numbers::sqrt3 / 2;
    return std::pair{29.5 + cosine * (x - 29.5) + 0.5 * (y - 19.5),
                     19.5 - 0.5 * (x - 29.5) + cosine * (y - 19.5)};
  });
}

TEST_P(Turning, AHomographyTakesInputPixelsToOutputPixels) {
  save_coordinates("in.png");
  // (u, v) = (2x + 6, y) / (x / 100 + 1), solved for x and y.
  const auto source = [](double u, double v) {
    const double x = (u - 6) / (2 - u / 100);
    return std::pair{x, v * (x / 100 + 1)};
  };
  write_bytes("h.txt", "2 0 6\n0 1 0\n0.01 0 1\n");
  write_bytes("back.txt", "1 0 -6\n0 1.94 0\n-0.01 0 2\n");
  for (const std::string typed : {"2,0,6,0,1,0,0.01,0,1", "h.txt", "[back.txt,1]"}) {
    ASSERT_TRUE(succeeds(
        resample("-i in.png -o out.png --size 90,45 -n linear -f 1,2,3 --homography " + typed)));
    EXPECT_THAT(ItkImage::load("out.png").size, ElementsAre(90, 45));
    expect_sources("out.png", source);
  }
}

TEXWARP_ON_EACH_DEVICE(Turning);

TEST_F(TurningUsage, OrientKeepsAScalingThatCannotStoreZeroWithoutAWord) {
  NiftiFile in = NiftiFile::make({4, 3, 2}, DT_UINT8);
  in.header.scl_slope = 0.5;
  in.header.scl_inter = 300;
  in.save("in.nii");
  ASSERT_TRUE(succeeds("resample -i in.nii -o out.nii --orient LPI"));
  const NiftiFile out = NiftiFile::load("out.nii");
  EXPECT_EQ(out.header.scl_inter, 300);
  EXPECT_EQ(out.values, std::vector(in.values.rbegin(), in.values.rend()));
}

TEST_F(TurningUsage, WhatMakesNoSenseIsRefused) {
  NiftiFile::make({4, 4, 4}).save("in.nii");
  save_coordinates("in.png");
  for (const auto& [status, flags, cause] : std::vector<std::tuple<int, std::string, std::string>>{
           {2, "-i in.nii --orient RLS", "one each of"},
           {2, "-i in.nii --orient RA", "2 letters for a 3-D"},
           {2, "-i in.nii --orient RAS -r in.nii", "does not go with"},
           {1, "-i in.png --orient RA", "how it lies"},
           {2, "-i in.png --rotate nan", "finite"},
           {2, "-i in.png --expand", "needs --rotate"},
           {2, "-i in.png --rotate 5 -t a.txt", "only one of"},
           {1, "-i in.png --homography 1,0,0,0,1,0", "9 numbers, not 6"},
           {1, "-i in.png --homography 1,2,3,2,4,6,0,0,1", "singular"},
           {1, "-i in.nii --homography 1,0,0,0,1,0,0,0,1", "2-D image"}}) {
    EXPECT_TRUE(fails(status, "resample -o out.nii " + flags, cause));
  }
}

}  // namespace
}  // namespace texwarp::test
