// PNG, through libpng. Its callbacks leave by an exception, as they would by longjmp.
#pragma once

#include <png.h>

#include "io/image/format.hpp"
#include "io/pictures/picture_metadata.hpp"

namespace texwarp::io {

/// The key of the text that holds XMP.
constexpr std::string_view png_xmp_key = "XML:com.adobe.xmp";

std::unique_ptr<FrameWriter> create_png(const ImageHeader& header, const Destination& to);

// The chunks of a PNG file that go with its pixels.

/// Has libpng pass on, as they are, the chunks of `PictureMetadata::colour_chunks` and `acTL`.
void keep_raw_chunks(png_structp png);

/// Has libpng only check the CRC of the chunks of pixels, so that it can read on to the end.
void skip_pixel_chunks(png_structp png);

PictureMetadata read_png_metadata(png_structp png, png_infop info);
void write_png_metadata(png_structp png, png_infop info, const PictureMetadata& metadata);

/// 1 unless the file is animated.
std::uint32_t png_frames(png_structp png, png_infop info);

}  // namespace texwarp::io
