// JPEG, through libjpeg-turbo. Our error callbacks throw where C code would call longjmp.
#pragma once

#include "io/base/owned.hpp"
#include "io/image/format.hpp"

namespace texwarp::io {

/// Precedes the XMP packet in its segment.
constexpr std::string_view jpeg_xmp_signature{"http://ns.adobe.com/xap/1.0/\0", 29};

/// The codes of JFIF's units of resolution.
constexpr int jfif_inch = 1;
constexpr int jfif_centimetre = 2;

std::unique_ptr<FrameWriter> create_jpeg(const ImageHeader& header, const Destination& to);

}  // namespace texwarp::io
