// Plain, inverted, FSL and per-volume matrices.
#include <algorithm>

#include "cli/devices.hpp"
#include "cli/nifti_file.hpp"

namespace texwarp::test {
namespace {

using testing::ElementsAre;
using Matrices = CommandTest;
using VolumeTransforms = DeviceTest;

std::string shift(double x) {
  return "1 0 0 " + std::to_string(x) + "\n0 1 0 0\n0 0 1 0\n0 0 0 1\n";
}

std::string itk_affine(const std::string& parameters) {
  return "#Insight Transform File V1.0\nTransform: AffineTransform_double_3_3\nParameters: " +
         parameters + "\nFixedParameters: 0 0 0\n";
}

constexpr Rows lps{{{-1, 0, 0, 0}, {0, -1, 0, 0}, {0, 0, 1, 0}}};

void save_row(const std::string& name, const std::vector<double>& values, const Rows& sform,
              int frames = 1) {
  NiftiFile file = NiftiFile::make({static_cast<int>(values.size()) / frames, 1, 1, frames});
  file.values = values;
  file.header.pixdim[4] = 2.5;
  file.set_sform(sform);
  file.save(name);
}

TEST_F(Matrices, PlainTextMeansWhatAnItkFileDoesHoweverItIsSaved) {
  NiftiFile::make({6, 5, 4}).save("in.nii");
  write_bytes("m.tfm", itk_affine("1 0.25 0 -0.5 1 0 0 0 1 1.5 0 -1"));
  ASSERT_TRUE(succeeds("resample -i in.nii -t m.tfm -o want.nii"));
  for (const std::string content :
       {"1 0.25 0 1.5\n-0.5 1 0 0\n0 0 1 -1\n0 0 0 1\n", "1 0.25 0 1.5\n-0.5 1 0 0\n0 0 1 -1",
        "# one row\n1 0.25 0 1.5 -0.5 1 0 0 0 0 1 -1\n",
        "\xef\xbb\xbf"
        "Scan 2 to atlas,,,\r\n1,0.25,0,1.5\r\n,,,\r\n-0.5,1,0,0\r\n0,0,1,-1\r\n0,0,0,1",
        "1;0,25;0;1,5\n-0,5;1;0;0\n0;0;1;-1\n0;0;0;1\n",
        "1\t0,25\t0\t1,5\n-0,5\t1\t0\t0\n0\t0\t1\t\xe2\x88\x92"
        "1\n",
        "[[ 1., 0.25, 0., 1.5e0],\n [-0.5, 1, 0, 0],\n [0, 0, 1, -1],\n [0, 0, 0, 1]]",
        "```\n0,1,2,3\n1,0.25,0,1.5\n-0.5,1,0,0\n0,0,1,-1\n0,0,0,1\n```",
        "0x1p+0 0x1p-2 0 1.5\n-0x1p-1 1 0 0\n0 0 1 -1\n0 0 0 1\n"}) {
    write_bytes("m.txt", content);
    ASSERT_TRUE(succeeds("resample -i in.nii -t lps:m.txt -o out.nii")) << content;
    EXPECT_TRUE(read_bytes("out.nii") == read_bytes("want.nii")) << content;
  }
}

TEST_F(Matrices, DoubtfulTextIsAnError) {
  NiftiFile::make({4, 4, 4}).save("in.nii");
  for (const auto& [content, cause] : std::vector<std::pair<std::string, std::string>>{
           {"l 0 0 0\n0 1 0 0\n0 0 1 0\n0 0 0 1", "line 1: 'l' is not a finite number"},
           {"1 0 0 0\n#DIV/0! 1 0 0\n0 0 1 0\n0 0 0 1", "line 2: '#DIV/0!' is not"},
           {"1 0 0 0\n0 1 0\n0 0 1 0\n0 0 0 1", "line 2 has 3 numbers"},
           {"1 0 0 0\n0 1 0 0\n0 0 1 0\n5 0 0 1", "transposed"},
           {"1 0 0 0\n0 1 0 0\n0 0 1 nan\n", "line 3"},
           {"1 0 0 0\n2 0 0 0\n0 0 1 0\n", "singular"},
           {"1 0 0\n0 1 0\n0 0 1\n", "3 rows of 3"},
           {shift(1) + shift(2), "holds 2 matrices"},
           {"nothing here\n", "holds no matrix"}}) {
    write_bytes("m.txt", content);
    EXPECT_TRUE(fails(1, "resample -i in.nii -t m.txt -o out.nii", cause));
  }
}

// The rows are a shear in units that differ by 1e9, so the columns are parallel to within 1e-9.
TEST_F(Matrices, NoUnitOfAnAxisMakesAMatrixSingularOrMendsOne) {
  save_row("in.nii", {10, 20, 30, 40, 50}, lps);
  write_bytes("fine.txt", "1e9 1e9 0 0\n1 2 0 0\n0 0 1 0\n");
  write_bytes("fine.tfm", itk_affine("1e9 1e9 0 1 2 0 0 0 1 0 0 0"));
  ASSERT_TRUE(succeeds("resample -i in.nii -n nearest -o out.nii -t lps:fine.txt -t [fine.tfm,1]"));
  EXPECT_THAT(NiftiFile::load("out.nii").values, ElementsAre(10, 20, 30, 40, 50));
  write_bytes("flat.txt", "1e8 3e8 0 0\n0.7 2.1 0 0\n0 0 1e-9 0\n");
  write_bytes("flat.tfm", itk_affine("1e8 3e8 0 0.7 2.1 0 0 0 1e-9 0 0 0"));
  for (const std::string file : {"lps:flat.txt", "flat.tfm"}) {
    EXPECT_TRUE(fails(1, "resample -i in.nii -o out.nii -t " + file, "singular"));
  }
}

TEST_F(Matrices, BracketsInvertAnAffine) {
  save_row("in.nii", {10, 20, 30, 40, 50}, lps);
  write_bytes("m.tfm", itk_affine("0.5 0 0 0 1 0 0 0 1 -0.5 0 0"));
  write_bytes("a, b.txt", "0.5 0 0 -0.5\n0 1 0 0\n0 0 1 0\n");
  for (const std::string typed : {"[m.tfm,1]", "'[ m.tfm, 1 ]'", "'[lps:a, b.txt,1]'"}) {
    ASSERT_TRUE(succeeds("resample -i in.nii -n linear -o out.nii -t " + typed));
    EXPECT_THAT(NiftiFile::load("out.nii").values, ElementsAre(20, 40, 0, 0, 0));
  }
  ASSERT_TRUE(succeeds("resample -i in.nii -n linear -o out.nii -t [m.tfm,0] -t [m.tfm,1]"));
  EXPECT_THAT(NiftiFile::load("out.nii").values, ElementsAre(10, 20, 30, 40, 50));
  EXPECT_TRUE(fails(1, "resample -i in.nii -o out.nii -t [in.nii,1]", "not a displacement field"));
  EXPECT_TRUE(fails(2, "resample -i in.nii -o out.nii -t [m.tfm,2]", "[FILE,1]"));
}

// FLIRT's matrix moves the input by +2 mm along FSL's x, which runs against the array in a
// right-handed image. It ignores the origins.
TEST_F(Matrices, FslCountsScaledVoxelsAndFlipsRightHandedImages) {
  save_row("left.nii", {1, 2, 3, 4}, {{{-2, 0, 0, 30}, {0, 1, 0, 5}, {0, 0, 1, 0}}});
  save_row("right.nii", {1, 2, 3, 4}, {{{2, 0, 0, -70}, {0, 1, 0, 0}, {0, 0, 1, 9}}});
  save_row("fine.nii", {0, 0, 0, 0, 0, 0}, {{{0, -1, 0, 0}, {1, 0, 0, 0}, {0, 0, 1, 0}}});
  write_bytes("flirt.mat", shift(2));
  const auto result = [&](const std::string& flags) {
    EXPECT_TRUE(succeeds("resample -n linear --fsl -o out.nii " + flags));
    return NiftiFile::load("out.nii").values;
  };
  EXPECT_THAT(result("-i left.nii -r left.nii -t flirt.mat"), ElementsAre(0, 1, 2, 3));
  EXPECT_THAT(result("-i right.nii -r right.nii -t flirt.mat"), ElementsAre(2, 3, 4, 0));
  EXPECT_THAT(result("-i right.nii -r left.nii -t flirt.mat"), ElementsAre(0, 4, 3, 2));
  EXPECT_THAT(result("-i left.nii -r fine.nii -t [flirt.mat,1]"),
              ElementsAre(0, 4, 3.5, 3, 2.5, 2));
  EXPECT_TRUE(fails(1, "resample -i left.nii -t flirt.mat -o out.nii", "fsl: (FSL"));
  EXPECT_TRUE(fails(2, "resample -i left.nii -t flirt.mat --fsl -o out.nii", "needs --reference"));
  write_bytes("m.tfm", itk_affine("1 0 0 0 1 0 0 0 1 0 0 0"));
  EXPECT_TRUE(fails(1, "resample -i left.nii -r left.nii -t m.tfm --fsl -o out.nii", "not an FSL"));
}

TEST_P(VolumeTransforms, UndoMotionInTheSameInterpolation) {
  // A spot that drifts by a voxel a volume.
  constexpr int frames = 11;
  std::vector<double> moving(std::size_t{14} * frames);
  std::vector<double> still(moving.size());
  std::string all;
  std::filesystem::create_directory("each");
  std::filesystem::create_directory("mcf.mat");
  for (int t = 0; t < frames; ++t) {
    moving[14 * t + 2 + t] = still[14 * t + 1] = 100 + t;
    all += shift(t) + "\n";
    write_bytes("each/" + std::to_string(t) + ".tfm",
                itk_affine("1 0 0 0 1 0 0 0 1 " + std::to_string(t) + " 0 0"));
    write_bytes("mcf.mat/MAT_00" + std::to_string(10 + t), shift(t));
  }
  save_row("bold.nii", moving, lps, frames);
  write_bytes("all.txt", all);
  // It acts first: after the shifts, it would double them.
  write_bytes("zoom.txt", "2 0 0 0\n0 1 0 0\n0 0 1 0\n");
  for (const std::string source : {"lps:all.txt", "each"}) {
    ASSERT_TRUE(succeeds(
        resample("-i bold.nii -t lps:zoom.txt -n cubic -o out.nii --volume-transforms " + source)));
    const NiftiFile out = NiftiFile::load("out.nii");
    EXPECT_LE(largest_difference(out.values, still), exact_tolerance * 110) << source;
    EXPECT_EQ(out.header.pixdim[4], 2.5);
  }
  ASSERT_TRUE(succeeds(resample("-i bold.nii -o out.nii --fsl --volume-transforms mcf.mat/")));
  std::ranges::rotate(still, still.end() - 1);
  EXPECT_LE(largest_difference(NiftiFile::load("out.nii").values, still), exact_tolerance * 110);

  write_bytes("all.txt", all + shift(0));
  EXPECT_TRUE(fails(1, "resample -i bold.nii -o out.nii --volume-transforms lps:all.txt",
                    "12 transforms for 11 volumes"));
}

TEXWARP_ON_EACH_DEVICE(VolumeTransforms);

}  // namespace
}  // namespace texwarp::test
