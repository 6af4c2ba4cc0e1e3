// Linear warps read an image where it lies, and load each row of two taps as one word.
#pragma once

#include <bit>
#include <cstdlib>
#include <texwarp/element_type.hpp>
#include <texwarp/math/array.hpp>

#include "cpu/blocks.hpp"

namespace texwarp::detail::cpu {

constexpr int word_bytes = 8;
/// Their runs are long, since each starts with a wait for its first offsets.
constexpr int linear_run_length = 4 * run_length;

/// A row has no gaps. Its words must lie within it, and their offsets fit 32 bits.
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
