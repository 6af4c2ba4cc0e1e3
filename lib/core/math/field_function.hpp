// The inverse and the Jacobian determinant of one field, found numerically.
#pragma once

#include "core/math/affine_inverse.hpp"

namespace texwarp::detail {

/// A displacement field, a deformation or a coordinate map, as a function of its own indices. Past
/// its edges the field keeps its edge values, so that the function is continuous.
class FieldFunction {
 public:
  TEXWARP_INLINE explicit FieldFunction(const MapStep& step)
      : step_(step),
        rank_(static_cast<int>(step.arrays[0].channels)),
        taps_(step.kind == MapStep::Kind::bspline ? 4 : 2),
        displaces_(step.kind != MapStep::Kind::coordinates),
        to_point_(inverse_of(step.before)) {}

  [[nodiscard]] TEXWARP_INLINE double determinant(const Triple<double>& point) const {
    const Triple<double> x = step_.before(point);
    if (!reaches(x)) {
      return displaces_ ? 1 : not_a_number<double>();
    }
    // The step of the finite differences. For a linear field, it far exceeds the rounding error
    // between two grids that are meant to coincide.
    const double reach = taps_ == 2 ? 0.02 : 1e-5;
    return determinant_of(slopes(clamped(x), reach)) * determinant_of(step_.before);
  }

  /// Finds a point that maps to `target`. One within the field is preferred.
  [[nodiscard]] TEXWARP_INLINE Triple<double> inverse(const Triple<double>& target) const {
    const Triple<double> own = step_.before(target);
    const Triple<double> near = displaces_ ? solve(own, 0.5, target, Walk::free).at : nowhere();
    if (reaches(near)) {
      return to_point_(near);
    }
    // Outside a displacement field, the target maps to itself.
    const bool stays = displaces_ && !reaches(own);
    const Triple<double> far = search(target, near, !stays);
    if (reaches(far)) {
      return to_point_(far);
    }
    return stays ? target : to_point_(near);
  }

 private:
  /// A free walk may leave the field, and crosses folds by fixed-point steps.
  enum class Walk { free, confined };

  struct Root {
    /// NaN if the walk did not end.
    Triple<double> at;
    /// How far `at` lies past the place on the field's edge where a confined walk stopped.
    double overshoot;
  };

  /// A damped Newton's method from `x`, where the first Jacobian is taken over `reach` samples. A
  /// step is halved until the step after it is shorter. The Jacobian is reused for as long as the
  /// steps shrink quickly.
  [[nodiscard]] TEXWARP_OUTLINE Root solve(Triple<double> x, double reach,
                                           const Triple<double>& target, Walk walk) const {
    constexpr int most_trials = 200;
    constexpr int trials_a_start = 40;
    constexpr double near_enough = 1e-7;
    AffineMap back = inverse_slopes(x, reach, walk);
    Triple<double> whole = correction(x, target, back);
    double share = 1;
    for (int trial = 0; trial < most_trials; ++trial) {
      if (walk == Walk::free && trial % trials_a_start == trials_a_start - 1) {
        x = drifted(x, target);
        back = inverse_slopes(x, 1e-3, walk);
        whole = correction(x, target, back);
        share = 1;
      }
      const Triple<double> step = allowed(x, whole, walk);
      const double length = largest(step);
      if (!(length >= near_enough)) {
        return {sum(x, 1, whole), largest(whole)};
      }
      const Triple<double> next = sum(x, share, step);
      const Triple<double> further = correction(next, target, back);
      const double rest = largest(allowed(next, further, walk));
      // A step that has been halved enough is accepted anyway, to get past a kink in the field.
      if (rest < length * (1 - share / 4) || (share < 0.1 && is_finite(rest))) {
        x = next;
        whole = further;
        if (rest > length / 6) {
          back = inverse_slopes(x, clamp_to(min_of(rest, length) / 4, 1e-5, 2.0), walk);
          whole = correction(x, target, back);
        }
        share = 1;
      } else if (share < 1e-4) {
        // The walk has met the edge of a mask of NaN.
        break;
      } else {
        share /= 2;
      }
    }
    return {nowhere(), 0};
  }

