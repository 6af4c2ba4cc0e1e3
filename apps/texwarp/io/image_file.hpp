// Reading and writing images in any format, some frames at a time.
#pragma once

#include <filesystem>
#include <memory>

#include "io/image_header.hpp"

namespace texwarp::cli {

class ImageReader {
 public:
  ImageReader() = default;
  ImageReader(const ImageReader&) = delete;
  ImageReader& operator=(const ImageReader&) = delete;
  virtual ~ImageReader() = default;

  [[nodiscard]] virtual const ImageHeader& header() const = 0;
  /// The next `count` frames, as stored values in this machine's byte order. The call that
  /// returns the last frame has also checked that the file is whole.
  virtual Buffer read(Index count) = 0;
};

/// Nothing appears at the path, or changes there, before `commit`.
class ImageWriter {
 public:
  ImageWriter() = default;
  ImageWriter(const ImageWriter&) = delete;
  ImageWriter& operator=(const ImageWriter&) = delete;
  virtual ~ImageWriter() = default;

  /// Takes the next whole frames. With the last the file is finished, so that a job with two
  /// outputs meets a full disk before it has replaced either.
  virtual void write(Buffer frames) = 0;
  virtual void commit() = 0;
};

struct DicomChoices {
  /// Its number or UID; needed if a folder holds several.
  std::string series;
  /// The value for padding; by default the header's `default_fill`.
  std::optional<double> padding;
};

/// A folder, or a file that is DICOM by its first bytes and has no other format's extension.
bool is_dicom(const std::filesystem::path& path);

/// Reads and checks the header alone, except for DICOM.
std::unique_ptr<ImageReader> open_image(const std::filesystem::path& path,
                                        NiftiForm form = NiftiForm::sform,
                                        const DicomChoices& dicom = {});

/// The extension names the format. Throws if that cannot hold the type or the shape, and warns of
/// any geometry that it drops. `threads` compress; 0 is all.
std::unique_ptr<ImageWriter> create_image(const std::filesystem::path& path,
                                          const ImageHeader& header, int threads = 0);

/// Throws, naming `path`, if that many frames exceed the memory that is left.
void expect_room(const std::filesystem::path& path, const ImageHeader& header, Index frames);
/// The same for a frame of each.
void expect_room(const std::filesystem::path& path, const ImageHeader& output,
                 const ImageHeader& input);

}  // namespace texwarp::cli
