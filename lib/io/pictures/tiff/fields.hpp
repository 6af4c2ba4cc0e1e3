// The fields of a TIFF directory that libtiff does not act on: EXIF, GeoTIFF and the like.
#pragma once

#include "io/pictures/picture_metadata.hpp"
#include "io/pictures/tiff/tiff_file.hpp"

namespace texwarp::io {

/// Reads from the current directory. The result has no values if the field is absent.
TaggedField read_field(const TiffFile& file, std::uint32_t tag);
/// A text, up to its first zero.
std::string read_text_field(const TiffFile& file, std::uint32_t tag);
/// Whether ITK wrote the file. ITK gives the alpha and resolution fields non-standard meanings.
bool is_by_itk(const TiffFile& file);

/// Writes to the current directory. A field that is empty, or that libtiff rejects, is skipped.
void write_field(TiffFile& file, const TaggedField& field);

/// The colour profile, EXIF and XMP of the current page.
PictureMetadata read_tiff_metadata(const TiffFile& file);
/// Call this before setting any other field of the page, since EXIF is a separate directory.
void write_tiff_metadata(TiffFile& file, const PictureMetadata& metadata);

}  // namespace texwarp::io
