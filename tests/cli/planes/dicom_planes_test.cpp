// Cuts and points in a DICOM series that is tilted and unevenly spaced.
#include <cmath>

#include "cli/dicom_file.hpp"
#include "cli/planes/scene.hpp"

namespace texwarp::test {
namespace {

using testing::DoubleNear;
using testing::Each;
using testing::ElementsAre;

// A derivative is a difference of two values over the narrowest gap, 0.8 mm.
constexpr double gap_slope_tolerance = 2.5 * ramp_tolerance;

/// Slices at these table positions, tilted by 36.9 degrees so that the ramp's values are whole.
void save_series(const Formula& formula) {
  for (const int z : {-14, -10, -4, -1, 0, 5, 7, 14}) {
    DicomFile slice{.columns = 21, .rows = 21, .position = {-10, -10, z - 7.5}};
    slice.cosines = {1, 0, 0, 0, 0.8, 0.6};
    slice.spacing = {1.25, 1};
    slice.slope = 0.25;
    slice.values.clear();
    for (int row = 0; row < slice.rows; ++row) {
      for (int column = 0; column < slice.columns; ++column) {
        slice.values.push_back(std::lround(formula(slice.point_at(column, row)) / slice.slope));
      }
    }
    slice.save("ct/" + std::to_string(z) + ".dcm");
  }
}

using UnevenSeries = CutTest;
TEXWARP_ON_EACH_DEVICE(UnevenSeries);

TEST_P(UnevenSeries, PlanesSlabsAndCurvesLieWhereTheTagsSay) {
  save_series(ramp);
  const std::string plane = "-i ct -n linear --center 1,0,-1 --normal -2,3,6 --fov 9 ";
  const NiftiFile thin = reslice(plane + "--slices 3");
  EXPECT_LE(largest_difference(thin.values, evaluated(thin, ramp)), ramp_tolerance);
  const NiftiFile thick = reslice(plane + "--slab 4");
  EXPECT_LE(largest_difference(thick.values,
                               evaluated(thick, [](const Point& p) { return ramp(p) + 2 * 3; })),
            ramp_tolerance);
  write_bytes("line.csv", "x,y,z\n2,1,-6\n2,1,6\n");
  const NiftiFile curved = reslice("-i ct -n linear --curve line.csv --size 5");
  const Formula along = [](const Point& p) { return ramp({2, 1 + p[1], p[0] - 6}); };
  EXPECT_LE(largest_difference(curved.values, evaluated(curved, along)), ramp_tolerance);
  EXPECT_EQ(reslice("-i ct --normal axial --size 99").values.at(0), -1024);
}

TEST_P(UnevenSeries, GradientsArePerMillimetreInEveryGapAndOnEverySlice) {
  save_series(ramp);
  std::vector<Point> points;
  std::vector<double> expected;
  for (int step = -26; step <= 26; ++step) {
    points.push_back({0.3, 2, 1.5 + step / 2.0});
    expected.push_back(ramp(points.back()));
  }
  write_bytes("p.csv", as_csv(points));
  const std::string table = sample("-i ct --points p.csv -n linear --gradient");
  EXPECT_LE(largest_difference(column(table, "value"), expected), ramp_tolerance);
  EXPECT_THAT(column(table, "gradient_x"), Each(DoubleNear(ramp_slope[0], gap_slope_tolerance)));
  EXPECT_THAT(column(table, "gradient_y"), Each(DoubleNear(ramp_slope[1], gap_slope_tolerance)));
  EXPECT_THAT(column(table, "gradient_z"), Each(DoubleNear(ramp_slope[2], gap_slope_tolerance)));

  write_bytes("p.csv", "x,y,z\n0,0,99\n");
  EXPECT_THAT(column(sample("-i ct --points p.csv"), "value"), ElementsAre(-1024));
}

}  // namespace
}  // namespace texwarp::test
