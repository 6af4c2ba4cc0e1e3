// The same command lines through antsApplyTransforms and texwarp, on a real registration.
#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <iostream>
#include <sstream>

#include "cli/ants/itk_peer.hpp"
#include "cli/ants/scene.hpp"
#include "cli/nifti_file.hpp"
#include "support/environment.hpp"

namespace texwarp::test {
namespace {

namespace fs = std::filesystem;

// Both programs derive a grid from a NIfTI's float32 matrix, each in its own way, which moves a
// point by up to 4e-6 mm. The test images change by less than 100 per millimetre.
constexpr double nifti_position_tolerance = 1e-5;
constexpr double nifti_value_tolerance = 100 * nifti_position_tolerance;

/// The folder of antsRegistration, since the first antsApplyTransforms may be a link to texwarp.
fs::path ants_folder() {
  for (const char* variable : {"ANTSPATH", "PATH"}) {
    const char* value = std::getenv(variable);
    std::istringstream list(value != nullptr ? value : "");
    for (std::string entry; std::getline(list, entry, ':');) {
      std::error_code unreadable;
      const fs::path folder = entry;
      if (exists(folder / "antsRegistration", unreadable) &&
          exists(folder / "antsApplyTransforms", unreadable) &&
          canonical(folder / "antsApplyTransforms").filename() != "texwarp") {
        return absolute(folder);
      }
    }
  }
  return {};
}

/// Two blobs and a little noise, in a space that is bent by `bend` millimetres.
ItkImage head(ItkImage image, double bend) {
  const Numbers points = image.points();
  const std::size_t rank = image.size.size();
  for (std::size_t voxel = 0; voxel < image.values.size(); ++voxel) {
    const double* point = &points[voxel * rank];
    double skull = 0;
    double spot = 0;
    for (std::size_t axis = 0; axis < rank; ++axis) {
      const double x = point[axis] + bend * std::sin(point[(axis + 1) % rank] / 3 + 0.5);
      skull += std::pow(x / (7 - static_cast<double>(axis)), 2);
      spot += std::pow((x - 2) / 2.5, 2);
    }
    image.values[voxel] = 70 * std::exp(-skull) + 40 * std::exp(-spot) + image.values[voxel] / 50;
  }
  return image;
}

class RealAnts : public CommandTest {
 protected:
  static constexpr const char* forward =
      " -r fixed.nii.gz -t reg_1Warp.nii.gz -t reg_0GenericAffine.mat ";
  static constexpr const char* inverse =
      " -r moving.nii.gz -t [ reg_0GenericAffine.mat,1 ] -t reg_1InverseWarp.nii.gz ";

  void SetUp() override {
    folder_ = ants_folder();
    scans_ = absolute(data_folder());
    CommandTest::SetUp();
    if (folder_.empty()) {
      GTEST_SKIP() << "ANTs is neither in ANTSPATH nor on the PATH (see docs/ants.md)";
    }
  }

  void ants(const std::string& line) {
    const Outcome outcome = run("", "export ITK_GLOBAL_DEFAULT_NUMBER_OF_THREADS=1\nexec '" +
                                        folder_.string() + "'/" + line);
    ASSERT_EQ(outcome.status, 0) << line << '\n' << outcome.out << outcome.err;
  }

  void register_images(const ItkImage& fixed = centred({26, 16, 12}),
                       const ItkImage& moving = upright({20, 18, 17})) {
    head(fixed, 0).save("fixed.nii.gz");
    head(moving, 1).save("moving.nii.gz");
    const std::string stage = " -m MeanSquares[ fixed.nii.gz,moving.nii.gz ] -c 12 -s 0 -f 1";
    ants("antsRegistration -o reg_ --random-seed 1 -d " + std::to_string(fixed.size.size()) +
         " -t Affine[ 0.1 ]" + stage + " -t SyN[ 0.5,3,0 ]" + stage);
    EXPECT_GT(std::ranges::max(ItkImage::load("reg_1Warp.nii.gz").values), 0.1);
  }

  /// `output` has FILE for the name of the file.
  void run_both(const std::string& flags, const std::string& output, const std::string& suffix) {
    const auto writing = [&](const std::string& name) {
      fs::remove(name + suffix);
      return flags + " -o " + std::string(output).replace(output.find("FILE"), 4, name + suffix);
    };
    ants("antsApplyTransforms " + writing("theirs"));
    const Outcome outcome = run("ants " + writing("ours"));
    EXPECT_EQ(outcome.status, 0) << flags << '\n' << outcome.err;
  }

