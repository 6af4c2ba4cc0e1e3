// The public calls of texwarp::io, beside the command and an independent reader.
#include <texwarp/io.hpp>
#include <texwarp/texwarp.hpp>

#include "cli/command.hpp"
#include "cli/dicom_file.hpp"
#include "cli/nifti_file.hpp"

namespace texwarp::test {
namespace {

using Io = CommandTest;

TEST_F(Io, ReadsRealValuesInLps) {
  NiftiFile file = NiftiFile::make({3, 2, 2, 2}, DT_INT16);
  file.header.scl_slope = 0.5;
  file.save("in.nii");
  const io::Image image = io::read("in.nii");
  ASSERT_EQ(image.frames(), 2);
  ASSERT_EQ(image.view(1).type, ElementType::float32);
  EXPECT_EQ(image.geometry().size, Size(3, 2, 2));
  EXPECT_EQ(image.geometry().direction[0][0], -1);
  EXPECT_EQ(static_cast<const float*>(image.view(1).data)[1], file.values[13] / 2);
  EXPECT_FALSE(image.holds_labels());
}

TEST_F(Io, WritesAnyView) {
  const std::vector<std::int16_t> planes{1, 2, 3, 4, 5, 6};
  const ImageView transposed = ImageView(planes, {2, 3}).with_strides({3, 1});
  EXPECT_THAT(io::write("out.nii.gz", io::Image(transposed)), testing::IsEmpty());
  EXPECT_THAT(NiftiFile::load("out.nii.gz").values, testing::ElementsAre(1, 4, 2, 5, 3, 6));
}

TEST_F(Io, GivesWhatTheCommandGives) {
  NiftiFile::make({7, 6, 5, 2}).save("moving.nii");
  NiftiFile::make({5, 6, 7}).save("fixed.nii");
  write_bytes("m.mat", "1 0.1 0 0.3\n0 1 0 -0.4\n0 0 1 0.2\n0 0 0 1\n");
  ASSERT_TRUE(succeeds("resample -i moving.nii -r fixed.nii -t fsl:m.mat -o command.nii"));

  const io::Image moving = io::read("moving.nii");
  const io::Image fixed = io::read("fixed.nii");
  const auto transform = io::read_transform("fsl:m.mat", moving, fixed);
  const io::Image result = moving.blank_on(fixed.geometry());
  for (Index frame = 0; frame < moving.frames(); ++frame) {
    resample(moving.view(frame), transform, result.view(frame), {.device = Device::cpu()});
  }
  io::write("library.nii", result);
  EXPECT_LE(largest_difference(NiftiFile::load("library.nii").values,
                               NiftiFile::load("command.nii").values),
            100 * exact_tolerance);
}

TEST_F(Io, TellsOfTheFoldsOfAnInvertedWarp) {
  NiftiFile::make({8, 8, 8}).save("image.nii");
  const io::Image image = io::read("image.nii");
  NiftiFile warp = NiftiFile::make({8, 8, 8, 1, 3});
  warp.header.intent_code = NIFTI_INTENT_VECTOR;
  std::ranges::fill(warp.values, 0);
  warp.save("still.nii");
  EXPECT_THAT(io::read_transform("[still.nii,1]", image, image).warnings(), testing::IsEmpty());
  warp.values[4 + 8 * (4 + 8 * 4)] = 6;
  warp.save("folded.nii");
  EXPECT_THAT(io::read_transform("[folded.nii,1]", image, image).warnings(),
              testing::ElementsAre(testing::HasSubstr("fold")));
}

TEST_F(Io, ATransformNeedsImagesWithOnePlacement) {
  NiftiFile file = NiftiFile::make({4, 4, 4});
  file.save("plain.nii");
  file.header.qform_code = NIFTI_XFORM_SCANNER_ANAT;
  file.header.qoffset_z = 7;
  file.set_sform({{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 30}}});
  file.save("two.nii");
  write_bytes("m.txt", "1 0 0 0\n0 1 0 0\n0 0 1 0\n0 0 0 1\n");
  const io::Image plain = io::read("plain.nii");
  const io::Image two = io::read("two.nii");
  const auto refusal = testing::ThrowsMessage<Error>(testing::HasSubstr("ReadChoices::xform"));
  EXPECT_THAT([&] { io::read_transform("lps:m.txt", two, plain); }, refusal);
  EXPECT_THAT([&] { io::read_transform("lps:m.txt", plain, two); }, refusal);
  for (const auto& [xform, z] : {std::pair{"sform", 30}, {"qform", 7}}) {
    const io::Image chosen = io::read("two.nii", {.xform = xform});
    EXPECT_EQ(chosen.geometry().origin[2], z);
    EXPECT_THAT(chosen.warnings(), testing::IsEmpty());
    EXPECT_NO_THROW(io::read_transform("lps:m.txt", chosen, chosen));
  }
  EXPECT_THROW(io::read("two.nii", {.xform = "both"}), Error);
}

TEST_F(Io, EveryFailureIsAnError) {
  write_bytes("bad.nii", "no image");
  EXPECT_THROW(io::read("bad.nii"), Error);
  EXPECT_THROW(io::read("absent.png"), Error);
  for (const double z : {0, 1, 4}) {
    DicomFile{.position = {0, 0, z}}.save("uneven/" + std::to_string(z));
  }
  const io::Image uneven = io::read("uneven");
  EXPECT_THAT(uneven.warnings(), testing::SizeIs(1));
  EXPECT_THROW(io::write("out.nii", uneven), Error);
  EXPECT_THROW(io::write("out.xyz", uneven.blank_on({{2, 2}})), Error);
  EXPECT_THROW(io::read_transform("absent.tfm", uneven, uneven), Error);
  EXPECT_THROW(static_cast<void>(uneven.view(1)), Error);
}

}  // namespace
}  // namespace texwarp::test
