// The uncompressed samples of one frame.
#pragma once

#include <span>

#include "io/base/elements.hpp"
#include "io/dicom/pixels/layout.hpp"

namespace texwarp::io::dicom {

struct Samples {
  /// The layout of `bytes`. After decoding, it may differ from the one that the tags declare.
  Layout layout;
  Buffer bytes;
  /// The frame's bit offset in its first byte. A frame of 1-bit pixels may start within a byte.
  int first_bit = 0;

  /// The stored values of a row, without the unused bits. Colours are interleaved RGB.
  void read_row(Index y, std::span<double> row) const;
  /// A quick test for one-channel frames. True means that the row is all 0; false proves nothing.
  [[nodiscard]] bool row_is_blank(Index y) const;
};

}  // namespace texwarp::io::dicom
