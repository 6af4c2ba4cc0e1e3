// Antialiasing for any transform. An output is the mean of the interpolated image under a Gaussian,
// its footprint. For the Jacobian J, the covariance is (J J' - I) / 4, but 0 in any direction that
// does not shrink. The mean is approximated by a weighted sum over a grid of points (probes), which
// are read from the coarsest level of an image pyramid that is still sharp enough.
#pragma once

#include <texwarp/math/linear_texels.hpp>
#include <texwarp/math/task.hpp>

namespace texwarp::detail {

/// One level of the pyramid. Level 0 is the image's coefficients. The others are smoothed copies,
/// which are read with the cubic B-spline.
struct Level {
  Triple<Axis> axis;
  /// A position in the image lies at `scale * position + offset` in this level.
  Triple<double> scale;
  Triple<double> offset;
  /// The variance of this level's blur, in squared samples of the image.
  double variance;
  LinearTexels texels;
};

struct Pyramid {
  const Level* levels;
  /// The number of levels, or 0 if the job does not antialias with a pyramid.
  int count;
  /// As `Spec::antialias_above`.
  double least_shrink;
};

/// How far the position moves for one output along each axis of the output.
using Jacobian = Triple<Triple<double>>;

/// Estimates one column of the Jacobian from the positions of an output and its two neighbours. It
/// is the central difference where the positions are smooth. If there is a seam, a jump or a NaN on
/// one side, it is the one-sided difference on the other.
template <class T, int Rank>
TEXWARP_INLINE void move_between(const T* before, const T* here, const T* after, T* move) {
  constexpr T far = sizeof(T) == sizeof(float) ? 1e16F : 1e30F;
  T back = 0;
  T forth = 0;
  T both = 0;
  TEXWARP_UNROLL
  for (int a = 0; a < Rank; ++a) {
    back += (here[a] - before[a]) * (here[a] - before[a]);
    forth += (after[a] - here[a]) * (after[a] - here[a]);
    both += (here[a] - before[a]) * (after[a] - here[a]);
  }
  const bool is_smooth = both > 0 && back < 4 * forth && forth < 4 * back && back < far;
  const bool looks_back = back < far && !(forth <= back);
  TEXWARP_UNROLL
  for (int a = 0; a < Rank; ++a) {
    move[a] = is_smooth    ? (after[a] - before[a]) / 2
              : looks_back ? here[a] - before[a]
                           : (forth < far ? after[a] - here[a] : 0);
  }
}

/// Whether the index `i` along the output's axis `b` may be used for a finite difference. A field
/// may end where the output does, so an index past the output is used only if that axis has length
/// 1 and every step that is not affine is a homography or a set of slice positions.
TEXWARP_INLINE bool is_a_neighbour(const Task& task, int item, int b, Index i) {
  const Index size = task.writer.array.size[b];
  if (size != 1 || i == 0) {
    return i >= 0 && i < size;
  }
  const ItemEntry* own = task.items.own_transforms ? task.items.list + item : nullptr;
  const MapStep* steps = task.mapping.steps + (own != nullptr ? own->first_step : 0);
  for (int s = 0; s < (own != nullptr ? own->step_count : task.mapping.step_count); ++s) {
    if (steps[s].kind != MapStep::Kind::divide && steps[s].kind != MapStep::Kind::slices) {
      return false;
    }
  }
  return true;
}

/// The Jacobian, by finite differences, at the output `at`, whose position is `here`.
TEXWARP_INLINE Jacobian jacobian_at(const Task& task, const Triple<Index>& at, int item,
                                    const Triple<double>& here) {
  Jacobian jacobian{};
  TEXWARP_NO_UNROLL
  for (int b = 0; b < task.domain.rank; ++b) {
    Triple<double> sides[2];
    TEXWARP_NO_UNROLL
    for (int side = 0; side < 2; ++side) {
      Triple<Index> next = at;
      next[b] += 2 * side - 1;
      sides[side] = is_a_neighbour(task, item, b, next[b])
                        ? task.position(next, item)
                        : Triple<double>{{not_a_number<double>(), 0, 0}};
    }
    move_between<double, max_rank>(sides[0].at, here.at, sides[1].at, jacobian[b].at);
  }
  return jacobian;
}

/// The Gaussian's variance in a direction that shrinks by the factor `sqrt(squared)`.
template <class T>
TEXWARP_INLINE T variance_for(T squared, T least_shrink) {
  // The margin above 1 keeps the rounding errors of a float map from counting as a shrink.
  constexpr auto none = static_cast<T>(1.002);
  const T variance = max_of<T>(squared - none, 0) / 4;
  const T least = least_shrink * least_shrink;
  // With a threshold, the filter fades in gradually above it, so that there is no visible seam.
  return least > none ? variance * clamp_to<T>(2 * (squared / least - 1), 0, 1) : variance;
}

/// The eigenvectors (`axis`) and eigenvalues (`squared`) of J J', found by Jacobi rotations.
struct Ellipsoid {
  Triple<Triple<double>> axis{{{{1, 0, 0}}, {{0, 1, 0}}, {{0, 0, 1}}}};
  Triple<double> squared{};

