// How the samples of a frame are stored.
#pragma once

#include <texwarp/geometry.hpp>

namespace texwarp::io::dicom {

class Tags;

/// `ybr` is full-range YCbCr, and `ybr_partial` is YCbCr in the limited range of video.
enum class Colours { grey, palette, rgb, ybr, ybr_partial };
enum class Number { unsigned_integer, signed_integer, floating };

struct Layout {
  Index columns = 0;
  Index rows = 0;
  Colours colours = Colours::grey;
  /// Whether each colour is a separate plane, rather than interleaved.
  bool planar = false;
  /// Whether each pair of pixels shares its chroma (4:2:2), stored as Y Y Cb Cr.
  bool subsampled = false;
  Number number = Number::unsigned_integer;
  int bits_allocated = 0;
  int bits_stored = 0;
  /// How many unused bits lie below the stored ones.
  int low_bit = 0;

  [[nodiscard]] Index channels() const {
    return colours == Colours::grey || colours == Colours::palette ? 1 : 3;
  }
  /// The size in bits of one uncompressed frame.
  [[nodiscard]] Index bits() const {
    return columns * rows * (subsampled ? 2 : channels()) * bits_allocated;
  }
  /// The least and the greatest integer that the stored bits can hold.
  [[nodiscard]] double lowest() const;
  [[nodiscard]] double highest() const;
};

/// Throws for a layout that is impossible or not supported.
Layout read_layout(const Tags& tags);

}  // namespace texwarp::io::dicom
