// What a GPU sampler is given.
#pragma once

#include <texwarp/device/texture_texels.hpp>
#include <texwarp/math/linear_texels.hpp>
#include <texwarp/math/task.hpp>

namespace texwarp::detail::cuda {

/// Coefficients in a texture if there is one, and otherwise in linear memory.
struct Texels {
  LinearTexels linear;
  TextureTexels texture;

  [[nodiscard]] TEXWARP_INLINE bool in_texture() const { return texture.texture != 0; }
#if defined(__CUDACC__)
  template <class T>
  [[nodiscard]] __device__ T load(const Triple<Index>& at, Index channel, int image = 0) const {
    return in_texture() ? texture.load<T>(at, channel, image) : linear.load<T>(at, channel);
  }
#endif
};

template <class T>
struct Sampling {
  SplineTask<T> task;
  Texels texels;
};

}  // namespace texwarp::detail::cuda
