// A row of taps of interleaved bytes, loaded as the aligned 32-bit words that hold it. A file that
// includes this must be compiled with `--ftz=false`, because the sums use subnormals.
#pragma once

#include <cstdint>

namespace texwarp::detail::cuda {

/// How many bytes the loaded words may extend before and after the taps.
constexpr int bytes_before_taps = 3;
constexpr int bytes_after_taps = 7;

/// A byte in the low bits of a float is a subnormal, 2^-149 times the byte's value, and multiplies
/// at full speed. Scaling the weights by 2^100 and the sum by 2^49 restores the value, with no
/// integer-to-float conversion.
constexpr float byte_weight_scale = 0x1p100F;
constexpr float byte_sum_scale = 0x1p49F;

template <int Channels, int Width>
class ByteTaps {
 public:
  /// The first tap is `offset` bytes from `words`.
  __device__ __forceinline__ ByteTaps(const unsigned* words, int offset) {
    // Enough words to hold the taps at the worst misalignment, which is 3 bytes.
    constexpr int loads = (Channels * Width + 6) / 4;
#pragma unroll
    for (int w = 0; w < loads; ++w) {
      word_[w] = __ldg(words + (offset >> 2) + w);
    }
#pragma unroll
    for (int w = 0; w < count; ++w) {
      asm("prmt.b32.f4e %0, %0, %1, %2;" : "+r"(word_[w]) : "r"(word_[w + 1]), "r"(offset));
    }
  }

  __device__ __forceinline__ explicit ByteTaps(const void* first)
      : ByteTaps(
            reinterpret_cast<const unsigned*>(static_cast<const char*>(first) - skew_of(first)),
            skew_of(first)) {}

  __device__ __forceinline__ static int skew_of(const void* byte) {
    return static_cast<int>(reinterpret_cast<std::uintptr_t>(byte) % 4);
  }

  /// The caller must multiply the result by `byte_sum_scale`.
  [[nodiscard]] __device__ __forceinline__ float sum(const float (&weight)[Width],
                                                     int channel) const {
    const auto term = [&](int i) {
      const int byte = i * Channels + channel;
      return weight[i] * byte_weight_scale *
             __uint_as_float(__byte_perm(word_[byte / 4], 0, 0x4440 + byte % 4));
    };
    float total = term(0);
#pragma unroll
    for (int i = 1; i < Width; ++i) {
      total += term(i);
    }
    return total;
  }

 private:
  static constexpr int count = (Channels * Width + 3) / 4;
  unsigned word_[count + 1] = {};
};

}  // namespace texwarp::detail::cuda
