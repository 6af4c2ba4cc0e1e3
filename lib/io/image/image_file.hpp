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

/// The format-specific part of an `ImageWriter`.
class FrameWriter {
 public:
  virtual ~FrameWriter() = default;

  /// Writes the next whole frames. The call with the last frame also finishes the file, so that a
  /// job with two outputs finds a full disk before it has committed either.
  virtual void write(Buffer frames) = 0;
};

/// How to interpret a file that ITK misreads: by what it means (`own`), or as ITK does (`itk`).
enum class Reading { own, itk };

/// Where the data files that a header names may lie.
enum class DataFiles { below_header, anywhere };

struct ReadOptions {
  NiftiForm form = NiftiForm::sform;
  Reading reading = Reading::own;
  DataFiles data_files = DataFiles::below_header;
  /// The number or UID of a DICOM series; needed if a folder holds several.
  std::string series;
  /// The value that replaces DICOM's padding pixels; by default the header's `default_fill`.
  std::optional<double> padding;
};

/// Reads and checks only the header. For DICOM it also reads pixels, to choose the element type.
std::unique_ptr<ImageReader> open_image(const fs::path& path, const ReadOptions& options = {});

/// The image's own files: its header, its data and its companions. Never throws.
Paths files_of(const fs::path& path);

/// Whether both name one image, as a.hdr and a.img do. Two headers that share their data do not.
bool is_same_image(const fs::path& a, const fs::path& b);

/// The files of all `images`, except those of an image that is the same as `replaced`.
Paths files_of_all(const Paths& images, const fs::path& replaced = {});

struct Format;

struct WriteOptions {
  /// The number of threads for compression; 0 means all.
  int threads = 0;
  /// Files that must not be replaced.
  Paths inputs;
  /// Gets a line for each thing that the format drops.
  Tell warn = tell_nobody;
  /// If null, the extension selects the format.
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
/// Likewise, for one frame of `output` together with one of `input`.
void expect_room(const fs::path& path, const ImageHeader& output, const ImageHeader& input);

}  // namespace texwarp::io
