// The image formats: how each is recognised, what it can hold, and who reads and writes it.
#pragma once

#include <string>
#include <string_view>

#include "io/files/file.hpp"
#include "io/image/image_file.hpp"

namespace texwarp::io {

/// What a format's writer gets besides the header.
struct Destination {
  /// As the user named it.
  fs::path path;
  /// Every file is added to it before `create` returns. It outlives the writer.
  Staging& staging;
  int threads = 0;
  /// For each thing that the format drops. It lasts only until `create` returns.
  std::vector<std::string>& warnings;
};

constexpr std::string_view all_types =
    "uint8 int8 uint16 int16 uint32 int32 uint64 int64 float32 float64";

/// Lists are words between spaces.
struct Format {
  std::string_view name;
  std::string_view extensions;
  /// Empty if a file has none at its start, so that only its extension tells.
  std::string_view signatures;
  std::string_view types = all_types;

  /// Which members of a header it has a place for. A writer is given no others: the job applies
  /// them to the values.
  struct Places {
    bool scaling = false;
    bool missing = false;
    bool palette = false;
    bool inverted_greys = false;
    bool length_unit = false;
    bool premultiplied_alpha = false;
  } places;
  /// Whether an image is written as a folder of files.
  bool is_folder = false;
  /// Whether its files are only looked at, so that values count as shades and not as quantities.
  bool is_for_viewing = false;

  /// May throw a `Flaw` of that file.
  std::unique_ptr<ImageReader> (*open)(const fs::path&, const ReadOptions&) = nullptr;
  /// Throws if the format cannot hold the shape.
  std::unique_ptr<FrameWriter> (*create)(const ImageHeader&, const Destination&) = nullptr;
  /// The other files of the image at this path. Null if none.
  Paths (*companions)(const fs::path&) = nullptr;
  /// The axes that readers will take such an image's vectors or tensors to run along, and that the
  /// job therefore converts them to. Null for LPS.
  Basis (*basis)(const ImageHeader&) = nullptr;
  /// Where `places.scaling` is false: whether it has a place for this image's all the same.
  bool (*keeps_scaling)(const ImageHeader&) = nullptr;

  [[nodiscard]] bool holds(ElementType type) const;
};

extern const Format nifti_format, nrrd_format, metaimage_format, mgh_format, dicom_format,
    tiff_format, png_format, jpeg_format;

/// Where an image of this name is stored, as an absolute path. It is the same for two names if
/// writing one would change the other: a.hdr and a.img, or a.mhd and a.nhdr, which share a.raw.
fs::path place_of(const fs::path& path);

/// Which holds transforms, and is no format of images here.
bool names_hdf5(const fs::path& path);

/// Null for an unknown extension.
const Format* format_by_extension(const fs::path& path);
/// A folder, or a file that is DICOM by its first bytes and is not named as another format's.
bool is_dicom(const fs::path& path);
/// By the file's first bytes where the format has a signature, else by the extension.
const Format& format_to_read(const fs::path& path);
/// `named` if it is not null, and else by the extension. An unknown one is a `UsageError`.
const Format& format_to_write(const fs::path& path, const Format* named = nullptr);
/// Of those that no extension names. Any other word is a `UsageError`.
const Format& format_named(std::string_view name);

}  // namespace texwarp::io
