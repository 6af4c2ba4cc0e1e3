// Sums the taps of a pixel in a frame of interleaved bytes.
#pragma once

#include <cstdint>
#include <texwarp/math/frame.hpp>

#include "cuda/quick_store.cuh"

namespace texwarp::detail::cuda {

/// A byte in the low bits of a float is a subnormal, 2^-149 times its value, and multiplies at full
/// speed. So the x weights take the first of these factors, the sum the second, and no conversion
/// is needed.
constexpr float weight_scale = 0x1p100F;
constexpr float sum_scale = 0x1p49F;

/// Loads each row of taps as the aligned words that hold it.
template <int Channels, int Width>
class WordReader {
 public:
  __device__ __forceinline__ explicit WordReader(const Array& image)
      : skew_(static_cast<int>(reinterpret_cast<std::uintptr_t>(image.data) % 4)),
        pitch_(static_cast<int>(image.stride[1])),
        words_(reinterpret_cast<const unsigned*>(static_cast<const char*>(image.data) - skew_)) {}

  __device__ __forceinline__ void warp(const FrameTask& task, const FrameCell& cell,
                                       unsigned char* pixel) const {
    __builtin_assume(__isGlobal(pixel));
    constexpr int count = (Channels * Width + 3) / 4;
    // The last word is needed only if the taps can reach it.
    constexpr int loads = (Channels * Width + 6) / 4;
    float weight[2][Width];
    weigh(task.kernel, {cell.fraction_x, cell.fraction_y}, weight);
    float sum[Channels] = {};
    int offset = skew_ + cell.y * pitch_ + cell.x * Channels;
#pragma unroll
    for (int j = 0; j < Width; ++j, offset += pitch_) {
      unsigned word[count + 1] = {};
#pragma unroll
      for (int w = 0; w < loads; ++w) {
        word[w] = __ldg(words_ + (offset >> 2) + w);
      }
#pragma unroll
      for (int w = 0; w < count; ++w) {
        asm("prmt.b32.f4e %0, %0, %1, %2;" : "+r"(word[w]) : "r"(word[w + 1]), "r"(offset));
      }
#pragma unroll
      for (int c = 0; c < Channels; ++c) {
        const auto term = [&](int i) {
          const int byte = i * Channels + c;
          return weight[0][i] * weight_scale *
                 __uint_as_float(__byte_perm(word[byte / 4], 0, 0x4440 + byte % 4));
        };
        float row = term(0);
#pragma unroll
        for (int i = 1; i < Width; ++i) {
          row += term(i);
        }
        sum[c] += weight[1][j] * row;
      }
    }
#pragma unroll
    for (int c = 0; c < Channels; ++c) {
      pixel[c] = to_byte(sum[c] * sum_scale);
    }
  }

 private:
  int skew_;
  int pitch_;
  const unsigned* words_;
};

}  // namespace texwarp::detail::cuda
