// Reading and writing images in any format, some frames at a time.
#pragma once

#include <memory>

#include "io/base/errors.hpp"
#include "io/files/staging.hpp"
#include "io/image/image_header.hpp"

namespace texwarp::io {

class ImageReader {
 public:
  explicit ImageReader(ImageHeader header = {}) : header_(std::move(header)) {}
  virtual ~ImageReader() = default;

  [[nodiscard]] const ImageHeader& header() const { return header_; }
  /// The next `count` frames, as stored values in this machine's byte order. The call that
  /// returns the last frame has also checked that the file is whole.
  virtual Buffer read(Index count) = 0;

 protected:
  ImageHeader header_;
};

/// A format's part in writing an image.
class FrameWriter {
 public:
  virtual ~FrameWriter() = default;

  /// Takes the next whole frames. With the last the file is finished, so that a job with two
  /// outputs meets a full disk before it has replaced either.
  virtual void write(Buffer frames) = 0;
};

/// Whose reading of a file counts, where ITK's differs from what the file means.
enum class Reading { own, itk };

/// Where a header may find its data.
enum class DataFiles { below_header, anywhere };

struct ReadOptions {
  NiftiForm form = NiftiForm::sform;
  Reading reading = Reading::own;
  DataFiles data_files = DataFiles::below_header;
  /// Of a DICOM series, its number or UID; needed if a folder holds several.
  std::string series;
  /// The value for DICOM's padding; by default the header's `default_fill`.
  std::optional<double> padding;
};

/// Reads and checks the header alone. DICOM also needs pixels, to settle its type.
std::unique_ptr<ImageReader> open_image(const fs::path& path, const ReadOptions& options = {});

/// The image's own files: its header, its data and its companions. Never throws.
Paths files_of(const fs::path& path);

/// Whether both name one image, as a.hdr and a.img do. Two headers that share their data do not.
bool is_same_image(const fs::path& a, const fs::path& b);

/// The files of those images, but for any image that is the same as `replaced`.
Paths files_of_all(const Paths& images, const fs::path& replaced = {});

struct Format;

struct WriteOptions {
  /// For compression; 0 is all.
  int threads = 0;
  /// Files that must not be replaced.
  Paths inputs;
  /// Is told of each thing that the format drops.
  Tell warn = tell_nobody;
  /// By default the extension names it.
  const Format* format = nullptr;
};

/// Nothing appears at the path, or changes there, before `commit`.
class ImageWriter {
 public:
  /// Throws if the format cannot hold the type or the shape.
  ImageWriter(const fs::path& path, const ImageHeader& header, const WriteOptions& options = {});

  void write(Buffer frames) { frames_->write(std::move(frames)); }
  void commit() { staging_.commit(); }

 private:
  Staging staging_;
  std::unique_ptr<FrameWriter> frames_;
};

/// Throws, naming `path`, if that many frames exceed the memory that is left.
void expect_room(const fs::path& path, const ImageHeader& header, Index frames);
/// The same for a frame of each.
void expect_room(const fs::path& path, const ImageHeader& output, const ImageHeader& input);

}  // namespace texwarp::io
