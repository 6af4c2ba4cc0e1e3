// Values and gradients at points.
#include <cmath>

#include "cli/itk_files.hpp"
#include "cli/planes/scene.hpp"

namespace texwarp::test {
namespace {

using testing::StartsWith;

// A derivative has up to pi times the error of a value, per sample.
constexpr double slope_tolerance = 4 * ramp_tolerance;

using Samples = CutTest;
TEXWARP_ON_EACH_DEVICE(Samples);

TEST_P(Samples, ValuesAndGradientsAreInPatientMillimetres) {
  const Formula bowl = [](const Point& p) { return ramp(p) + p[0] * p[1] / 20 - p[2] * p[2] / 30; };
  skewed_volume(bowl).save("in.nii");
  const std::vector<Point> points{{0, 0, 0}, {-7.25, 3.5, 4.125}, {6.1, -8.3, -2.9}};
  for (const double sign : {1, -1}) {
    std::vector<Point> typed = points;
    for (Point& p : typed) {
      p = {sign * p[0], sign * p[1], p[2]};
    }
    write_bytes("p.csv", as_csv(typed));
    const std::string table =
        sample(std::string("-i in.nii --points p.csv --gradient") + (sign < 0 ? " --ras" : ""));
    ASSERT_THAT(table, StartsWith("x,y,z,value,gradient_x,gradient_y,gradient_z\n"));
    for (std::size_t i = 0; i < points.size(); ++i) {
      const Point& p = points[i];
      EXPECT_EQ(column(table, "x").at(i), typed[i][0]);
      EXPECT_NEAR(column(table, "value").at(i), bowl(p), ramp_tolerance);
      EXPECT_NEAR(column(table, "gradient_x").at(i), sign * (3 + p[1] / 20), slope_tolerance);
      EXPECT_NEAR(column(table, "gradient_y").at(i), sign * (-5 + p[0] / 20), slope_tolerance);
      EXPECT_NEAR(column(table, "gradient_z").at(i), 7 - p[2] / 15, slope_tolerance);
    }
  }
}

TEST_P(Samples, FramesOfScaledIntegersGetAColumnEach) {
  NiftiFile in = NiftiFile::make({2, 1, 1, 2}, DT_INT16);
  in.values = {1, 2, 10, 30};
  in.header.scl_slope = 0.5;
  in.header.scl_inter = 100;
  in.save("in.nii");
  write_bytes("p.csv", "x,y,z\n-0.25,0,0\n");
  EXPECT_EQ(sample("-i in.nii --points p.csv -n linear --name bold"),
            "x,y,z,bold_t0,bold_t1\n-0.25,0,0,100.625,107.5\n");
}

TEST_P(Samples, ChannelsOfAPictureGetAColumnEach) {
  ItkImage in = ItkImage::make({2, 2}, "unsigned_char", 3);
  in.values = {0, 10, 50, 1, 30, 50, 4, 10, 20, 5, 30, 20};
  in.save("in.png");
  write_bytes("p.csv", "x,y\n0.5,0.5\n");
  EXPECT_EQ(sample("-i in.png --points p.csv -n linear --gradient"),
            "x,y,value_c0,gradient_x_c0,gradient_y_c0,value_c1,gradient_x_c1,gradient_y_c1,"
            "value_c2,gradient_x_c2,gradient_y_c2\n0.5,0.5,2.5,1,4,20,20,0,35,0,-30\n");
}

using Sample = CommandTest;

TEST_F(Sample, LargeLabelsKeepEveryDigit) {
  ItkImage in = ItkImage::make({2, 1, 1}, "int");
  in.values = {614454277, 2000000000};
  in.save("in.mha");
  write_bytes("p.csv", "x,y,z\n0.4,0,0\n0.6,0,0\n");
  EXPECT_EQ(run("sample -i in.mha --points p.csv -n label").out,
            "x,y,z,value\n0.4,0,0,614454277\n0.6,0,0,2000000000\n");
}

TEST_F(Sample, PointsOutsideGetTheFillAndAWarning) {
  NiftiFile::make({8, 8, 8}, DT_UINT8).save("in.nii");
  write_bytes("p.csv", "x,y,z\n3,4,5\n");
  EXPECT_TRUE(warns("sample -i in.nii --points p.csv -o out.csv -f nan",
                    "1 of 1; as RAS (--ras) all would be inside"));
  EXPECT_EQ(read_bytes("out.csv"), "x,y,z,value\n3,4,5,nan\n");
  EXPECT_TRUE(succeeds("sample -i in.nii --points p.csv --outside nearest"));
  write_bytes("edge.csv", "x,y,z\n-3,-4,-0.3\n");
  EXPECT_TRUE(succeeds("sample -i in.nii --points edge.csv"));
  EXPECT_TRUE(warns("sample -i in.nii --points edge.csv --outside fill-centres", "1 of 1"));
}

TEST_F(Sample, ATableCanBeSampledAgain) {
  cube(ramp).save("in.nii");
  write_bytes("p.csv", "x,y,z\n1,0,0\n");
  const std::string job = "sample -i in.nii -n linear --points ";
  ASSERT_TRUE(succeeds(job + "p.csv -o once.csv"));
  ASSERT_TRUE(warns(job + "once.csv -o twice.tsv", "end in _2"));
  EXPECT_EQ(read_bytes("twice.tsv"), "x\ty\tz\tvalue\tvalue_2\n1\t0\t0\t103\t103\n");
}

TEST_F(Sample, BadRequestsNameTheirCause) {
  cube(ramp).save("in.nii");
  write_bytes("p.csv", "x,y,z\n1,0,0\n");
  const std::string job = "sample -i in.nii --points p.csv ";
  EXPECT_TRUE(fails(2, job + "-o in.nii", "the output is text"));
  EXPECT_TRUE(fails(2, job + "--gradient -n nearest", "no slope"));
  EXPECT_TRUE(fails(2, job + "--outside keep", "no reference"));
  EXPECT_TRUE(fails(2, job + "--columns x,y", "2 for a 3-D image"));
  EXPECT_TRUE(fails(1, job + "-o nowhere/out.csv", "cannot write"));
  EXPECT_TRUE(fails(1, "sample -i in.nii --points in.nii", "not a text file"));
}

TEST_F(Sample, HelpHasExamples) {
  EXPECT_THAT(run("sample --help").out, testing::HasSubstr("  texwarp sample -i "));
  EXPECT_THAT(run("reslice --help").out, testing::HasSubstr("  texwarp reslice -i "));
}

}  // namespace
}  // namespace texwarp::test
