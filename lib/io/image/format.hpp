// The image formats: how each is recognised, what it can hold, and its reader and writer.
#pragma once

#include <string>
#include <string_view>

#include "io/files/file.hpp"
#include "io/image/image_file.hpp"

namespace texwarp::io {

/// What a format's writer gets besides the header.
struct Destination {
  /// The output's path as the user gave it. The files themselves are written through `staging`.
  fs::path path;
  /// The writer must add all its files to this before `create` returns. It outlives the writer.
  Staging& staging;
  int threads = 0;
  /// The writer adds a line for each thing that the format drops. Valid only until `create`
  /// returns.
  std::vector<std::string>& warnings;
};

constexpr std::string_view all_types =
    "uint8 int8 uint16 int16 uint32 int32 uint64 int64 float32 float64";

/// `extensions`, `signatures` and `types` are lists of words separated by spaces.
struct Format {
  std::string_view name;
  std::string_view extensions;
  /// The magic bytes that a file may start with. If empty, only the extension identifies the
  /// format.
  std::string_view signatures;
  std::string_view types = all_types;

  /// Which members of an `ImageHeader` the format can store. Its writer never gets the others,
  /// because the job applies those to the values.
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
  /// Whether its files are meant for display, so that values are shades and not measurements.
  bool is_for_viewing = false;

  /// May throw a `Flaw`, to which the caller adds the file's name.
  std::unique_ptr<ImageReader> (*open)(const fs::path&, const ReadOptions&) = nullptr;
  /// Throws if the format cannot hold the shape.
  std::unique_ptr<FrameWriter> (*create)(const ImageHeader&, const Destination&) = nullptr;
  /// Lists the other files of the image at a path. Null for a format that has only one file.
  Paths (*companions)(const fs::path&) = nullptr;
  /// The axes along which readers of this format expect the components of an image's vectors or
  /// tensors. The job converts them to these. Null for LPS.
  Basis (*basis)(const ImageHeader&) = nullptr;
  /// For a format without `places.scaling`: whether it can store this particular image's scaling.
  bool (*keeps_scaling)(const ImageHeader&) = nullptr;

  [[nodiscard]] bool holds(ElementType type) const;
};

extern const Format nifti_format, nrrd_format, metaimage_format, mgh_format, dicom_format,
    tiff_format, png_format, jpeg_format;

/// Where an image of this name is stored, as an absolute path. It is the same for two names if
/// writing one would change the other: a.hdr and a.img, or a.mhd and a.nhdr, which share a.raw.
fs::path place_of(const fs::path& path);

/// Whether the extension is that of HDF5, which texwarp uses for transforms but not for images.
bool names_hdf5(const fs::path& path);

/// Null for an unknown extension.
const Format* format_by_extension(const fs::path& path);
/// True for a folder, and for a file that starts as DICOM and has no other format's extension.
bool is_dicom(const fs::path& path);
/// By the file's first bytes where the format has a signature, else by the extension.
const Format& format_to_read(const fs::path& path);
/// `named` if it is not null, and else by the extension. An unknown one is a `UsageError`.
const Format& format_to_write(const fs::path& path, const Format* named = nullptr);
/// The format that --format names. Only "dicom", which no extension selects, is accepted; any other
/// name throws a `UsageError`.
const Format& format_named(std::string_view name);

}  // namespace texwarp::io