  /// Looks for a root within the field, which may mirror, turn far or have gaps. It starts from the
  /// middle and then, if `is_thorough`, from the places of a coarse lattice that map nearest.
  /// `near` is the root that a free walk found outside.
  [[nodiscard]] TEXWARP_INLINE Triple<double> search(const Triple<double>& target,
                                                     const Triple<double>& near,
                                                     bool is_thorough) const {
    // If a map curls up, as a polar one does, the nearest places may all lie across the gap from
    // the target, and so may half of its parts. So the later starts are each from a new part.
    constexpr int nearest_starts = 3;
    const int most_starts = is_thorough ? 1 + nearest_starts + (1 << rank_) / 2 : 1;
    const double half = largest(middle()) / 2 + 0.5;
    Tried tried;
    Triple<double> in_rim = nowhere();
    TEXWARP_NO_UNROLL
    for (int n = 0; n < most_starts; ++n) {
      const Triple<double> start =
          n == 0 ? middle() : next_nearest(target, n > nearest_starts, tried);
      const Root root = solve(start, n == 0 ? half : 0.5, target, Walk::confined);
      if (reaches(root.at) && root.overshoot < 1e-3) {
        return root.at;
      }
      // A coordinate map is extrapolated over the outer half of its edge samples.
      in_rim = !displaces_ && reaches(root.at) ? root.at : in_rim;
      // If the root lies outside, where it was expected, the map is simple and there is no other.
      if (n == 0 && (displaces_ ? largest(sum(root.at, -1, near)) < 0.1 + root.overshoot / 2
                                : is_nearly_affine(root.at, target, half))) {
        break;
      }
    }
    return in_rim;
  }

  /// Whether the slopes over `reach` samples from the middle roughly predict both that `root` maps
  /// to `target`, and each corner of the field that is not masked.
  [[nodiscard]] TEXWARP_INLINE bool is_nearly_affine(const Triple<double>& root,
                                                     const Triple<double>& target,
                                                     double reach) const {
    const AffineMap back = inverse_slopes(middle(), reach, Walk::confined);
    const Triple<double> centre = field_at(middle());
    const auto miss = [&](const Triple<double>& x, const Triple<double>& value) {
      return sum(sum(middle(), 1, back(sum(value, -1, centre))), -1, x);
    };
    bool is_near = largest(miss(root, target)) < reach / 4;
    TEXWARP_NO_UNROLL
    for (int n = 0; is_near && n < 1 << rank_; ++n) {
      Triple<double> corner{};
      for (int a = 0; a < rank_; ++a) {
        corner[a] = static_cast<double>((n >> a) % 2 * (size(a) - 1));
      }
      const Triple<double> error = miss(corner, field_at(corner));
      for (int a = 0; a < rank_; ++a) {
        is_near = is_near && !(abs_of(error[a]) > 2 + static_cast<double>(size(a)) / 8);
      }
    }
    return is_near;
  }

  /// What a search has started from. The field is halved along each axis into parts.
  struct Tried {
    /// A bit for each part.
    unsigned parts = 0;
    /// The squared distance from the target at which the latest start maps.
    double miss = -1;
  };

  /// Of 64 places in the field, the one that maps next nearest to `target`. Adds it to `tried`.
  [[nodiscard]] TEXWARP_INLINE Triple<double> next_nearest(const Triple<double>& target,
                                                           bool in_a_new_part, Tried& tried) const {
    constexpr int places = 64;
    const int side = rank_ == 1 ? places : (rank_ == 2 ? 8 : 4);
    const Tried before = tried;
    Triple<double> best = nowhere();
    tried.miss = not_a_number<double>();
    TEXWARP_NO_UNROLL
    for (int n = 0; n < places; ++n) {
      Triple<double> x{};
      unsigned part = 1;
      for (int a = 0, rest = n; a < rank_; ++a, rest /= side) {
        x[a] = static_cast<double>(size(a) - 1) * (rest % side + 0.5) / side;
        part <<= rest % side < side / 2 ? 0 : 1 << a;
      }
      if (in_a_new_part && (before.parts & part) != 0) {
        continue;
      }
      x = clamped(x);
      const Triple<double> gap = residual(x, target);
      if (const double own = gap[0] * gap[0] + gap[1] * gap[1] + gap[2] * gap[2];
          own > (in_a_new_part ? -1 : before.miss) && !(own >= tried.miss)) {
        tried = {before.parts | part, own};
        best = x;
      }
    }
    return best;
  }

  static TEXWARP_INLINE Triple<double> nowhere() {
    return {{not_a_number<double>(), not_a_number<double>(), not_a_number<double>()}};
  }
  static TEXWARP_INLINE Triple<double> sum(const Triple<double>& a, double factor,
                                           const Triple<double>& b) {
    return {{a[0] + factor * b[0], a[1] + factor * b[1], a[2] + factor * b[2]}};
  }
  /// The largest magnitude of a component, or NaN if any component is not finite.
  static TEXWARP_INLINE double largest(const Triple<double>& v) {
    return max_of(max_of(abs_of(v[0]), abs_of(v[1])), abs_of(v[2])) + 0 * (v[0] + v[1] + v[2]);
  }

