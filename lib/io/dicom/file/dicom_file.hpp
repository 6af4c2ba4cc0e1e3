// One DICOM file, as DCMTK parses it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>

#include "io/dicom/file/tags.hpp"

class DcmFileFormat;

namespace texwarp::io::dicom {

/// Long values, such as the pixels, stay on disk until they are asked for.
class DicomFile {
 public:
  /// A damaged file gives the tags that precede the damage.
  explicit DicomFile(std::filesystem::path path);
  ~DicomFile();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  /// They last as long as the file.
  [[nodiscard]] const Tags& tags() const { return *tags_; }
  [[nodiscard]] std::string storage_class() const;
  [[nodiscard]] std::string transfer_syntax() const;
  [[nodiscard]] bool is_big_endian() const;

  /// False for a DICOMDIR, a report, a plan and the like. A file too damaged to tell is an image.
  [[nodiscard]] bool is_image() const;
  /// Throws unless all is there up to the end of the pixels, and any checksum matches.
  void expect_whole() const;
  /// The integer or floating-point pixel data of a whole file, which can outlive it.
  std::shared_ptr<DcmElement> take_pixels();

 private:
  std::filesystem::path path_;
  std::unique_ptr<DcmFileFormat> file_;
  std::optional<Tags> tags_;
  /// Null if there are none.
  DcmElement* pixels_ = nullptr;
  bool parsed_ = false;
  std::optional<std::uint64_t> deflated_from_;
};

/// From then on DCMTK prints nothing. The first `DicomFile` calls it.
void capture_dcmtk_log();
/// DCMTK's warnings of corrupt JPEG data on this thread since the last call. It reports that damage
/// in no other way.
std::vector<std::string> take_jpeg_complaints();

/// Whether the stream from byte `start` on reaches its end, and matches the CRC-32 and length that
/// may follow it. The standard asks for neither, and DCMTK ignores them, but GDCM writes both.
bool deflated_data_is_whole(const std::filesystem::path& path, std::uint64_t start);

}  // namespace texwarp::io::dicom
