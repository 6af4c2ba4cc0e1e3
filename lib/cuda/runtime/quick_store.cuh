// Fast stores of a float result to the commonest output types: float32, int16 and uint8.
#pragma once

#include <texwarp/math/writer.hpp>

namespace texwarp::detail::cuda {

// These round to nearest, saturate and take NaN as 0, as `Finish` does.
__device__ __forceinline__ unsigned char to_byte(float value) {
  unsigned byte = 0;
  asm("cvt.rni.sat.u8.f32 %0, %1;" : "=r"(byte) : "f"(value));
  return static_cast<unsigned char>(byte);
}

__device__ __forceinline__ short to_short(float value) {
  short word = 0;
  asm("cvt.rni.sat.s16.f32 %0, %1;" : "=h"(word) : "f"(value));
  return word;
}

class QuickStore {
 public:
  explicit QuickStore(const Writer& writer) {
    const ElementType type = writer.array.type;
    const bool rounds = !writer.clip && writer.rounding == Rounding::nearest;
    floats_ = !writer.clip && type == ElementType::float32;
    shorts_ = rounds && type == ElementType::int16;
    bytes_ = rounds && type == ElementType::uint8;
  }

  [[nodiscard]] __device__ bool takes_floats() const { return floats_; }

  [[nodiscard]] bool is_plain() const { return floats_ || shorts_ || bytes_; }

  /// Stores all channels of one pixel. Requires `is_plain()`.
  template <int Channels>
  __device__ __forceinline__ void plainly(const Array& array, Index at,
                                          const float (&value)[Channels]) const {
    const auto each = [&](auto* first, const auto& finish) {
#pragma unroll
      for (int c = 0; c < Channels; ++c, first += array.channel_stride) {
        *first = finish(value[c]);
      }
    };
    if (bytes_) {
      each(static_cast<unsigned char*>(array.data) + at, to_byte);
    } else if (floats_) {
      each(static_cast<float*>(array.data) + at, [](float x) { return x; });
    } else {
      each(static_cast<short*>(array.data) + at, to_short);
    }
  }

  /// Equivalent to `writer.write`. Floats use a streaming store (evict first), because an output is
  /// written only once.
  __device__ __forceinline__ void operator()(const Writer& writer, Index at, float value,
                                             int image) const {
    if (floats_) {
      __stcs(static_cast<float*>(writer.array.data) + at, value);
    } else if (shorts_) {
      static_cast<short*>(writer.array.data)[at] = to_short(value);
    } else if (bytes_) {
      static_cast<unsigned char*>(writer.array.data)[at] = to_byte(value);
    } else {
      writer.write(at, value, writer.finish<float>(image));
    }
  }

 private:
  bool floats_;
  bool shorts_;
  bool bytes_;
};

}  // namespace texwarp::detail::cuda