  [[nodiscard]] TEXWARP_INLINE Triple<double> middle() const {
    return sum({}, 0.5, to_double({{size(0) - 1, size(1) - 1, size(2) - 1}}));
  }
  [[nodiscard]] TEXWARP_INLINE Index size(int a) const { return step_.arrays[0].size[a]; }

  [[nodiscard]] TEXWARP_INLINE bool reaches(const Triple<double>& x) const {
    bool inside = true;
    for (int a = 0; a < rank_; ++a) {
      inside = inside && FieldTaps{}.place(x[a], size(a), 0, taps_);
    }
    return inside;
  }

  [[nodiscard]] TEXWARP_INLINE Triple<double> clamped(Triple<double> x) const {
    const double rim = taps_ == 2 ? 0 : 1;
    for (int a = 0; a < rank_; ++a) {
      x[a] = clamp_to(x[a], rim, static_cast<double>(size(a) - 1) - rim);
    }
    return x;
  }

  /// Limits the `step` of a confined walk so that it stays within the field.
  [[nodiscard]] TEXWARP_INLINE Triple<double> allowed(const Triple<double>& x,
                                                      const Triple<double>& step, Walk walk) const {
    return walk == Walk::free || !is_finite(largest(step)) ? step
                                                           : sum(clamped(sum(x, 1, step)), -1, x);
  }

  /// Not inlined: it is long, and has several callers.
  [[nodiscard]] TEXWARP_OUTLINE Triple<double> field_at(const Triple<double>& x) const {
    Triple<double> value{};
    look_up(step_.arrays[0], clamped(x), taps_, value);
    return value;
  }

  struct Probe {
    double coordinate;
    Triple<double> value;
  };

  /// The field's value at `distance` from `x` along `axis`, or at `x` if that value is not finite.
  [[nodiscard]] TEXWARP_INLINE Probe probe(const Triple<double>& x, int axis,
                                           double distance) const {
    Triple<double> there = x;
    there[axis] += distance;
    const Triple<double> value = field_at(there);
    return is_finite(largest(value)) ? Probe{clamped(there)[axis], value}
                                     : Probe{clamped(x)[axis], field_at(x)};
  }

  /// The Jacobian at `x`, by central differences over `reach` samples on each side.
  [[nodiscard]] TEXWARP_INLINE AffineMap slopes(const Triple<double>& x, double reach) const {
    AffineMap map{};
    TEXWARP_NO_UNROLL
    for (int a = 0; a < max_rank; ++a) {
      const Probe low = a < rank_ ? probe(x, a, -reach) : Probe{};
      const Probe high = a < rank_ ? probe(x, a, reach) : Probe{};
      const double run = high.coordinate - low.coordinate;
      for (int r = 0; r < max_rank; ++r) {
        // A map of one slice has no slope across the slice, so the identity is assumed there.
        const bool keeps = displaces_ || !(run > 0);
        map.m[r][a] =
            (high.value[r] - low.value[r]) / (run > 0 ? run : 1) + (keeps ? to_point_.m[r][a] : 0);
      }
    }
    return map;
  }

  /// The inverse Jacobian. Where a free walk meets a fold or a singular place, it returns the
  /// matrix that turns Newton's method into plain fixed-point iteration.
  [[nodiscard]] TEXWARP_INLINE AffineMap inverse_slopes(const Triple<double>& x, double reach,
                                                        Walk walk) const {
    const AffineMap map = slopes(x, reach);
    const bool is_usable = determinant_of(map) * determinant_of(step_.before) > 1e-9;
    return linear_part(is_usable || walk == Walk::confined ? inverse_of(map) : step_.before);
  }

  /// Newton's method can get stuck beside a fold. This takes short fixed-point steps to cross it.
  [[nodiscard]] TEXWARP_INLINE Triple<double> drifted(Triple<double> x,
                                                      const Triple<double>& target) const {
    constexpr int steps = 48;
    TEXWARP_NO_UNROLL
    for (int n = 0; n < steps; ++n) {
      x = sum(x, 0.4, correction(x, target, linear_part(step_.before)));
    }
    return x;
  }

  [[nodiscard]] TEXWARP_INLINE Triple<double> correction(const Triple<double>& x,
                                                         const Triple<double>& target,
                                                         const AffineMap& back) const {
    return back(residual(x, target));
  }

  [[nodiscard]] TEXWARP_INLINE Triple<double> residual(const Triple<double>& x,
                                                       const Triple<double>& target) const {
    return sum(sum(target, -1, field_at(x)), displaces_ ? -1 : 0, to_point_(x));
  }

  const MapStep& step_;
  int rank_;
  int taps_;
  bool displaces_;
  AffineMap to_point_;
};

}  // namespace texwarp::detail
