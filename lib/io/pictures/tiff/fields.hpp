// The fields of a TIFF directory that libtiff does not act on: EXIF, GeoTIFF and the like.
#pragma once

#include "io/pictures/picture_metadata.hpp"
#include "io/pictures/tiff/tiff_file.hpp"

namespace texwarp::io {

/// Of the current directory. It has no values if it is absent.
TaggedField read_field(const TiffFile& file, std::uint32_t tag);
/// A text, up to its first zero.
std::string read_text_field(const TiffFile& file, std::uint32_t tag);
/// Whether ITK wrote the file, which bends the meaning of its alpha and its resolution.
bool is_by_itk(const TiffFile& file);

/// Into the current directory. One that is empty, or that libtiff finds fault with, is left out.
void write_field(TiffFile& file, const TaggedField& field);

/// The colour profile, EXIF and XMP of the current page.
PictureMetadata read_tiff_metadata(const TiffFile& file);
/// It must come before any other field of the page, since EXIF has a directory of its own.
void write_tiff_metadata(TiffFile& file, const PictureMetadata& metadata);

}  // namespace texwarp::io
