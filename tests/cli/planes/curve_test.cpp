// Curved cuts along lines whose length and frame are known in closed form.
#include <cmath>
#include <numbers>

#include "cli/itk_files.hpp"
#include "cli/planes/scene.hpp"

namespace texwarp::test {
namespace {

using std::numbers::pi;
using testing::DoubleNear;
using testing::Each;
using testing::ElementsAre;

constexpr double radius = 8;
// A spline with parabolic ends through points h = 0.42 mm apart on a circle of radius r turns its
// end tangents by about (h / r)^2 / 3 = 1e-3, which is 3e-3 mm at 3 mm from the line.
constexpr double line_tolerance = 5e-3;
constexpr double value_tolerance = 10 * line_tolerance;  // The ramp's slope is 9.1.

/// About the z axis, a point every 3 degrees.
std::vector<Point> helix(int degrees, double rise_per_radian = 0) {
  std::vector<Point> points;
  for (int degree = 0; degree <= degrees; degree += 3) {
    const double t = degree * pi / 180;
    points.push_back({radius * std::cos(t), radius * std::sin(t), rise_per_radian * t});
  }
  return points;
}

/// The ramp at `along` millimetres round the circle, `outward` of it and `up` from it.
double around(double along, double outward, double up) {
  const double t = along / radius;
  return ramp({(radius + outward) * std::cos(t), (radius + outward) * std::sin(t), up});
}

/// By its header: the distance along the line and the offsets from it.
double error_of(const NiftiFile& out, const Formula& expected) {
  return largest_difference(out.values, evaluated(out, expected));
}

class Curves : public CutTest {
 protected:
  void SetUp() override {
    CutTest::SetUp();
    skewed_volume(ramp).save("in.nii");
    write_bytes("arc.csv", as_csv(helix(180)));
  }
  const std::string job_ = "-i in.nii --curve arc.csv --spacing 0.5 ";
};
TEXWARP_ON_EACH_DEVICE(Curves);

TEST_P(Curves, AnArcUnrollsByItsLength) {
  const NiftiFile out = reslice(job_ + "--size 9 --slices 3 --step 2");
  ASSERT_THAT(out.lengths(), ElementsAre(51, 9, 3));
  EXPECT_THAT(point_of(out, {0, 4, 1}), Each(0));
  // Going anticlockwise with the head up, one looks from outside toward the axis.
  EXPECT_LE(error_of(out, [](const Point& p) { return around(p[0], -p[2], -p[1]); }),
            value_tolerance);
  EXPECT_LE(error_of(reslice(job_ + "--fov 4 --angle 90"),
                     [](const Point& p) { return around(p[0], -p[1], 0); }),
            value_tolerance);
}

TEST_P(Curves, ASlabFollowsTheCurve) {
  const Formula highest = [](const Point& p) {
    return std::max(around(p[0], -2, -p[1]), around(p[0], 2, -p[1]));
  };
  EXPECT_LE(error_of(reslice(job_ + "--size 5 --slab 4"), highest), value_tolerance);
}

TEST_P(Curves, CrossSectionsStandAcrossTheLine) {
  const NiftiFile out = reslice(job_ + "--cross-sections --size 7,5 --step 3");
  ASSERT_THAT(out.lengths(), ElementsAre(7, 5, 9));
  EXPECT_LE(error_of(out, [](const Point& p) { return around(p[2], p[0], -p[1]); }),
            value_tolerance);
}

class Lines : public CommandTest {
 protected:
  void SetUp() override {
    CommandTest::SetUp();
    cube(ramp).save("in.nii");
  }
  /// The patient point of each pixel, one row after another.
  std::vector<Point> positions(const std::string& flags) {
    EXPECT_TRUE(succeeds("reslice -i in.nii -o out.nii --positions at.mha " + flags));
    const std::vector<double> values = ItkImage::load("at.mha").values;
    std::vector<Point> points;
    for (std::size_t i = 0; i < values.size(); i += 3) {
      points.push_back({values[i], values[i + 1], values[i + 2]});
    }
    return points;
  }
};

TEST_F(Lines, TheFrameOfAHelixUndoesItsTorsion) {
  constexpr double rise = 3;
  const double speed = std::hypot(radius, rise);
  write_bytes("helix.csv", as_csv(helix(720, rise)));
  const std::vector<Point> at = positions("--curve helix.csv --size 3");
  const std::size_t width = at.size() / 3;
  ASSERT_EQ(width, 1 + static_cast<std::size_t>(4 * pi * speed));
  // Against Frenet's normal and binormal, a frame without twist turns back at the torsion.
  std::vector<double> angles;
  for (std::size_t i = 0; i < width; ++i) {
    const double t = static_cast<double>(i) / speed;
    const Point& middle = at[width + i];
    EXPECT_THAT(middle, testing::Pointwise(DoubleNear(line_tolerance),
                                           {radius * std::cos(t), radius * std::sin(t), rise * t}));
    const Point up{at[i][0] - middle[0], at[i][1] - middle[1], at[i][2] - middle[2]};
    const double normal = -up[0] * std::cos(t) - up[1] * std::sin(t);
    const double binormal =
        (rise * (up[0] * std::sin(t) - up[1] * std::cos(t)) + radius * up[2]) / speed;
    EXPECT_NEAR(std::hypot(normal, binormal), 1, line_tolerance);
    angles.push_back(std::atan2(binormal, normal) + rise / speed * t);
    EXPECT_NEAR(std::remainder(angles.back() - angles.front(), 2 * pi), 0, line_tolerance);
  }
}

TEST_F(Lines, TheFrameDoesNotFlipWhereAnSChangesItsBend) {
  write_bytes("s.csv", "x,y,z\n0,2,-9\n3,2,-5\n0,2,0\n0,2,0\n-3,2,4\n0,2,9\n");
  const std::vector<Point> at = positions("--curve s.csv --size 3");
  for (std::size_t i = 0; i < at.size() / 3; ++i) {
    EXPECT_NEAR(at[i][1], 1, 1e-9) << "the top row is 1 mm anterior of the line";
  }
}

TEST_F(Lines, TwoPointsAreAStraightLine) {
  write_bytes("line.csv", "-1,-2,0\n-4,-2,4\n");
  const std::vector<Point> at = positions("--curve line.csv --ras --up 0,1,0 --size 3");
  ASSERT_EQ(at.size(), 18U);
  EXPECT_THAT(at[5], testing::Pointwise(DoubleNear(1e-9), {4, 1, 4}));
}

TEST_F(Lines, SmoothingStraightensAStaircase) {
  std::vector<Point> stairs;
  for (int i = 0; i <= 32; ++i) {
    stairs.push_back({std::floor(i / 2.0) - 8, std::ceil(i / 2.0) - 8, 0});
  }
  write_bytes("stairs.csv", as_csv(stairs));
  EXPECT_GT(positions("--curve stairs.csv --size 1").size(), 32U);
  // The diagonal is 16 sqrt(2) = 22.6 mm long.
  EXPECT_EQ(positions("--curve stairs.csv --size 1 --smooth 2").size(), 23U);
}

TEST_F(Lines, AClosedCurveFromSlicerGoesAllTheWayRound) {
  std::string points;
  for (const Point& p : helix(357)) {
    points += std::string(points.empty() ? "" : ",") + R"({"position": [)" + std::to_string(p[0]) +
              "," + std::to_string(p[1]) + ",0]}";
  }
  const std::string markup =
      R"({"type": "ClosedCurve", "coordinateSystem": "RAS", "controlPoints": [)" + points + "]}";
  write_bytes("ring.mrk.json", R"({"markups": [)" + markup + "]}");
  const std::vector<Point> at = positions("--curve ring.mrk.json --size 1 --spacing 0.1");
  ASSERT_EQ(at.size(), 503U);
  EXPECT_THAT(at.back(), testing::Pointwise(DoubleNear(line_tolerance),
                                            {-radius * std::cos(50.2 / radius),
                                             -radius * std::sin(50.2 / radius), 0.0}));
  write_bytes("two.mrk.json", R"({"markups": [)" + markup + "," + markup + "]}");
  EXPECT_TRUE(fails(1, "reslice -i in.nii -o out.nii --curve two.mrk.json", "holds 2 markups"));
}

TEST_F(Lines, BadLinesNameTheirCause) {
  const std::string job = "reslice -i in.nii -o out.nii --curve c.csv";
  write_bytes("c.csv", "1,2,3\n1,2,3\n");
  EXPECT_TRUE(fails(1, job, "c.csv: a line needs two points that differ"));
  write_bytes("c.csv", "0,0,0\n0,0,8\n0,0,3\n");
  EXPECT_TRUE(fails(1, job, "doubles back"));
  write_bytes("c.csv", "0,0,0\n0,0,8\n");
  EXPECT_TRUE(fails(1, job + " --up 0,0,1", "runs along --up"));
  EXPECT_TRUE(fails(2, job + " --size 3,3", "take one value with --curve"));
  EXPECT_TRUE(fails(2, job + " --positions ./out.nii", "would overwrite"));
  write_bytes("c.csv", "90,0,0\n90,0,8\n");
  EXPECT_TRUE(warns(job, "no point is inside the image"));
}

}  // namespace
}  // namespace texwarp::test
