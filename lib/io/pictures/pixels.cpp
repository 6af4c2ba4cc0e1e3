#include "io/pictures/pixels.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace texwarp::io {

void copy_pixels(const std::byte* from, Index from_step, std::byte* to, Index to_step, Index count,
                 Index bytes) {
  // With a compile-time width, memcpy becomes one or two moves instead of a call.
  const auto copy = [=](auto width) {
    for (Index pixel = 0; pixel < count; ++pixel) {
      std::memcpy(to + pixel * to_step, from + pixel * from_step, width);
    }
  };
  if (from_step == bytes && to_step == bytes) {
    std::memcpy(to, from, count * bytes);
    return;
  }
  switch (bytes) {
    case 1:
      return copy(std::integral_constant<int, 1>{});
    case 2:
      return copy(std::integral_constant<int, 2>{});
    case 3:
      return copy(std::integral_constant<int, 3>{});
    case 4:
      return copy(std::integral_constant<int, 4>{});
    default:
      return copy(bytes);
  }
}

Geometry PictureOrientation::upright(Geometry stored) const {
  if (swaps_axes()) {
    const Size size = stored.size;
    stored.size = Size::of_rank(size.rank(), {size[1], size[0], size[2]});
    std::swap(stored.spacing[0], stored.spacing[1]);
  }
  return stored;
}

Buffer PictureOrientation::upright(Buffer pixels, const Size& stored) const {
  if (is_upright()) {
    return pixels;
  }
  const Index pixel_bytes = static_cast<Index>(pixels.size()) / stored.count();
  const std::byte* from = pixels.data();
  std::array size{stored[0], stored[1]};
  std::array step{pixel_bytes, pixel_bytes * stored[0]};
  const std::array reversed{code_ == 2 || code_ == 3 || code_ == 7 || code_ == 8,
                            code_ == 3 || code_ == 4 || code_ == 6 || code_ == 7};
  for (int axis = 0; axis < 2; ++axis) {
    if (reversed[axis]) {
      from += (size[axis] - 1) * step[axis];
      step[axis] = -step[axis];
    }
  }
  if (swaps_axes()) {
    std::swap(size[0], size[1]);
    std::swap(step[0], step[1]);
  }
  Buffer turned(pixels.size());
  std::byte* to = turned.data();
  // Transpose in bands of columns, so that the source rows being read stay in the cache.
  const Index band = swaps_axes() ? 128 : size[0];
  for (Index x = 0; x < size[0]; x += band) {
    for (Index y = 0; y < size[1]; ++y) {
      copy_pixels(from + x * step[0] + y * step[1], step[0], to + (y * size[0] + x) * pixel_bytes,
                  pixel_bytes, std::min(band, size[0] - x), pixel_bytes);
    }
  }
  return turned;
}

}  // namespace texwarp::io
