// Image and transform files, read and written as the command does. Link `texwarp::io`.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <texwarp/transform.hpp>
#include <vector>

namespace texwarp::io {

struct ReadChoices {
  /// Of a DICOM folder with several series: the number or the UID of one.
  std::string series;
  /// Lets a header read data files outside its own folder.
  bool external_data = false;
};

/// Samples in host memory, with all that their file says of them. Copies share the samples.
class TEXWARP_API Image {
 public:
  /// A copy of one frame. Its geometry is taken as LPS millimetres.
  explicit Image(const ImageView& samples);

  /// Real values, with interleaved channels and a geometry in LPS millimetres. Missing samples are
  /// NaN, and an image with a palette holds its indices.
  [[nodiscard]] ImageView view(Index frame = 0) const;
  [[nodiscard]] Geometry geometry() const { return view().geometry; }
  /// The volumes of a series, or 1.
  [[nodiscard]] Index frames() const;
  /// The last steps of any chain into `view`. There are none unless DICOM slices are uneven.
  [[nodiscard]] Transform placement() const;
  /// By the header, or else by the values.
  [[nodiscard]] bool holds_labels() const;
  /// What the reader had to assume or leave out.
  [[nodiscard]] std::vector<std::string> warnings() const;

  /// Zeros on another grid, with the same type, channels, frames and metadata.
  [[nodiscard]] Image blank_on(const Geometry& grid) const;

 private:
  friend struct ImageAccess;
  struct State;
  explicit Image(std::shared_ptr<const State> state) : state_(std::move(state)) {}

  std::shared_ptr<const State> state_;
};

/// A file, or a folder of DICOM slices.
TEXWARP_API Image read(const std::filesystem::path& path, const ReadChoices& choices = {});

/// The extension names the format, unless `format` is "dicom", which makes `path` a new folder. The
/// result appears whole or not at all. Returns a line for each thing that the format could not
/// keep.
TEXWARP_API std::vector<std::string> write(const std::filesystem::path& path, const Image& image,
                                           const std::string& format = {});

/// A transform that owns its fields. It must outlive the plain copies that are made of it.
class OwnedTransform : public Transform {
 public:
  OwnedTransform(const Transform& steps, std::shared_ptr<const void> storage)
      : Transform(steps), storage_(std::move(storage)) {}

 private:
  std::shared_ptr<const void> storage_;
};

/// From points of `fixed` to points of `moving`. `file` is what the command's `-t` takes: a path,
/// perhaps after a convention such as `fsl:`, and perhaps as `[FILE,1]` for the inverse. The
/// inverse of a warp is found at the samples of `fixed`, and holds only within those.
TEXWARP_API OwnedTransform read_transform(const std::string& file, const Image& moving,
                                          const Image& fixed);

}  // namespace texwarp::io