  TEXWARP_INLINE Ellipsoid(Jacobian jacobian, int rank) {
    constexpr int most_sweeps = 6;
    bool turned = true;
    TEXWARP_NO_UNROLL
    for (int sweep = 0; turned && sweep < (rank == 3 ? most_sweeps : 1); ++sweep) {
      turned = turn<0, 1>(jacobian);
      turned = (rank == 3 && turn<0, 2>(jacobian)) || turned;
      turned = (rank == 3 && turn<1, 2>(jacobian)) || turned;
    }
    squared = {{dot<0, 0>(jacobian), dot<1, 1>(jacobian), dot<2, 2>(jacobian)}};
  }

 private:
  template <int A, int B>
  TEXWARP_INLINE static double dot(const Jacobian& j) {
    return j[0][A] * j[0][B] + j[1][A] * j[1][B] + j[2][A] * j[2][B];
  }

  template <int A, int B>
  TEXWARP_INLINE bool turn(Jacobian& j) {
    const double off = dot<A, B>(j);
    const double first = dot<A, A>(j);
    const double second = dot<B, B>(j);
    // For a near circle, rounding errors must not decide the axes.
    if (!(abs_of(off) > 1e-6 * (first + second))) {
      return false;
    }
    const double half = (second - first) / 2;
    const double hypotenuse = TEXWARP_LIBM(sqrt)(half * half + off * off);
    const double tangent = off / (half < 0 ? half - hypotenuse : half + hypotenuse);
    const double cosine = 1 / TEXWARP_LIBM(sqrt)(1 + tangent * tangent);
    TEXWARP_UNROLL
    for (int k = 0; k < max_rank; ++k) {
      mix(j[k][A], j[k][B], cosine, tangent);
      mix(axis[A][k], axis[B][k], cosine, tangent);
    }
    return true;
  }

  TEXWARP_INLINE static void mix(double& a, double& b, double cosine, double tangent) {
    const double was = a;
    a = cosine * (was - tangent * b);
    b = cosine * (b + tangent * was);
  }
};

/// Evenly spaced probes, whose Gaussian weights sum to 1 and give a variance of 1.
struct ProbeRow {
  int count;
  double spacing;
  /// Each weight is the one before times a ratio, which shrinks by `decay` from one to the next.
  double first_weight;
  double first_ratio;
  double decay;

  /// The number of probes that keeps the ripple between them under 1%, in a level whose blur has
  /// the variance `base`.
  TEXWARP_INLINE static double count_for(double variance, double base, bool is_linear) {
    // A smooth kernel passes little above 0.6 cycles per sample. The linear kernel has corners, so
    // a long row of probes must also avoid aliasing its side lobe at 1.5 cycles per sample.
    const double own = is_linear ? (variance > 1 ? 0.06 : 0.1) : 0.25;
    const double ratio = variance / max_of(base, own);
    return ratio <= 0.25 ? (ratio > 0 ? 2 : 1) : -floor_of(-2.6 * TEXWARP_LIBM(sqrt)(1 + ratio));
  }

  TEXWARP_INLINE static ProbeRow of(int count) {
    if (count <= 2) {
      return {count, 2, 1.0 / count, 1, 1};
    }
    const double spacing = 5.4 / count;
    const double decay = exp_of(-spacing * spacing);
    const double first_ratio = exp_of(spacing * spacing * (count - 2) / 2);
    double total = 0;
    double moment = 0;
    double weight = 1;
    double ratio = first_ratio;
    for (int i = 0; i < count; ++i, weight *= ratio, ratio *= decay) {
      total += weight;
      moment += weight * (i - (count - 1) / 2.0) * (i - (count - 1) / 2.0);
    }
    return {count, TEXWARP_LIBM(sqrt)(total / moment), 1 / total, first_ratio, decay};
  }
};

/// Where the probes of one output lie, in the coordinates of their level.
struct Footprint {
  int level = 0;
  Triple<double> first;
  Triple<ProbeRow> row{{{1, 0, 1, 1, 1}, {1, 0, 1, 1, 1}, {1, 0, 1, 1, 1}}};
  Triple<Triple<double>> step{};

