#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <utility>

#include "cli/command.hpp"
#include "cli/itk_files.hpp"
#include "cli/nifti_file.hpp"

namespace texwarp::test {
namespace {

using Packing = ItkImage::Packing;

class DamagedFiles : public CommandTest {
 protected:
  testing::AssertionResult refused(const std::string& name, const std::string& cause) {
    return fails(1, "resample -o out.nrrd -i " + name, cause);
  }
};

TEST_F(DamagedFiles, EveryFormatCutOffIsAnError) {
  struct Case {
    std::string name;
    /// The file that is cut.
    std::string part;
    Packing packing = Packing::raw;
  };
  const std::vector<Case> cases{{"a.nii", "a.nii"},
                                {"a.nii.gz", "a.nii.gz"},
                                {"a.hdr", "a.hdr"},
                                {"a.hdr", "a.img"},
                                {"a.nrrd", "a.nrrd"},
                                {"a.nrrd", "a.nrrd", Packing::compressed},
                                {"a.nhdr", "a.nhdr"},
                                {"a.nhdr", "a.raw"},
                                {"a.mha", "a.mha"},
                                {"a.mha", "a.mha", Packing::compressed},
                                {"a.mhd", "a.mhd"},
                                {"a.mhd", "a.raw"},
                                {"a.mhd", "a.zraw", Packing::compressed},
                                {"a.tif", "a.tif"},
                                {"a.tif", "a.tif", Packing::compressed},
                                {"a.png", "a.png"},
                                {"a.jpg", "a.jpg"}};
  // Each file's name starts with its number, and one run reads them all.
  std::string inputs;
  int count = 0;
  for (const auto& [name, part, packing] : cases) {
    const bool flat = name == "a.png" || name == "a.jpg";
    const ItkImage image = ItkImage::make(
        flat ? std::vector<std::size_t>{64, 64} : std::vector<std::size_t>{32, 32, 4},
        "unsigned_char");
    for (int place = 0; place < 3; ++place) {
      const std::string number = std::to_string(count++);
      image.save(number + name, packing);
      const std::string whole = read_bytes(number + part);
      const std::array lengths{std::size_t{20}, whole.size() / 2, whole.size() - 12};
      write_bytes(number + part, whole.substr(0, lengths.at(place)));
      inputs.append(" ").append(number).append(name);
    }
  }
  const Outcome outcome = run("resample -o out/ -i" + inputs);
  EXPECT_EQ(outcome.status, 1);
  for (int number = 0; number < count; ++number) {
    EXPECT_THAT(outcome.err, testing::HasSubstr("error: " + std::to_string(number) + "a."));
  }
  EXPECT_EQ(std::ranges::count(outcome.err, '\n'), count + 1) << outcome.err;
  EXPECT_TRUE(std::filesystem::is_empty("out"));
}

TEST_F(DamagedFiles, GzipIsCheckedToItsEnd) {
  const std::string whole = gzipped(NiftiFile::make({16, 16, 16}).bytes());
  write_bytes("a.nii.gz", whole.substr(0, whole.size() - 1));
  EXPECT_TRUE(refused("a.nii.gz", "cut off"));
  EXPECT_TRUE(fails(1, "info a.nii.gz", "cut off"));
  std::string flipped = whole;
  ++flipped[whole.size() - 6];
  write_bytes("a.nii.gz", flipped);
  EXPECT_TRUE(refused("a.nii.gz", "damaged"));
}

TEST_F(DamagedFiles, WhatIsNoImageIsAnError) {
  EXPECT_TRUE(refused("absent.nii", "absent.nii: No such file"));
  EXPECT_TRUE(refused(".", "is a folder"));
  write_bytes("empty.nii", "");
  EXPECT_TRUE(refused("empty.nii", "is empty"));
  for (const std::string name : {"a.nii", "a.nrrd", "a.mha", "a.tif", "a.png", "a.jpg", "a.doc"}) {
    write_bytes(name, "<html>Not found</html>\n");
    EXPECT_TRUE(refused(name, name));
  }
}

TEST_F(DamagedFiles, ImpossibleNiftiHeadersAreErrors) {
  using Damage = std::function<void(nifti_1_header&)>;
  const std::vector<std::pair<Damage, std::string>> cases{
      {[](auto& h) { h.dim[1] = h.dim[2] = h.dim[3] = 32767; }, "too short for 32767x32767x32767"},
      {[](auto& h) { h.dim[2] = -4; }, "length -4"},
      {[](auto& h) { h.magic[0] = 0; }, "lacks NIfTI's signature"},
      {[](auto& h) { h.dim[0] = 9; }, "9 axes"},
      {[](auto& h) { h.vox_offset = NAN; }, "data offset"},
      {[](auto& h) { h.srow_y[1] = 0; }, "the spacing along y is 0"},
      {[](auto& h) { h.srow_x[3] = NAN; }, "not finite"},
      // Two axes that differ only by the rounding of cos(90 degrees).
      {[](auto& h) { h.srow_x[1] = std::exchange(h.srow_y[1], 6e-17F); }, "singular"},
      {[](auto& h) { std::swap(h.srow_x[1], h.srow_y[1]); }, "singular"}};
  for (const auto& [damage, cause] : cases) {
    NiftiFile file = NiftiFile::make({4, 4, 4});
    damage(file.header);
    file.save("a.nii.gz");
    EXPECT_TRUE(refused("a.nii.gz", cause));
  }
}

TEST_F(DamagedFiles, TextHeadersAreNeverMisread) {
  write_bytes("a.raw", std::string(8, '\1'));
  const auto meta = [](const std::string& size, const std::string& line) {
    return "NDims = 3\nDimSize = " + size + "\n" + line +
           "\nElementType = MET_UCHAR\nElementDataFile = a.raw\n";
  };
  const auto nrrd = [](const std::string& size, const std::string& line) {
    return "NRRD0004\ntype: uchar\ndimension: 3\nsizes: " + size + "\n" + line +
           "\nencoding: raw\ndata file: a.raw\n";
  };
  const std::vector<std::array<std::string, 3>> cases{
      {"a.mhd", meta("2 2 2", "ElementSpacing = 1 1 2,5"), "line 3: ElementSpacing needs 3"},
      {"a.mhd", meta("2 2 2", "Offset = 1 1"), "line 3: Offset needs 3 numbers"},
      {"a.mhd", meta("2 2 2", "elementspacing = 1 1 2"), "must be spelt ElementSpacing"},
      {"a.mhd", meta("2 2 2", "ElementSpacing = 1 0 1"), "the spacing along y is 0"},
      {"a.mhd", meta("2 2 2", "# by hand\nOffset = 1 1 1"), "no comments"},
      {"a.mhd", meta("2 2 2", "Offset\xc2\xa0= 1 1 1"), "must be spelt Offset"},
      {"a.nhdr", nrrd("2 2 2", "#") + "spacings: 1 1 2", "line 8 is cut off"},
      {"a.mhd", meta("2 2 3", ""), "cut off"},
      {"a.nhdr", nrrd("2 2 2", "spacings: 1 1 2,5"), "line 5: '2,5' is not a number"},
      {"a.nhdr", nrrd("2 2 3", "#"), "cut off"},
      {"a.nhdr", nrrd("2 2 2", " "), "line 5 has only spaces"}};
  for (const auto& [name, header, cause] : cases) {
    write_bytes(name, header);
    EXPECT_TRUE(refused(name, cause)) << header;
  }
}

TEST_F(DamagedFiles, AGarbledPngHeaderIsAnError) {
  ItkImage::make({16, 16}, "unsigned_char").save("a.png");
  std::string content = read_bytes("a.png");
  ++content[content.find("IHDR") + 7];
  write_bytes("a.png", content);
  EXPECT_TRUE(refused("a.png", "damaged"));
}

TEST_F(DamagedFiles, ATiffThatCannotBeDecodedSaysWhy) {
  // Sets a tag of the last page; each of these is one little-endian 16-bit number.
  const auto save_with_tag = [](const ItkImage& image, int tag, int value) {
    image.save("a.tif");
    std::string content = read_bytes("a.tif");
    const std::string entry{static_cast<char>(tag % 256), 1, 3, 0, 1, 0, 0, 0};
    content.replace(content.rfind(entry) + entry.size(), 2,
                    {static_cast<char>(value % 256), static_cast<char>(value / 256)});
    write_bytes("a.tif", content);
  };
  constexpr int width = 256;
  constexpr int bits = 258;
  constexpr int compression = 259;
  constexpr int photometric = 262;
  save_with_tag(ItkImage::make({8, 8, 2}, "unsigned_char"), width, 4);
  EXPECT_TRUE(refused("a.tif", "pages differ"));
  save_with_tag(ItkImage::make({8, 8}, "float"), bits, 24);
  EXPECT_TRUE(refused("a.tif", "samples of 24 bits"));
  save_with_tag(ItkImage::make({8, 8}, "unsigned_char"), compression, 34712);
  EXPECT_TRUE(refused("a.tif", "TIFF compressed with JPEG 2000"));
  save_with_tag(ItkImage::make({8, 8}, "unsigned_char", 3), photometric, 5);
  EXPECT_TRUE(refused("a.tif", "kind of colour"));
}

TEST_F(DamagedFiles, CompressedDataShorterThanItsHeaderSaysIsAnError) {
  ItkImage::make({8, 8, 8}).save("a.mha", Packing::compressed);
  std::string content = read_bytes("a.mha");
  write_bytes("a.mha", content.replace(content.find("8 8 8"), 5, "8 8 9"));
  EXPECT_TRUE(refused("a.mha", "cut off"));
}

}  // namespace
}  // namespace texwarp::test
