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
};

/// As `Sampling`.
struct ImageSampling {
  SplineTask<float> task;
  ImageTexels texels;
};

/// The image of one item, for the general sampler.
struct ItemImage {
  const ImageSampling& sampling;
  int item;

  [[nodiscard]] TEXWARP_INLINE Index start_of(Index channel) const {
    return sampling.task.items.image_offset(item) + channel * sampling.texels.image.channel_stride;
  }

  /// The entry that coefficients would have at `at`.
  template <class T>
  [[nodiscard]] TEXWARP_INLINE T load(const Triple<Index>& at, Index channel) const {
    const ImageTexels& texels = sampling.texels;
    Index sum = 0;
    TEXWARP_NO_UNROLL
    for (int a = 0; a < max_rank; ++a) {
      sum += texels.offset(a, texels.axis[a].first + at[a]);
    }
    return is_fill(sum) ? static_cast<T>(texels.fill[channel])
                        : texels.image.load<T>(start_of(channel) + sum);
  }
};

}  // namespace texwarp::detail::cuda
