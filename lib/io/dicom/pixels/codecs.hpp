// Decoders of one compressed frame. Each throws a `CodecError` unless the stream is whole and has
// the size that the tags declare.
#pragma once

#include <cstdint>
#include <span>
#include <stdexcept>

#include "io/dicom/pixels/samples.hpp"

namespace texwarp::io::dicom {

class CodecError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// DCMTK's decoders take their input as mutable.
using Stream = std::span<std::uint8_t>;

Samples decode_rle(Stream stream, const Layout& declared);
/// Baseline, extended, progressive, lossless and JPEG-LS.
Samples decode_jpeg(Stream stream, const Layout& declared);
Samples decode_jpeg2000(Stream stream, const Layout& declared);

/// What a compressed stream says of itself.
struct StreamHeader {
  Index columns = 0;
  Index rows = 0;
  Index channels = 0;
  int precision = 0;
};

/// Allocates a frame for the stream's samples: interleaved, in the fewest of 1, 2 or 4 bytes each.
/// Throws if the stream's header contradicts the declared layout.
Samples room_for(const StreamHeader& header, const Layout& declared);

}  // namespace texwarp::io::dicom
