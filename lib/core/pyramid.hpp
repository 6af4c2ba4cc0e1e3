// Plans the pyramid that antialiases a transform which is not affine.
#pragma once

#include <texwarp/math/probes.hpp>
#include <vector>

#include "core/separable.hpp"

namespace texwarp::detail {

struct PyramidLevel {
  /// The level's geometry. Its texels are not set yet.
  Level level;
  /// The passes that compute this level from the previous one.
  Separable passes;

  [[nodiscard]] Array shape(const Spec& spec, Index images = 1) const {
    const Triple<Axis>& axis = level.axis;
    return planar_array(spec.compute_type, {{axis[0].count, axis[1].count, axis[2].count}},
                        spec.domain.channels * images);
  }
};

/// Level 0 of a pyramid, which is the image's own coefficients, stored with these axes.
inline Level own_level(const Triple<Axis>& axis, const LinearTexels& texels = {}) {
  return {axis, {{1, 1, 1}}, {}, 0, texels};
}

/// Plans the levels from 1 on. Level 1 has the image's spacing, and each later level has about
/// twice the spacing of the previous one.
std::vector<PyramidLevel> plan_pyramid(const Spec& spec);

template <class T>
Probing<T> probing_of(const Spec& spec, const Level* levels, std::size_t count) {
  Probing<T> probing{{levels, static_cast<int>(count), spec.antialias_above}, {}};
  for (int a = 0; count > 0 && a < max_rank; ++a) {
    const bool blends = spec.kernel[a].taps() > 1;
    probing.coarse[a] = polynomials_of<T>(blends ? Kernel::bspline(3) : Kernel::nearest(),
                                          Probing<T>::coarse_width);
  }
  return probing;
}

}  // namespace texwarp::detail
