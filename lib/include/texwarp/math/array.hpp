// The plain form of an image view that samplers read and write.
#pragma once

#include <texwarp/math/convert.hpp>

namespace texwarp::detail {

/// One value per axis: x, y, z.
template <class T>
struct Triple {
  T at[max_rank];
  TEXWARP_INLINE T& operator[](int axis) { return at[axis]; }
  TEXWARP_INLINE const T& operator[](int axis) const { return at[axis]; }
};

/// Where an array's memory is. A zero-initialised value means the host.
struct Residence {
  bool on_gpu;
  /// CUDA managed memory, which the host and every GPU can read.
  bool managed;
  int ordinal;
};

/// Axes past the rank have size 1. Strides are in elements.
struct Array {
  void* data;
  ElementType type;
  Triple<Index> size;
  Triple<Index> stride;
  Index channels;
  Index channel_stride;
  Residence residence;

  [[nodiscard]] TEXWARP_INLINE Index offset(const Triple<Index>& at) const {
    return at[0] * stride[0] + at[1] * stride[1] + at[2] * stride[2];
  }
  [[nodiscard]] TEXWARP_INLINE Index pixels() const { return size[0] * size[1] * size[2]; }
  [[nodiscard]] TEXWARP_INLINE Index elements() const { return pixels() * channels; }

  /// Whether each row is contiguous, with the channels of a pixel side by side.
  [[nodiscard]] TEXWARP_INLINE bool is_interleaved() const {
    return (channels == 1 || channel_stride == 1) && (size[0] == 1 || stride[0] == channels);
  }

  template <class T>
  [[nodiscard]] TEXWARP_INLINE T load(Index at) const {
    return with_element(type, [&](auto element) {
      return convert<T>(static_cast<const typename decltype(element)::Type*>(data)[at]);
    });
  }

  template <class T>
  TEXWARP_INLINE void store(Index at, T value) const {
    with_element(type, Store<T>{data, at, value});
  }

  /// This is a struct because NVRTC treats a generic lambda as host code, and will not instantiate
  /// it.
  template <class T>
  struct Store {
    void* data;
    Index at;
    T value;

    template <class E>
    TEXWARP_INLINE void operator()(Element<E> /*element*/) const {
      static_cast<E*>(data)[at] = convert<E>(value);
    }
  };
};

/// An array's axes and channels as nested loops, innermost first, which visit its elements in
/// memory order.
struct Runs {
  Index size[max_rank + 1];
  Index stride[max_rank + 1];

  [[nodiscard]] TEXWARP_INLINE Index offset_of(Index element) const {
    Index offset = 0;
    int d = 0;
    for (; element >= size[d]; element /= size[d++]) {
      offset += element % size[d] * stride[d];
    }
    return offset + element * stride[d];
  }
};

struct FillValues {
  double all;
  /// One value per channel, or null if `all` applies to every channel.
  const double* each;

  TEXWARP_INLINE double operator[](Index channel) const {
    return each != nullptr ? each[channel] : all;
  }
};

/// The range of the finite samples. If there are none, `low > high`.
struct Range {
  double low;
  double high;

  TEXWARP_INLINE static Range empty() { return {1.7976931348623157e308, -1.7976931348623157e308}; }
  TEXWARP_INLINE void include(double value) {
    if (is_finite(value)) {
      merge({value, value});
    }
  }
  TEXWARP_INLINE void merge(const Range& other) {
    low = min_of(low, other.low);
    high = max_of(high, other.high);
  }
};

}  // namespace texwarp::detail
