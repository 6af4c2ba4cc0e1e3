#pragma once

#include <texwarp/math/array.hpp>

namespace texwarp::detail {

/// Coefficients in ordinary memory, x contiguous.
struct LinearTexels {
  const void* data;
  Index row;
  Index plane;
  Index channel;

  TEXWARP_INLINE static LinearTexels of(const Array& array) {
    return {array.data, array.stride[1], array.stride[2], array.channel_stride};
  }

  template <class T>
  [[nodiscard]] TEXWARP_INLINE const T* address(const Triple<Index>& at, Index c) const {
    return static_cast<const T*>(data) + (at[0] + at[1] * row + at[2] * plane + c * channel);
  }
  template <class T>
  [[nodiscard]] TEXWARP_INLINE T load(const Triple<Index>& at, Index c) const {
    return *address<T>(at, c);
  }
};

}  // namespace texwarp::detail
