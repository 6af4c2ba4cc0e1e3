// An image that needs no prefilter, read where it lies in place of coefficients.
#pragma once

#include <texwarp/math/discrete_sampler.hpp>

namespace texwarp::detail::cuda {

struct ImageTexels {
  Array image;
  Triple<Axis> axis;
  FillValues fill;

  /// Of lattice index `i` on axis `a`; or `fill_offset`.
  [[nodiscard]] TEXWARP_INLINE Index offset(int a, Index i) const {
    const Index sample = axis[a].sample_at(i);
    return sample < 0 ? fill_offset : sample * image.stride[a];
  }

  /// The entry that a store would hold at `at`.
  template <class T>
  [[nodiscard]] TEXWARP_INLINE T load(const Triple<Index>& at, Index channel) const {
    Index sum = 0;
    TEXWARP_NO_UNROLL
    for (int a = 0; a < max_rank; ++a) {
      sum += offset(a, axis[a].first + at[a]);
    }
    return is_fill(sum) ? static_cast<T>(fill[channel])
                        : image.load<T>(sum + channel * image.channel_stride);
  }
};

/// As `Sampling`.
struct ImageSampling {
  SplineTask<float> task;
  ImageTexels texels;
};

}  // namespace texwarp::detail::cuda
