// PNG, through libpng. Our error callbacks throw where C code would call longjmp.
#pragma once

#include <png.h>

#include "io/image/format.hpp"
#include "io/pictures/picture_metadata.hpp"

namespace texwarp::io {

/// The key of the text that holds XMP.
constexpr std::string_view png_xmp_key = "XML:com.adobe.xmp";

std::unique_ptr<FrameWriter> create_png(const ImageHeader& header, const Destination& to);

// PNG's metadata chunks.

/// Makes libpng pass `acTL` and the chunks of `PictureMetadata::colour_chunks` through unparsed.
void keep_raw_chunks(png_structp png);

/// Makes libpng check only the CRC of IDAT chunks, to reach the file's end without decoding pixels.
void skip_pixel_chunks(png_structp png);

PictureMetadata read_png_metadata(png_structp png, png_infop info);
void write_png_metadata(png_structp png, png_infop info, const PictureMetadata& metadata);

/// 1 unless the file is animated.
std::uint32_t png_frames(png_structp png, png_infop info);

}  // namespace texwarp::io
