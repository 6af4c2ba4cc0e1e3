// The forms of -o that write a transform, read back by ITK.
#include "cli/ants/itk_peer.hpp"
#include "cli/ants/scene.hpp"
#include "support/environment.hpp"

namespace texwarp::test {
namespace {

class Transforms : public AntsScene {
 protected:
  /// How far the transform in a file takes any point of the reference from where it should.
  [[nodiscard]] double miss(const std::string& path, const Numbers& expected) const {
    return largest_difference(itk_moved(path, reference_.points()), expected);
  }

  void expect_field(const std::string& flags) {
    const ItkImage field = result("-t warp.mha affine.txt " + flags);
    EXPECT_EQ(field.type, "double");
    EXPECT_LE(largest_difference(itk_displaced(field, reference_.points()), warped_points()),
              position_tolerance);
  }
};

TEST_F(Transforms, LinearCollapsesAndInverts) {
  const Numbers points = reference_.points();
  const Numbers moved = itk_moved("rigid.txt", itk_moved("affine.txt", points));
  for (const std::string file : {"one.mat", "one.txt", "one.tfm", "one.h5"}) {
    ASSERT_TRUE(succeeds("ants -t affine.txt rigid.txt -o Linear[ " + file + " ]"));
    EXPECT_LE(miss(file, moved), position_tolerance) << file;
    ASSERT_TRUE(succeeds("ants -t affine.txt rigid.txt -o linear[ " + file + ",1 ]"));
    EXPECT_LE(largest_difference(itk_moved(file, moved), points), position_tolerance) << file;
  }
  ASSERT_TRUE(succeeds("ants -t affine.txt [ affine.txt,1 ] -o Linear[ affine.txt,0 ]"));
  EXPECT_LE(miss("affine.txt", points), position_tolerance);
}

TEST_F(Transforms, ACompositeKeepsItsMembersAndTheirOrder) {
  const Numbers moved = itk_moved("rigid.txt", warped_points());
  ASSERT_TRUE(succeeds("ants -t [ affine.txt,1 ] -o Linear[ inverse.mat ]"));
  const std::string list = " -t warp.mha [ inverse.mat,1 ] identity rigid.txt";
  for (const std::string file : {"all.h5", "all.txt"}) {
    ASSERT_TRUE(succeeds(("ants -o CompositeTransform[ " + file).append(" ]").append(list)));
    EXPECT_LE(miss(file, moved), position_tolerance) << file;
    EXPECT_THAT(read_bytes(file), testing::HasSubstr("Euler3DTransform_double_3_3"));
    EXPECT_EQ(result("-i in.mha -t " + file).values, result("-i in.mha" + list).values) << file;
  }
  ASSERT_TRUE(succeeds("ants -o CompositeTransform[ more.h5 ] -t all.h5 affine.txt"));
  EXPECT_LE(miss("more.h5", itk_moved("affine.txt", moved)), position_tolerance);
  ASSERT_TRUE(succeeds("ants -o CompositeTransform[ none.h5 ]"));
  EXPECT_EQ(miss("none.h5", reference_.points()), 0);
}

TEST_F(Transforms, ALinearCompositeCanBeInverted) {
  ASSERT_TRUE(succeeds("ants -o CompositeTransform[ both.h5 ] -t affine.txt rigid.txt"));
  ASSERT_TRUE(succeeds("ants -o Linear[ none.mat ] -t affine.txt rigid.txt [ both.h5,1 ]"));
  EXPECT_LE(miss("none.mat", reference_.points()), position_tolerance);
}

TEST_F(Transforms, ADisplacementFieldHoldsTheWholeList) {
  expect_field("-o DisplacementField[ out.mha ]");
  expect_field("-o [ out.mha,1 ] -i in.mha -u short");
  EXPECT_EQ(result("-o [ out.mha,1 ] --float").type, "float");
  ASSERT_TRUE(succeeds("ants -r ref.mha -t warp.mha affine.txt -o DisplacementField[ field.h5 ]"));
  EXPECT_LE(miss("field.h5", warped_points()), position_tolerance);
}

TEST_F(Transforms, ADisplacementFieldHoldsTheWholeListOnTheGpu) {
  TEXWARP_NEED_GPU();
  expect_field("-o DisplacementField[ out.mha ] --device cuda");
}

TEST_F(Transforms, ABSplineMovesScalarsButNotVectors) {
  std::string shifts;
  for (const double value : noise(std::size_t{3} * 64)) {
    shifts += std::to_string(value / 50) + " ";
  }
  save_transform("spline.txt", "BSplineTransform_double_3_3", shifts,
                 "4 4 4 -30 -30 -30 20 20 20 1 0 0 0 1 0 0 0 1");
  const Numbers moved = itk_moved("spline.txt", reference_.points());
  EXPECT_LE(largest_difference(result("-i in.mha -t spline.txt").values, itk_values(input_, moved)),
            value_tolerance);
  ASSERT_TRUE(succeeds("ants -t spline.txt -o CompositeTransform[ spline.h5 ]"));
  EXPECT_LE(miss("spline.h5", moved), position_tolerance);
  EXPECT_TRUE(fails(1, "ants -e 6 -i warp.mha -r ref.mha -o out.mha -t spline.txt",
                    "spline.txt: vectors are reoriented only by"));
}

}  // namespace
}  // namespace texwarp::test
