// The kernels `gaussian` and `multi-label`, whose tap counts depend on the user's sigma and alpha.
#pragma once

#include <texwarp/math/label_id.hpp>

namespace texwarp::detail {

constexpr int most_gaussian_taps = 64;

/// The Gaussian's standard deviation and cut-off distance, both in samples.
struct GaussianShape {
  double sigma;
  double reach;
};

/// The voxels of one axis that lie within reach, and the Gaussian's share of each.
struct GaussianTaps {
  Index first;
  int count;
  /// The position, counted from `first`.
  double centre;
  double weight[most_gaussian_taps];

  TEXWARP_INLINE void place(double x, Index size, const GaussianShape& shape) {
    // Counted from the first outer face, so that voxel i is [i, i + 1).
    x = clamp_to(x + 0.5, 0.0, static_cast<double>(size));
    first =
        clamp_to(static_cast<Index>(floor_of(x - shape.reach + tie_tolerance)), Index{0}, size - 1);
    const auto end = static_cast<Index>(-floor_of(tie_tolerance - x - shape.reach));
    count = static_cast<int>(clamp_to(end, first + 1, size) - first);
    centre = x - 0.5 - static_cast<double>(first);
    const double scale = 0.70710678118654752 / shape.sigma;
    double total = 0;
    double below = 0;
    TEXWARP_NO_UNROLL
    for (int face = 0; face <= count; ++face) {
      const double area = TEXWARP_LIBM(erf)((static_cast<double>(first + face) - x) * scale);
      if (face > 0) {
        total += weight[face - 1] = area - below;
      }
      below = area;
    }
    TEXWARP_NO_UNROLL
    for (int k = 0; k < count; ++k) {
      weight[k] /= total;
    }
  }

  [[nodiscard]] TEXWARP_INLINE double squared_distance_of(int tap) const {
    return (tap - centre) * (tap - centre);
  }
};

struct GaussianFootprint {
  Triple<GaussianTaps> axis;
  Triple<Index> stride;

  TEXWARP_INLINE GaussianFootprint(const Array& image, const Triple<GaussianShape>& shape,
                                   const Triple<double>& p)
      : stride(image.stride) {
    TEXWARP_NO_UNROLL
    for (int a = 0; a < max_rank; ++a) {
      axis[a].place(p[a], image.size[a], shape[a]);
    }
  }

  /// Calls `visit(offset, weight, squared distance)`, in the order of the image.
  template <class Visit>
  TEXWARP_INLINE void for_each_tap(const Visit& visit) const {
    TEXWARP_NO_UNROLL
    for (int z = 0; z < axis[2].count; ++z) {
      TEXWARP_NO_UNROLL
      for (int y = 0; y < axis[1].count; ++y) {
        const double weight = axis[2].weight[z] * axis[1].weight[y];
        const double across = axis[2].squared_distance_of(z) + axis[1].squared_distance_of(y);
        const Index row = (axis[2].first + z) * stride[2] + (axis[1].first + y) * stride[1];
        TEXWARP_NO_UNROLL
        for (int x = 0; x < axis[0].count; ++x) {
          visit(row + (axis[0].first + x) * stride[0], weight * axis[0].weight[x],
                across + axis[0].squared_distance_of(x));
        }
      }
    }
  }

  template <class E>
  TEXWARP_INLINE double mean(const E* image) const {
    double sum = 0;
    for_each_tap([&](Index at, double weight, double /*distance*/) {
      sum += weight * convert<double>(image[at]);
    });
    return sum;
  }

  /// Returns the offset of the nearest voxel whose id equals the id at the offset `one` or `other`.
  template <class E>
  TEXWARP_INLINE Index nearest_holder(const E* image, Index one, Index other) const {
    const LabelId<E> ids[] = {{image[one], false}, {image[other], false}};
    Index holder = one;
    double least = 1.7976931348623157e308;
    for_each_tap([&](Index at, double /*weight*/, double distance) {
      const LabelId<E> id{image[at], false};
      if (later_is_nearer(least, distance) && (id.equals(ids[0], 0) || id.equals(ids[1], 0))) {
        holder = at;
        least = distance;
      }
    });
    return holder;
  }

  /// Returns the offset of a voxel that holds the id with the largest total weight. Each pass over
  /// the taps sums the weight of the next id in increasing order, until the weight that remains
  /// cannot win or tie. So there is no table of ids that could overflow.
  template <class E>
  TEXWARP_INLINE Index winner(const E* image, LabelTies ties) const {
    Index best = 0;
    double best_share = -1;
    LabelId<E> done{};
    bool found = true;
    for (double rest = 1; found && rest >= best_share - tie_tolerance;) {
      LabelId<E> next{};
      Index holder = 0;
      double share = 0;
      found = false;
      for_each_tap([&](Index at, double weight, double /*distance*/) {
        const LabelId<E> id{image[at], false};
        if (found && id.equals(next, 0)) {
          share += weight;
        } else if ((best_share < 0 || done.precedes(id, 0)) && (!found || id.precedes(next, 0))) {
          next = id;
          holder = at;
          share = weight;
          found = true;
        }
      });
      if (found && share > best_share + tie_tolerance) {
        best = holder;
        best_share = share;
      } else if (found && ties == LabelTies::nearest && share >= best_share - tie_tolerance) {
        best = nearest_holder(image, best, holder);
      }
      done = next;
      rest -= share;
    }
    return best;
  }
};

}  // namespace texwarp::detail