  /// Starts as a single probe at `position`, which means no filtering.
  TEXWARP_INLINE explicit Footprint(const Triple<double>& position) : first(position) {}

  /// Chooses the level and the grid of probes for this Jacobian. Axes whose kernel is `nearest` are
  /// not filtered.
  template <class T>
  TEXWARP_INLINE void widen(Jacobian jacobian, const SplineTask<T>& task, const Pyramid& pyramid) {
    const int rank = task.domain.rank;
    // A volume's footprint can be wide in two directions and thin in the third, as when thick
    // slices shrink only within their plane.
    const double most_probes = rank == 3 ? 16384 : 1024;
    TEXWARP_UNROLL
    for (int ab = 0; ab < max_rank * max_rank; ++ab) {
      double& entry = jacobian[ab / max_rank][ab % max_rank];
      entry = task.kernel[ab % max_rank].is_nearest() ? 0 : entry;
    }
    const Ellipsoid shape(jacobian, rank);
    Triple<double> variance{};
    TEXWARP_UNROLL
    for (int a = 0; a < max_rank; ++a) {
      variance[a] = variance_for(shape.squared[a], pyramid.least_shrink);
    }
    if (variance[0] + variance[1] + variance[2] == 0) {
      return;
    }
    const double least = min_of(min_of(variance[0], variance[rank > 1 ? 1 : 0]),
                                rank > 2 ? variance[2] : variance[0]);
    Triple<double> count{};
    double blur = 0;
    for (;; ++level) {
      const bool is_last = level + 1 == pyramid.count;
      if (!is_last && pyramid.levels[level + 1].variance <= least) {
        continue;
      }
      blur = pyramid.levels[level].variance;
      TEXWARP_UNROLL
      for (int a = 0; a < max_rank; ++a) {
        // The last level is constant, so one probe is enough.
        count[a] = is_last ? 1 : ProbeRow::count_for(variance[a] - blur, blur, task.width == 2);
      }
      // If that takes too many probes, try a coarser level. This bounds the cost, but widens a very
      // long footprint.
      if (count[0] * count[1] * count[2] <= most_probes) {
        break;
      }
    }
    const Level& own = pyramid.levels[level];
    TEXWARP_UNROLL
    for (int c = 0; c < max_rank; ++c) {
      first[c] = first[c] * own.scale[c] + own.offset[c];
    }
    TEXWARP_UNROLL
    for (int a = 0; a < max_rank; ++a) {
      row[a] = ProbeRow::of(static_cast<int>(count[a]));
      const double length =
          count[a] > 1 ? row[a].spacing * TEXWARP_LIBM(sqrt)(variance[a] - blur) : 0;
      TEXWARP_UNROLL
      for (int c = 0; c < max_rank; ++c) {
        step[a][c] = length * shape.axis[a][c] * own.scale[c];
        first[c] -= step[a][c] * (count[a] - 1) / 2;
      }
    }
  }

  [[nodiscard]] TEXWARP_INLINE bool is_a_point() const {
    return level == 0 && row[0].count * row[1].count * row[2].count == 1;
  }

  /// Calls `visit(position, weight)`.
  template <class Visit>
  TEXWARP_INLINE void for_each_probe(const Visit& visit) const {
    for (Walk z(row[2]); z.i < row[2].count; z.advance()) {
      for (Walk y(row[1]); y.i < row[1].count; y.advance()) {
        Triple<double> p{};
        TEXWARP_UNROLL
        for (int c = 0; c < max_rank; ++c) {
          p[c] = first[c] + y.i * step[1][c] + z.i * step[2][c];
        }
        TEXWARP_NO_UNROLL
        for (Walk x(row[0]); x.i < row[0].count; x.advance()) {
          visit(p, x.weight * (y.weight * z.weight));
          p = {{p[0] + step[0][0], p[1] + step[0][1], p[2] + step[0][2]}};
        }
      }
    }
  }

 private:
  struct Walk {
    int i = 0;
    double weight;
    double ratio;
    double decay;

    TEXWARP_INLINE explicit Walk(const ProbeRow& row)
        : weight(row.first_weight), ratio(row.first_ratio), decay(row.decay) {}
    TEXWARP_INLINE void advance() {
      ++i;
      weight *= ratio;
      ratio *= decay;
    }
  };
};

}  // namespace texwarp::detail
