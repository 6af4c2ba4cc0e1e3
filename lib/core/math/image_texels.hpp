// Lets samplers read an image that needs no prefilter directly, as if it were stored coefficients.
#pragma once

#include <texwarp/math/discrete_sampler.hpp>

namespace texwarp::detail {

struct ImageTexels {
  Array image;
  Triple<Axis> axis;
  FillValues fill;

  /// The element offset of lattice index `i` on axis `a`, or `fill_offset` for the fill value.
  [[nodiscard]] TEXWARP_INLINE Index offset(int a, Index i) const {
    const Index sample = axis[a].sample_at(i);
    return sample < 0 ? fill_offset : sample * image.stride[a];
  }

  /// The value that stored coefficients would have at `at`. `start` is added to the element offset.
  template <class T>
  [[nodiscard]] TEXWARP_INLINE T load(const Triple<Index>& at, Index channel,
                                      Index start = 0) const {
    Index sum = 0;
    TEXWARP_NO_UNROLL
    for (int a = 0; a < max_rank; ++a) {
      sum += offset(a, axis[a].first + at[a]);
    }
    return is_fill(sum) ? static_cast<T>(fill[channel])
                        : image.load<T>(start + channel * image.channel_stride + sum);
  }
};

/// The counterpart of `Sampling` for an image that is read in place.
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

  template <class T>
  [[nodiscard]] TEXWARP_INLINE T load(const Triple<Index>& at, Index channel) const {
    return sampling.texels.load<T>(at, channel, sampling.task.items.image_offset(item));
  }
};

}  // namespace texwarp::detail
