// What the program shows: info, previews and the demo.
#include <algorithm>
#include <cmath>
#include <sstream>

#include "cli/command.hpp"
#include "cli/itk_files.hpp"
#include "cli/nifti_file.hpp"
#include "support/environment.hpp"

namespace texwarp::test {
namespace {

using testing::HasSubstr;
using Info = CommandTest;
using Preview = CommandTest;
using Demo = CommandTest;

TEST_F(Info, DescribesAnImage) {
  NiftiFile file = NiftiFile::make({2, 1, 1, 2});
  file.set_sform({{{0, 0, 3, 10}, {0.5, 0, 0, 20}, {0, -2, 0, 30}}});
  file.values = {1, NAN, 5, 2};
  file.header.scl_slope = -2;
  file.header.scl_inter = 1;
  file.header.pixdim[4] = 1.5;
  file.header.xyzt_units = NIFTI_UNITS_SEC;
  file.save("a.nii");
  EXPECT_EQ(run("info a.nii --json").out, R"({
  "format": "NIfTI-1",
  "size": [2, 1, 1],
  "type": "float32",
  "content": "intensity",
  "channels": 1,
  "frames": 2,
  "time_step": 1.5,
  "time_unit": "s",
  "spacing": [0.5, 2, 3],
  "origin": [-10, -20, 30],
  "direction": [[0, 0, -1], [-1, 0, 0], [0, -1, 0]],
  "orientation": "AIR",
  "qform_code": 0,
  "sform_code": 1,
  "slope": -2,
  "intercept": 1,
  "range": [-9, -1],
  "non_finite": 1
}
)");
  EXPECT_THAT(run("info a.nii").out, HasSubstr("\nspacing      0.5  2  3\n"));
}

TEST_F(Info, ListsTheDevices) {
  const std::string json = run("info --json").out;
  for (const DeviceInfo& device : devices()) {
    EXPECT_THAT(json, HasSubstr("{\"name\": \"" + device.device.name() + "\""));
  }
  EXPECT_EQ(json.find("no_gpu") == std::string::npos, why_no_gpu().empty());
}

/// The width and height of each patch of pure white, from left to right.
std::vector<std::array<double, 2>> white_patches(const ItkImage& picture) {
  std::vector<std::array<double, 2>> patches;
  bool inside = false;
  for (std::size_t x = 0; x < picture.size[0]; ++x) {
    double height = 0;
    for (std::size_t y = 0; y < picture.size[1]; ++y) {
      const double* rgb = &picture.values[3 * (y * picture.size[0] + x)];
      height += rgb[0] + rgb[1] + rgb[2] == 3 * 255 ? 1 : 0;
    }
    if (height > 0 && !inside) {
      patches.emplace_back();
    }
    inside = height > 0;
    if (inside) {
      patches.back() = {patches.back()[0] + 1, std::max(patches.back()[1], height)};
    }
  }
  return patches;
}

TEST_F(Preview, ShowsThreeSlicesAtTrueAspectTheAnatomicalWayRound) {
  // Stored sagittally. The box is 12 mm wide, 8 mm from front to back and 4 mm tall.
  NiftiFile file = NiftiFile::make({20, 10, 5});
  file.set_sform({{{0, 0, 4, 0}, {1, 0, 0, 0}, {0, 2, 0, 0}}});
  for (int i = 0; i < 1000; ++i) {
    const auto within = [](int index, int first, int last) {
      return index >= first && index <= last;
    };
    file.values[i] = within(i % 20, 6, 13) && within(i / 20 % 10, 4, 5) && within(i / 200, 1, 3);
  }
  file.save("in.nii");
  ASSERT_TRUE(succeeds("resample -i in.nii -n nearest -o out.nii --preview p.png"));
  const auto patches = white_patches(ItkImage::load("p.png"));
  ASSERT_EQ(patches.size(), 3);
  const double pixels_per_mm = patches[0][0] / 12;
  const std::array<std::array<double, 2>, 3> millimetres{{{12, 8}, {12, 4}, {8, 4}}};
  for (int view = 0; view < 3; ++view) {
    EXPECT_NEAR(patches[view][0], millimetres[view][0] * pixels_per_mm, 1) << view;
    EXPECT_NEAR(patches[view][1], millimetres[view][1] * pixels_per_mm, 1) << view;
  }
}

TEST_F(Preview, TakesAnyShape) {
  const std::vector<std::vector<std::size_t>> sizes{{9}, {1, 1}, {900, 2}, {1, 5, 4}, {3, 3, 3, 2}};
  for (const auto& size : sizes) {
    ItkImage::make(size, "float", size.size() == 2 ? 3 : 1).save("in.mha");
    ASSERT_TRUE(succeeds("resample -i in.mha -o out.mha --preview p.png"));
    EXPECT_EQ(ItkImage::load("p.png").channels, 3);
  }
}

/// The RMS error in each row of the table, by "kernel precision".
std::map<std::string, double> rms_errors(const std::string& printed) {
  std::map<std::string, double> errors;
  std::istringstream lines(printed);
  for (std::string line; std::getline(lines, line);) {
    std::string kernel;
    std::string precision;
    double time = 0;
    double rms = 0;
    if (std::istringstream(line) >> kernel >> precision >> time >> rms) {
      errors[kernel.append(" ").append(precision)] = rms;
    }
  }
  return errors;
}

void expect_ranking(const std::map<std::string, double>& errors) {
  const std::array ranked{"nearest exact", "linear exact", "catmull-rom exact", "bspline3 exact",
                          "bspline5 exact"};
  for (std::size_t i = 1; i < ranked.size(); ++i) {
    EXPECT_LT(errors.at(ranked[i]), errors.at(ranked[i - 1])) << ranked[i];
  }
  EXPECT_GT(errors.at(ranked.back()), 0);
}

TEST_F(Demo, RanksTheKernelsAndSaysWhereThePictureIs) {
  const Outcome outcome = run("demo");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr("Device: cpu"));
  EXPECT_THAT(outcome.out, HasSubstr(std::filesystem::absolute("texwarp-demo.png").string()));
  EXPECT_EQ(ItkImage::load("texwarp-demo.png").channels, 3);
  expect_ranking(rms_errors(outcome.out));
}

TEST_F(Demo, PicksTheGpuAndAddsItsHardwareFilter) {
  TEXWARP_NEED_GPU();
  const Outcome outcome = run("demo", "unset TEXWARP_DEVICE");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr("Device: cuda"));
  const auto errors = rms_errors(outcome.out);
  expect_ranking(errors);
  EXPECT_LT(errors.at("bspline3 hardware"), errors.at("linear exact"));
}

}  // namespace
}  // namespace texwarp::test
