// Encodings that GDCM decodes to wrong values.
#include <gdcmImageChangeTransferSyntax.h>
#include <gdcmImageReader.h>
#include <gdcmImageWriter.h>

#include "cli/command.hpp"
#include "cli/dicom_file.hpp"
#include "cli/itk_files.hpp"

namespace texwarp::test {
namespace {

class DicomEncodings : public CommandTest {
 protected:
  // The elements of group 0x28 that are set.
  enum class Pixels : std::uint16_t { rows = 0x10, allocated = 0x100, stored, high_bit, is_signed };

  static void set(Pixels element, int value) {
    const auto number = static_cast<int>(element);
    const std::string head{
        0x28, 0, static_cast<char>(number), static_cast<char>(number / 256), 'U', 'S', 2, 0};
    std::string content = read_bytes("a.dcm");
    content.at(content.find(head) + head.size()) = static_cast<char>(value);
    write_bytes("a.dcm", content);
  }

  static void encode(gdcm::TransferSyntax::TSType syntax) {
    gdcm::ImageReader reader;
    reader.SetFileName("a.dcm");
    ASSERT_TRUE(reader.Read());
    gdcm::ImageChangeTransferSyntax change;
    change.SetTransferSyntax(syntax);
    change.SetInput(reader.GetImage());
    ASSERT_TRUE(change.Change());
    gdcm::ImageWriter writer;
    writer.SetFileName("a.dcm");
    writer.SetFile(reader.GetFile());
    writer.SetImage(change.GetOutput());
    ASSERT_TRUE(writer.Write());
  }
};

TEST_F(DicomEncodings, SignedPixelsInAnUnsignedCodeStream) {
  DicomFile file{.columns = 64, .rows = 64, .values = std::vector<short>(4096, 4095)};
  file.values[0] = 8192 - 2000;
  file.save("a.dcm");
  set(Pixels::stored, 13);
  set(Pixels::high_bit, 12);
  set(Pixels::is_signed, 0);
  encode(gdcm::TransferSyntax::JPEG2000Lossless);
  ASSERT_TRUE(succeeds("resample -i a.dcm -n nearest -o unsigned.nrrd"));
  EXPECT_EQ(ItkImage::load("unsigned.nrrd").values[0], 8192 - 2000);
  set(Pixels::is_signed, 1);
  ASSERT_TRUE(succeeds("resample -i a.dcm -n nearest -o signed.nrrd"));
  const std::vector<double> values = ItkImage::load("signed.nrrd").values;
  EXPECT_EQ(values[0], -2000);
  EXPECT_EQ(values[1], 4095);
}

TEST_F(DicomEncodings, BigEndianPixelsOf32BitsAreRefused) {
  DicomFile{.rows = 4, .values = std::vector<short>(16, 1)}.save("a.dcm");
  set(Pixels::rows, 2);
  set(Pixels::allocated, 32);
  set(Pixels::stored, 32);
  set(Pixels::high_bit, 31);
  encode(gdcm::TransferSyntax::ExplicitVRBigEndian);
  EXPECT_TRUE(fails(1, "resample -i a.dcm -o out.nrrd", "big-endian pixels of 32 bits"));
}

}  // namespace
}  // namespace texwarp::test
