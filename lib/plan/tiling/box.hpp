// Boxes of indices, and the parts of arrays that they cut out.
#pragma once

#include <texwarp/math/array.hpp>

#include "core/arrays.hpp"

namespace texwarp::detail {

inline Index product(const Triple<Index>& size) { return size[0] * size[1] * size[2]; }

struct Box {
  Triple<Index> begin;
  Triple<Index> size;
};

/// The boxes of size `step` that cover `whole`, x fastest. The last on each axis may be shorter.
struct Boxes {
  Box whole;
  Triple<Index> step;

  /// Cuts `whole` into boxes of at most `most` elements, keeping rows and planes whole if they fit.
  static Boxes slabs(const Box& whole, Index most) {
    Boxes boxes{whole, {}};
    for (int a = 0; a < max_rank; ++a) {
      boxes.step[a] = clamp_to<Index>(most, 1, whole.size[a]);
      most /= whole.size[a];
    }
    return boxes;
  }

  [[nodiscard]] Index along(int a) const { return divide_up(whole.size[a], step[a]); }
  [[nodiscard]] Index count() const { return along(0) * along(1) * along(2); }

  Box operator[](Index number) const {
    Box box{};
    for (int a = 0; a < max_rank; ++a) {
      const Index skipped = number % along(a) * step[a];
      box.begin[a] = whole.begin[a] + skipped;
      box.size[a] = min_of(step[a], whole.size[a] - skipped);
      number /= along(a);
    }
    return box;
  }
};

inline Array crop(Array array, const Box& box) {
  array.data = address_of(array, array.offset(box.begin));
  array.size = box.size;
  for (int a = 0; a < max_rank; ++a) {
    array.stride[a] = box.size[a] > 1 ? array.stride[a] : 0;
  }
  return array;
}

inline Array crop_channels(Array array, Index first, Index count) {
  array.data = address_of(array, first * array.channel_stride);
  array.channels = count;
  array.channel_stride = count > 1 ? array.channel_stride : 0;
  return array;
}

}  // namespace texwarp::detail
