// How coefficients are laid out in textures, both for exact gathers and for the hardware's linear
// filter.
#pragma once

#include <string>

#include "cuda/runtime/texture.hpp"
#include "plan/request.hpp"

namespace texwarp::detail::cuda {

struct FilterLayout {
  /// A bit for each axis along which the stored sign alternates, as in `TextureTexels`.
  int alternating = 0;
  bool half = false;
  /// The reason why the hardware filter cannot do the job; empty if it can.
  std::string why_not;
};

FilterLayout filter_layout(const Spec& spec);

/// Whether the spec asks for `Precision::fast`, with a kernel for which the hardware filter is
/// quicker under transforms that are not affine.
bool filter_may_pay(const Spec& spec);

/// The shape of one texture that holds the coefficients of all the request's images.
TextureShape layered_shape(const Request& request);
/// The same for the hardware filter. Throws if the filter cannot do the job.
TextureShape filtered_shape(const Request& request);

/// The `split` argument of `first_tap_of_fetch`: whether the two middle taps must be fetched
/// separately.
inline bool splits_middle(int width, int alternating) {
  return alternating != 0 && width / 2 % 2 == 1;
}

}  // namespace texwarp::detail::cuda
