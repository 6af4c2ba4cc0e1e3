// Limits for the linear warps that read an image in place, and load each row of two taps as one
// 8-byte word.
#pragma once

#include <bit>
#include <cstdlib>
#include <texwarp/element_type.hpp>
#include <texwarp/math/array.hpp>

#include "cpu/blocks.hpp"

namespace texwarp::detail::cpu {

constexpr int word_bytes = 8;
/// These warps use long runs, since each run starts with a stall until its first offsets are ready.
constexpr int linear_run_length = 4 * run_length;

/// Whether an image, whose rows must have no gaps, can be read in words: a row must hold at least
/// one word, and all offsets must fit in 32 bits.
inline bool fits_words(const Array& image, int rank) {
  Index reach = 0;
  for (int a = 0; a < rank; ++a) {
    reach += image.size[a] < 2 || image.size[a] >= 1 << 26
                 ? Index{1} << 31
                 : image.size[a] * std::abs(image.stride[a]);
  }
  return std::endian::native == std::endian::little && reach < Index{1} << 31 &&
         image.size[0] * image.stride[0] * static_cast<Index>(size_of(image.type)) >= word_bytes;
}

}  // namespace texwarp::detail::cpu
