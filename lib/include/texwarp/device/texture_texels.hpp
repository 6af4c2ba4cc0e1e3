// Coefficients in a texture object. The headers in device/ include only each other and math/.
#pragma once

#include <texwarp/math/array.hpp>

namespace texwarp::detail {

/// The first tap that a linear fetch reads. Fetches normally merge taps in pairs, whose weights
/// must have the same sign. Flipping the sign of every other tap of a windowed sinc leaves one
/// change of sign, in the middle. For an odd radius that falls inside a pair, so with `split` those
/// two taps are fetched singly.
TEXWARP_INLINE constexpr int first_tap_of_fetch(int fetch, int width, bool split) {
  const int pairs_before = width / 4;
  return !split || fetch <= pairs_before ? 2 * fetch : max_of(2 * fetch - 2, width / 2);
}

/// Plane z of channel c is layer (or depth) `c * depth + z`.
struct TextureTexels {
  unsigned long long texture;
  int depth;
  /// If true, the texture is a 3-D array; otherwise it is a layered 2-D one.
  bool volume;
  /// One bit for each axis along which every other coefficient is stored negated. That gives
  /// neighbouring taps of a kernel with negative lobes the same sign, so that they can be merged.
  int alternating;
  /// If set, the middle of this range was subtracted from the stored values, which halves the
  /// linear filter's error.
  const Range* range;

#if defined(__CUDACC__)
  [[nodiscard]] __device__ float middle(int image = 0) const {
    return range != nullptr ? static_cast<float>(range[image].low / 2 + range[image].high / 2)
                            : 0.0F;
  }
  [[nodiscard]] __device__ float sign(int x, int y, int z) const {
    const int odd = (x & alternating) ^ (y & alternating >> 1) ^ (z & alternating >> 2);
    return (odd & 1) != 0 ? -1.0F : 1.0F;
  }
  [[nodiscard]] __device__ int layer(int z, Index channel) const {
    return static_cast<int>(channel) * depth + z;
  }

  /// Reads one coefficient, and undoes the changes of sign and offset that it was stored with.
  template <class T>
  [[nodiscard]] __device__ T load(const Triple<Index>& at, Index channel, int image = 0) const {
    const auto x = static_cast<int>(at[0]);
    const auto y = static_cast<int>(at[1]);
    const auto z = static_cast<int>(at[2]);
    const float stored = volume
                             ? tex3D<float>(texture, x + 0.5F, y + 0.5F, layer(z, channel) + 0.5F)
                             : tex2DLayered<float>(texture, x + 0.5F, y + 0.5F, layer(z, channel));
    return range != nullptr ? stored * sign(x, y, z) + middle(image) : stored;
  }

  /// `at[j][i]` is texel (x + i, y + j).
  struct Quad {
    float at[2][2];
  };

  /// Reads 2 x 2 texels. It addresses the corner that they share, so that the texture unit's
  /// rounding to 8-bit fractions cannot select other texels.
  [[nodiscard]] __device__ Quad gather(float x, float y, int at_layer) const {
    Quad q;
    asm("tld4.r.a2d.v4.f32.f32 {%0, %1, %2, %3}, [%4, {%5, %6, %7, %7}];"
        : "=f"(q.at[1][0]), "=f"(q.at[1][1]), "=f"(q.at[0][1]), "=f"(q.at[0][0])
        : "l"(texture), "r"(at_layer), "f"(x + 1), "f"(y + 1));
    return q;
  }
#endif
};

}  // namespace texwarp::detail
