// The metadata that is carried between TIFF, PNG and JPEG files.
#pragma once

#include <any>
#include <string>
#include <vector>

#include "io/image/image_header.hpp"
#include "io/pictures/exif.hpp"

namespace texwarp::io {

constexpr double millimetres_per_inch = 25.4;

struct PictureText {
  std::string key;
  std::string value;
  /// If false, the value is Latin-1.
  bool is_utf8 = false;
  std::string language;
  std::string translated_key;
};

struct PngChunk {
  std::string name;
  std::string bytes;
};

/// The `ImageHeader::metadata` of a picture.
struct PictureMetadata {
  /// The size as stored, before the picture was turned upright.
  Size size;
  /// The ICC colour profile.
  std::string profile;
  Exif exif;
  std::string xmp;
  /// A JPEG's comments have the key "Comment".
  std::vector<PictureText> texts;
  /// sRGB, gAMA, cHRM and cICP.
  std::vector<PngChunk> colour_chunks;
  /// The false colours in which ImageJ shows intensities. Unlike a palette's indices, the values
  /// may be interpolated.
  std::vector<PaletteEntry> lookup_table;
  /// A `TiffSource`, if the picture was a TIFF.
  std::any tiff;
};

/// Returns the metadata that is still true of `picture`, updated for its grid and channels.
PictureMetadata carried_metadata(const ImageHeader& picture);

/// Sets the spacing, with a `print` scale, from `x` and `y` pixels per `unit` millimetres. Does
/// nothing unless both are positive and finite.
void set_resolution(Space& space, double x, double y, double unit);
/// The same from the resolution fields of TIFF and EXIF.
void set_resolution(Space& space, const TaggedFields& image);

}  // namespace texwarp::io
