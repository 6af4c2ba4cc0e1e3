// Reads and writes image and transform files as the `texwarp` command does. Link `texwarp::io`.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <texwarp/transform.hpp>
#include <vector>

namespace texwarp::io {

struct ReadChoices {
  /// Selects one series, by its number or UID, from a DICOM folder that holds several.
  std::string series;
  /// Lets a header read data files outside its own folder.
  bool external_data = false;
  /// What places a NIfTI whose sform and qform disagree: "sform", "qform" or "itk". If this is
  /// empty the sform does, with a warning, and `read_transform` refuses the image.
  std::string xform;
};

/// An image in host memory, with the metadata of its file. Copies share the samples.
class TEXWARP_API Image {
 public:
  /// Makes an image of one frame by copying `samples`. Their geometry is taken as LPS millimetres.
  explicit Image(const ImageView& samples);

  /// Returns a view of one frame. It holds the real values rather than the file's encoding of them,
  /// with interleaved channels and a geometry in LPS millimetres. Missing samples are NaN, and an
  /// image with a palette holds its indices.
  [[nodiscard]] ImageView view(Index frame = 0) const;
  [[nodiscard]] Geometry geometry() const { return view().geometry; }
  /// The number of frames in a series, or 1 for a single image.
  [[nodiscard]] Index frames() const;
  /// The steps to append to any transform that reads from `view`. They account for unevenly spaced
  /// DICOM slices; for all other images there are none.
  [[nodiscard]] Transform placement() const;
  /// Whether this is a label map: either its header says so, or its values look like ids.
  [[nodiscard]] bool holds_labels() const;
  /// Messages about what the reader had to assume or leave out.
  [[nodiscard]] std::vector<std::string> warnings() const;

  /// Returns an image of zeros on another grid, with the same type, channels, frames and metadata.
  [[nodiscard]] Image blank_on(const Geometry& grid) const;

 private:
  friend struct ImageAccess;
  struct State;
  explicit Image(std::shared_ptr<const State> state) : state_(std::move(state)) {}

  std::shared_ptr<const State> state_;
};

/// Reads an image file, or a folder of DICOM slices.
TEXWARP_API Image read(const std::filesystem::path& path, const ReadChoices& choices = {});

/// Writes an image in the format that the extension of `path` names. If `format` is "dicom", it
/// makes `path` a new folder instead. The result appears whole or not at all. Returns one message
/// for each thing that the format could not store.
TEXWARP_API std::vector<std::string> write(const std::filesystem::path& path, const Image& image,
                                           const std::string& format = {});

/// A transform that owns its fields. A copy of it as a plain `Transform` only borrows them, so this
/// object must outlive such copies.
class OwnedTransform : public Transform {
 public:
  OwnedTransform(const Transform& steps, std::shared_ptr<const void> storage,
                 std::vector<std::string> warnings = {})
      : Transform(steps), storage_(std::move(storage)), warnings_(std::move(warnings)) {}

  /// What the command would warn of, such as the folds of a warp that was inverted.
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  std::shared_ptr<const void> storage_;
  std::vector<std::string> warnings_;
};

/// Reads a transform that maps points of `fixed` to points of `moving`. `file` is what the
/// command's `-t` takes: a path, optionally with a prefix for its convention such as `fsl:`, or
/// `[FILE,1]` for the inverse. The inverse of a warp is computed at the samples of `fixed`, and is
/// valid only within that grid.
TEXWARP_API OwnedTransform read_transform(const std::string& file, const Image& moving,
                                          const Image& fixed);

}  // namespace texwarp::io
