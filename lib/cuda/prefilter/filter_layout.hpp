// How coefficients are laid out in textures, also for the linear filter.
#pragma once

#include <string>

#include "cuda/runtime/texture.hpp"
#include "plan/request.hpp"

namespace texwarp::detail::cuda {

struct FilterLayout {
  /// As in TextureTexels.
  int alternating = 0;
  bool half = false;
  /// Empty if the filter can do the spec's work.
  std::string why_not;
};

FilterLayout filter_layout(const Spec& spec);

/// Whether `Precision::fast` is asked for, of a kernel that the filter does quicker when a
/// transform bends the grid.
bool filter_may_pay(const Spec& spec);

/// Of all the request's images.
TextureShape layered_shape(const Request& request);
/// Throws if the filter cannot do the spec's work.
TextureShape filtered_shape(const Request& request);

/// The `split` of `first_tap_of_fetch`.
inline bool splits_middle(int width, int alternating) {
  return alternating != 0 && width / 2 % 2 == 1;
}

}  // namespace texwarp::detail::cuda
