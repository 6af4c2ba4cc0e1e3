// A real CT with gantry tilt and uneven gaps, against positions worked out from its tags.
#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "cli/devices.hpp"
#include "cli/dicom_file.hpp"
#include "cli/itk_files.hpp"

namespace texwarp::test {
namespace {

using Point = DicomFile::Point;

constexpr double air = -1024;
constexpr double value_range = 2121 - air;
// The cosines have seven digits, so the far corner is known to 2e-5 mm, or 4e-5 of a pixel; across
// one pixel the value changes by less than the range.
constexpr double tolerance = (exact_tolerance + 4e-5) * value_range;

double along(const double* direction, const Point& from, const double* to) {
  double sum = 0;
  for (int i = 0; i < 3; ++i) {
    sum += direction[i] * (to[i] - from[i]);
  }
  return sum;
}

class Stack {
 public:
  explicit Stack(const std::string& folder) {
    for (const auto& entry : std::filesystem::directory_iterator(folder)) {
      slices.push_back(DicomFile::load(entry.path()));
    }
    const auto& c = slices[0].cosines;
    normal_ = {c[1] * c[5] - c[2] * c[4], c[2] * c[3] - c[0] * c[5], c[0] * c[4] - c[1] * c[3]};
    std::ranges::sort(slices, {}, [&](const DicomFile& s) { return height(s.position.data()); });
  }

  [[nodiscard]] double height(const double* point) const {
    return along(normal_.data(), {}, point);
  }

  /// Linear between the two slices about the point, along the table's travel. NaN near an edge.
  [[nodiscard]] double value_at(const double* point) const {
    const auto above = std::find_if(slices.begin() + 1, slices.end() - 1, [&](const DicomFile& s) {
      return height(s.position.data()) >= height(point);
    });
    const DicomFile& below = above[-1];
    const double floor = height(below.position.data());
    const double share = (height(point) - floor) / (height(above->position.data()) - floor);
    Point corner{};
    for (int i = 0; i < 3; ++i) {
      corner[i] = std::lerp(below.position[i], above->position[i], share);
    }
    const double column = along(below.cosines.data(), corner, point) / below.spacing[1];
    const double row = along(&below.cosines[3], corner, point) / below.spacing[0];
    if (std::abs(share - 0.5) > 0.5 + 1e-6 || std::min(column, row) < 0 ||
        column >= below.columns - 1 || row >= below.rows - 1) {
      return NAN;
    }
    return std::lerp(bilinear(below, column, row), bilinear(*above, column, row), share);
  }

  static double pixel(const DicomFile& slice, int column, int row) {
    const short stored = slice.values[static_cast<std::size_t>(row) * slice.columns + column];
    return stored == slice.padding ? air : slice.slope * stored + slice.intercept;
  }

  std::vector<DicomFile> slices;

 private:
  static double bilinear(const DicomFile& slice, double column, double row) {
    const auto x = static_cast<int>(column);
    const auto y = static_cast<int>(row);
    return std::lerp(std::lerp(pixel(slice, x, y), pixel(slice, x + 1, y), column - x),
                     std::lerp(pixel(slice, x, y + 1), pixel(slice, x + 1, y + 1), column - x),
                     row - y);
  }

  Point normal_{};
};

class TiltedCt : public DeviceTest {
 protected:
  void SetUp() override {
    const std::filesystem::path archive = absolute(data_folder() / "ct_tilted.tar.xz");
    DeviceTest::SetUp();
    if (!exists(archive)) {
      GTEST_SKIP() << "ct_tilted.tar.xz is not in TEXWARP_TEST_DATA";
    }
    if (!IsSkipped()) {
      // NOLINTNEXTLINE(bugprone-command-processor): the archive is the test's own data
      ASSERT_EQ(std::system(("tar xf '" + archive.string() + "'").c_str()), 0);
    }
  }
};

void expect_covered(const ItkImage& grid, const Stack& stack) {
  const Point origin{grid.origin[0], grid.origin[1], grid.origin[2]};
  for (const DicomFile& slice : stack.slices) {
    for (const Point& corner : {slice.point_at(0, 0), slice.point_at(511, 511)}) {
      for (std::size_t axis = 0; axis < 3; ++axis) {
        const double index =
            along(&grid.axes[3 * axis], origin, corner.data()) / grid.spacing[axis];
        EXPECT_GE(index, -0.5);
        EXPECT_LE(index, static_cast<double>(grid.size[axis]) - 0.5);
      }
    }
  }
}

TEST_P(TiltedCt, EachVoxelIsWhereTheTagsPutIt) {
  const Stack stack("ct_tilted");
  ASSERT_EQ(stack.slices.size(), 28);
  ASSERT_TRUE(warns(resample("-i ct_tilted -n linear -u float32 -o out.mha"),
                    "4.002 (13 times), 1.081, 6.999 (13 times) mm"));
  const ItkImage out = ItkImage::load("out.mha");
  EXPECT_NEAR(out.spacing[2], 4.22 * stack.slices[0].cosines[4], 1e-5) << "the median gap";
  for (std::size_t axis = 0; axis < 3; ++axis) {
    EXPECT_NEAR(along(&out.axes[3 * axis], {}, &out.axes[3 * ((axis + 1) % 3)]), 0, 1e-6);
  }
  expect_covered(out, stack);

  double worst = 0;
  std::size_t in_head = 0;
  for (std::size_t i = 0; i < out.values.size(); i += 31) {
    const std::array index{i % out.size[0], i / out.size[0] % out.size[1],
                           i / out.size[0] / out.size[1]};
    std::vector<double> point = out.origin;
    for (std::size_t j = 0; j < 9; ++j) {
      point[j % 3] += out.axes[j] * out.spacing[j / 3] * static_cast<double>(index[j / 3]);
    }
    if (const double truth = stack.value_at(point.data()); !std::isnan(truth)) {
      worst = std::max(worst, std::abs(out.values[i] - truth));
      in_head += truth > -500 ? 1 : 0;
    }
  }
  RecordProperty("worst_hounsfield", testing::PrintToString(worst));
  EXPECT_LE(worst, tolerance);
  EXPECT_GT(in_head, 68'000);
  EXPECT_EQ(out.values.back() + out.values.front(), 2 * air);
}

TEST_P(TiltedCt, TheDefaultKernelGivesBackASliceOnItsOwnPlane) {
  const Stack stack("ct_tilted");
  // Beside the short gap, and among the long ones.
  for (const int number : {14, 22}) {
    const DicomFile& slice = stack.slices[number];
    const std::string name = "ct_tilted/" + std::to_string(number + 1) + ".dcm";
    ASSERT_TRUE(warns(resample("-i ct_tilted -o out.mha -r " + name), "unevenly"));
    const ItkImage out = ItkImage::load("out.mha");
    EXPECT_LE(largest_difference(out.origin, {slice.position.begin(), slice.position.end()}), 1e-9);
    std::vector<double> pixels(slice.values.begin(), slice.values.end());
    std::ranges::replace(pixels, -1500, air);
    EXPECT_EQ(largest_difference(out.values, pixels), 0);
  }
}

TEXWARP_ON_EACH_DEVICE(TiltedCt);

}  // namespace
}  // namespace texwarp::test
