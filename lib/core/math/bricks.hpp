// Divides an image into bricks (small boxes). Sorting scattered points by brick makes neighbours in
// the list read the same cache lines.
#pragma once

#include <texwarp/math/mapping.hpp>

namespace texwarp::detail {

struct Bricks {
  /// A brick is 2^shift samples long on each axis.
  Triple<int> shift;
  Triple<int> count;

  /// The smallest bricks, at least 8 samples a side, such that at most `most` cover the image.
  TEXWARP_INLINE static Bricks covering(const Domain& domain, int most) {
    Bricks bricks{{{3, 3, 3}}, {}};
    const auto along = [&](int a) { return ((domain.axis[a].size - 1) >> bricks.shift[a]) + 1; };
    for (int a = 2; along(0) * along(1) * along(2) > most; a = (a + 2) % max_rank) {
      bricks.shift[a] += along(a) > 1 ? 1 : 0;
    }
    for (int a = 0; a < max_rank; ++a) {
      bricks.count[a] = static_cast<int>(along(a));
    }
    return bricks;
  }

  [[nodiscard]] TEXWARP_INLINE int total() const { return count[0] * count[1] * count[2]; }

  /// The brick index of coordinate `x` on axis `a`. A coordinate outside the image gets the brick
  /// that it reads, and one that is not finite gets brick 0.
  [[nodiscard]] TEXWARP_INLINE int along(const Axis& axis, int a, double x) const {
    const auto last = static_cast<double>(axis.size - 1);
    if (!(x >= 0 && x <= last)) {
      x = !is_finite(x) ? 0 : clamp_to(is_periodic(axis.boundary) ? axis.fold(x) : x, 0.0, last);
    }
    return static_cast<int>(static_cast<Index>(x) >> shift[a]);
  }
  [[nodiscard]] TEXWARP_INLINE Triple<int> of(const Domain& domain, const Triple<double>& p) const {
    return {{along(domain.axis[0], 0, p[0]), along(domain.axis[1], 1, p[1]),
             along(domain.axis[2], 2, p[2])}};
  }
  [[nodiscard]] TEXWARP_INLINE int number(const Triple<int>& brick) const {
    return (brick[2] * count[1] + brick[1]) * count[0] + brick[0];
  }
};

/// How many pairs of successive points are tested to decide whether a list is scattered.
constexpr int scatter_probes = 256;

/// Whether the pair numbered `probe` lies in bricks that do not touch.
TEXWARP_INLINE bool pair_is_apart(const Bricks& bricks, const Domain& domain,
                                  const Mapping& mapping, Index points, int probe) {
  const Index i = (points - 1) / scatter_probes * probe;
  const Triple<int> a = bricks.of(domain, mapping({{i, 0, 0}}));
  const Triple<int> b = bricks.of(domain, mapping({{min_of(i + 1, points - 1), 0, 0}}));
  bool apart = false;
  for (int axis = 0; axis < max_rank; ++axis) {
    apart = apart || a[axis] - b[axis] > 1 || b[axis] - a[axis] > 1;
  }
  return apart;
}

}  // namespace texwarp::detail
