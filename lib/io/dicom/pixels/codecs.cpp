#include "io/dicom/pixels/codecs.hpp"

#include <algorithm>
#include <bit>

#include "io/base/errors.hpp"

namespace texwarp::io::dicom {

Samples room_for(const StreamHeader& header, const Layout& declared) {
  const auto describe = [](Index columns, Index rows, Index channels, int bits) {
    return text(columns, "x", rows, " with ", channels, " channel(s) of ", bits, " bits");
  };
  if (header.columns != declared.columns || header.rows != declared.rows ||
      header.channels != declared.channels() || header.precision < 1 ||
      header.precision > std::max(declared.bits_allocated, 8)) {
    throw CodecError(text(
        "they are ", describe(header.columns, header.rows, header.channels, header.precision),
        ", not ",
        describe(declared.columns, declared.rows, declared.channels(), declared.bits_allocated)));
  }
  Layout layout = declared;
  layout.planar = layout.subsampled = false;
  layout.bits_allocated = static_cast<int>(std::bit_ceil<unsigned>(std::max(header.precision, 8)));
  // If the stream has too few bits to reach HighBit, it holds the stored bits unshifted.
  if (header.precision < layout.low_bit + layout.bits_stored) {
    layout.low_bit = 0;
  }
  return {layout, Buffer(layout.bits() / 8)};
}

}  // namespace texwarp::io::dicom