  /// Returns the largest difference, as a share of the range of ANTs' result.
  double expect_same(const std::string& flags, const std::string& output = "FILE") {
    SCOPED_TRACE(flags + " -o " + output);
    run_both(flags, output, ".nii.gz");
    const ItkImage theirs = ItkImage::load("theirs.nii.gz");
    const ItkImage ours = ItkImage::load("ours.nii.gz");
    EXPECT_EQ(ours.type, theirs.type);
    EXPECT_EQ(ours.channels, theirs.channels);
    EXPECT_EQ(ours.size, theirs.size);
    EXPECT_LE(largest_difference(ours.points(), theirs.points()), nifti_position_tolerance);
    const auto [low, high] = std::ranges::minmax(theirs.values);
    const double difference = largest_difference(ours.values, theirs.values);
    EXPECT_GT(high, low);
    EXPECT_LE(difference, nifti_value_tolerance);
    return difference / (high - low);
  }

  void expect_same_transform(const std::string& flags, const std::string& output,
                             const std::string& suffix) {
    run_both(flags, output, suffix);
    const Numbers points = upright({9, 9, 9}).points();
    EXPECT_LE(largest_difference(itk_moved("ours" + suffix, points),
                                 itk_moved("theirs" + suffix, points)),
              nifti_position_tolerance)
        << flags << output << suffix;
  }

  /// In bands of `width`, as NAME_labels.nii.gz.
  static void save_labels(const std::string& name, double width) {
    ItkImage labels = ItkImage::load(name + ".nii.gz");
    labels.type = "unsigned_char";
    for (double& value : labels.values) {
      value = std::max(0.0, value / width);
    }
    labels.save(name + "_labels.nii.gz");
  }

  /// Returns the larger of the two differences, as a share of the range of ANTs' result.
  double expect_same_both_ways(const std::string& interpolator) {
    const std::string rest = (interpolator.find("Label") != std::string::npos ? "_labels" : "") +
                             (".nii.gz -f -3 -n " + interpolator);
    return std::max(expect_same(forward + ("-i moving" + rest)),
                    expect_same(inverse + ("-i fixed" + rest)));
  }

  fs::path scans_;

