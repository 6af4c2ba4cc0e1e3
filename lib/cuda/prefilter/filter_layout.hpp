// How coefficients are laid out for the texture unit's linear filter.
#pragma once

#include <string>

#include "core/spec.hpp"

namespace texwarp::detail::cuda {

struct FilterLayout {
  /// As in TextureTexels.
  int alternating = 0;
  bool half = false;
  /// Empty if the filter can do the spec's work.
  std::string why_not;
};

FilterLayout filter_layout(const Spec& spec);

/// The `split` of `first_tap_of_fetch`.
inline bool splits_middle(int width, int alternating) {
  return alternating != 0 && width / 2 % 2 == 1;
}

}  // namespace texwarp::detail::cuda
