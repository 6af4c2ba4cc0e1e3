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
  /// The tags are valid for as long as this object lives.
  [[nodiscard]] const Tags& tags() const { return *tags_; }
  [[nodiscard]] std::string storage_class() const;
  [[nodiscard]] std::string transfer_syntax() const;
  [[nodiscard]] bool is_big_endian() const;

  /// False for a DICOMDIR, a report, a plan and the like. True if the file is too damaged to tell.
  [[nodiscard]] bool is_image() const;
  /// Throws unless the file is complete up to the end of its pixels, and any checksum matches.
  void expect_whole() const;
  /// Moves out the integer or floating-point pixel data, so that it can outlive this object. Call
  /// `expect_whole` first.
  std::shared_ptr<DcmElement> take_pixels();

 private:
  std::filesystem::path path_;
  std::unique_ptr<DcmFileFormat> file_;
  std::optional<Tags> tags_;
  /// Null if the file has no pixel data.
  DcmElement* pixels_ = nullptr;
  bool parsed_ = false;
  std::optional<std::uint64_t> deflated_from_;
};

/// Redirects DCMTK's log, so that DCMTK prints nothing. The first `DicomFile` calls this.
void capture_dcmtk_log();
/// Returns and clears this thread's warnings from DCMTK about corrupt JPEG data. DCMTK reports that
/// damage in no other way.
std::vector<std::string> take_jpeg_complaints();

/// Whether the deflate stream at byte `start` is complete, and matches the CRC-32 and length that
/// may follow it. The standard requires neither, and DCMTK ignores them, but GDCM writes both.
bool deflated_data_is_whole(const std::filesystem::path& path, std::uint64_t start);

}  // namespace texwarp::io::dicom