 private:
  fs::path folder_;
};

TEST_F(RealAnts, EveryInterpolatorForwardAndInverse) {
  register_images();
  save_labels("fixed", 12);
  save_labels("moving", 12);
  for (const std::string name :
       {"Linear", "NearestNeighbor", "BSpline", "BSpline[ 1 ]", "BSpline[ 5 ]", "Gaussian",
        "Gaussian[ 1.2x0.8x1,2.5 ]", "CosineWindowedSinc", "WelchWindowedSinc",
        "HammingWindowedSinc", "LanczosWindowedSinc", "BlackmanWindowedSinc", "GenericLabel",
        "MultiLabel", "MultiLabel[ 0.8,1 ]"}) {
    expect_same_both_ways(name);
  }
}

TEST_F(RealAnts, TwoRealHeads) {
  const std::string fixed = scans_ / "CT_pitch.nii.gz";
  const std::string moving = scans_ / "ct_tilted.tar.xz";
  if (!fs::exists(fixed) || !fs::exists(moving)) {
    GTEST_SKIP() << "the two head CTs are not in TEXWARP_TEST_DATA";
  }
  const std::string coarse = "resample -u float32 --spacing 3 ";
  ASSERT_TRUE(succeeds(coarse + "-o fixed.nii.gz -i '" + fixed + "'"));
  ASSERT_EQ(run(coarse + "-o moving.nii.gz -i ct_tilted", "tar xf '" + moving + "'").status, 0);
  const std::string metric = " -m MI[ fixed.nii.gz,moving.nii.gz,1,32 ] -s 1x0 -f 4x2";
  ants(
      "antsRegistration -d 3 -o reg_ --random-seed 1 -r [ fixed.nii.gz,moving.nii.gz,0 ]"
      " -t Affine[ 0.1 ] -c 60x30" +
      metric + " -t SyN[ 0.25,3,0 ] -c 20x8" + metric);
  EXPECT_GT(std::ranges::max(ItkImage::load("reg_1Warp.nii.gz").values), 3) << "over a voxel";
  save_labels("fixed", 40);
  save_labels("moving", 300);
  for (const std::string name : {"Linear", "BSpline", "LanczosWindowedSinc", "Gaussian",
                                 "NearestNeighbor", "GenericLabel", "MultiLabel"}) {
    std::cout << name << ": " << expect_same_both_ways(name) << " of the range\n";
  }
}

TEST_F(RealAnts, EveryOutputType) {
  register_images();
  for (const std::string type : {"char", "uchar", "short", "int", "float", "double", "default",
                                 "default --float", "double --float 1"}) {
    expect_same(forward + ("-i moving.nii.gz -f 1.5 -u " + type));
  }
}

TEST_F(RealAnts, EveryKindOfInput) {
  register_images();
  centred({24, 16, 12, 3}, "short").save("series.nii.gz");
  centred({24, 16, 12}, "float", 3).save("vectors.nii.gz");
  for (const std::string direction : {forward, inverse}) {
    for (const std::string input :
         {"-e 1 -i vectors.nii.gz -f 2", "-e physical-vector -i vectors.nii.gz -f 2",
          "-e 4 -i vectors.nii.gz", "-e 3 -i series.nii.gz",
          "-e time-series --time-index 1 -i series.nii.gz -n BSpline"}) {
      expect_same(direction + input);
    }
  }
  expect_same(std::string(forward) + "-e 3 -i moving.nii.gz");
  expect_same(std::string(forward) + "-e 6 -i vectors.nii.gz -n NearestNeighbor -u short");
  save_transform("flip.txt", "AffineTransform_double_3_3", "-1 0.1 0 0 1.3 0 0 0.2 0.8 0 0 0",
                 "0 0 0");
  expect_same("-e 6 -i vectors.nii.gz -r moving.nii.gz -t flip.txt");
  expect_same("-i moving.nii.gz -r series.nii.gz");
}

TEST_F(RealAnts, EveryFormOfOutput) {
  register_images();
  for (const std::string direction : {forward, inverse}) {
    expect_same(direction, "DisplacementField[ FILE ]");
    expect_same(direction + "--float", "[ FILE,1 ]");
    expect_same_transform(direction, "DisplacementField[ FILE ]", ".h5");
    expect_same_transform(direction, "CompositeTransform[ FILE ]", ".h5");
    // Each program reads what the other wrote.
    expect_same("-i moving.nii.gz -r fixed.nii.gz -t ours.h5");
    expect_same("-i moving.nii.gz -r fixed.nii.gz -t theirs.h5");
  }
  expect_same(std::string(forward) + "-i moving.nii.gz", "[ FILE,0 ]");
  save_transform("rigid.txt", "Euler3DTransform_double_3_3", "0.3 -0.2 0.4 1 2 -1", "1 1 -1 0");
  const std::string linear = "-t reg_0GenericAffine.mat identity [ rigid.txt,1 ]";
  expect_same_transform(linear, "Linear[ FILE ]", ".txt");
  expect_same_transform(linear, "Linear[ FILE,1 ]", ".mat");
  expect_same("-i moving.nii.gz -r fixed.nii.gz -t ours.mat");
}

TEST_F(RealAnts, InTwoDimensions) {
  register_images(centred({30, 20}), upright({24, 22}));
  centred({26, 18}, "float", 2).save("vectors.nii.gz");
  ItkImage series = upright({24, 22, 3});
  series.spacing[2] = 2.5;
  series.save("series.nii.gz");
  for (const std::string input :
       {"-i moving.nii.gz", "-i moving.nii.gz -n Gaussian[ 1x2 ]", "-e 1 -i vectors.nii.gz",
        "-e 6 -i vectors.nii.gz", "-e 3 -i series.nii.gz"}) {
    expect_same(forward + ("-d 2 " + input));
  }
  centred({26, 18, 1}).save("slice.nii.gz");
  expect_same("-d 2 -i moving.nii.gz -r slice.nii.gz");
  expect_same(std::string(inverse) + "-d 2 -i fixed.nii.gz -n BSpline");
  expect_same(std::string(inverse) + "-d 2", "DisplacementField[ FILE ]");
}

TEST_F(RealAnts, NiftiHeadersAndValuesAreReadAlike) {
  upright({12, 12, 12}).save("grid.nii");
  NiftiFile file = NiftiFile::make({8, 7, 6});
  file.set_sform({{{1, 0, 0, -3.2}, {0, 1, 0, -2.1}, {0, 0, 1, -2.4}}});
  file.header.qoffset_x = -1.3F;
  file.header.scl_slope = 0.5;
  file.header.scl_inter = -10;
  file.values[100] = NAN;
  for (const auto& [qform, sform] :
       std::vector<std::pair<short, short>>{{1, 1}, {1, 4}, {2, 2}, {0, 2}, {1, 0}, {0, 0}}) {
    SCOPED_TRACE(testing::Message() << "qform code " << qform << ", sform code " << sform);
    file.header.qform_code = qform;
    file.header.sform_code = sform;
    file.save("odd.nii");
    expect_same("-i odd.nii -r grid.nii");
  }
  NiftiFile field = NiftiFile::make({8, 7, 6, 1, 3});
  field.header.intent_code = NIFTI_INTENT_DISPVECT;
  for (double& shift : field.values) {
    shift /= 100;
  }
  field.save("ras.nii");
  expect_same("-e 6 -i ras.nii -r grid.nii");
  expect_same("-i grid.nii -r grid.nii -t ras.nii");
}

}  // namespace
}  // namespace texwarp::test
