// A transform maps points of the output's space to points of the input's.
#pragma once

#include <array>
#include <initializer_list>
#include <texwarp/detail/steps.hpp>
#include <texwarp/image_view.hpp>
#include <texwarp/matrix.hpp>
#include <type_traits>
#include <variant>
#include <vector>

namespace texwarp {

/// An affine transform, `p -> linear * p + offset`. The default is the identity, which works at any
/// rank.
class TEXWARP_API Affine {
 public:
  Affine() = default;
  /// For rank R, `matrix` is R x (R + 1), or (R + 1) x (R + 1) in homogeneous form. Its last column
  /// is the offset.
  explicit Affine(const Matrix& matrix);
  /// Takes the matrix row by row, as in `Affine{{a, b, x}, {c, d, y}}`.
  Affine(std::initializer_list<std::initializer_list<double>> rows) : Affine(Matrix(rows)) {}

  /// Applies the R x R matrix `linear` about `centre`:
  /// `p -> linear * (p - centre) + centre + offset`.
  static Affine from_linear(const Matrix& linear, const Vector& offset = {},
                            const Vector& centre = {});
  /// Translations and scalings work at any rank.
  static Affine translation(const Vector& offset);
  static Affine scaling(const Vector& factors, const Vector& offset = {});
  /// The factors that are left out are 1.
  static Affine scaling(std::initializer_list<double> factors, const Vector& offset = {});
  /// A 2-D rotation. A positive angle turns the x axis toward the y axis.
  static Affine rotation(double radians, const Vector& centre = {});
  /// A 3-D rotation, right-handed about `axis`.
  static Affine rotation(const Vector& axis, double radians, const Vector& centre);

  /// The rank of the points that it applies to, or 0 if it works at any rank.
  [[nodiscard]] int rank() const { return rank_; }
  /// The matrix is always 3 x 4, with the identity on the axes past the rank.
  [[nodiscard]] const std::array<std::array<double, 4>, max_rank>& matrix() const { return rows_; }

  Vector operator()(const Vector& point) const;
  /// Returns the transform that applies this one first, and then `next`.
  [[nodiscard]] Affine then(const Affine& next) const;
  /// Throws if the matrix is singular.
  [[nodiscard]] Affine inverse() const;

 private:
  int rank_ = 0;
  std::array<std::array<double, 4>, max_rank> rows_{{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};
};

/// A homography. For rank R, an (R + 1) x (R + 1) matrix multiplies (p, 1), and the result is
/// divided by its last entry.
struct Projective {
  Matrix matrix;
};

/// An `Affine` or a `Projective` for each item of a batch.
template <class Matrices>
struct PerItem {
  std::vector<Matrices> each;
};
template <class Matrices>
PerItem(std::vector<Matrices>) -> PerItem<Matrices>;

// The next three steps refer to a float or double image that has its own geometry and one channel
// for each axis. The image must outlive the calls that use it. If it is a batch, each item of the
// job gets its own field.

/// Adds a displacement: `p -> p + field(p)`. The field is interpolated linearly, with its edge
/// repeated up to the outer voxel faces. Past those faces p is unchanged, as in ITK.
struct DisplacementField {
  ImageView field;
};

/// Adds the cubic B-spline with these control points to p, wherever p's index in their grid is
/// within [1, n - 2] on each axis. Elsewhere p is unchanged, as in ITK.
struct BSplineDeformation {
  ImageView control_points;
};

/// Looks up the position: `p -> map(p)`. The map is interpolated like a `DisplacementField`. Past
/// its outer voxel faces, and where it is not finite, the output gets the fill value.
struct CoordinateMap {
  ImageView map;
};

/// For unevenly spaced slices: replaces z by the fractional slice number at z, and leaves x and y
/// unchanged. The number is interpolated linearly between `positions`, and extrapolated linearly
/// past their ends. There must be at least two positions, in increasing order.
struct SlicePositions {
  std::vector<double> positions;
};

class Transform;

namespace detail {
using Step = std::variant<Affine, Projective, DisplacementField, BSplineDeformation, CoordinateMap,
                          SlicePositions, PixelMap, Lens, Polar, RoundToEven, PerItem<Affine>,
                          PerItem<Projective>, DeformationAndField, HeldAffine>;
inline const std::vector<Step>& steps_of(const Transform& transform);
}  // namespace detail

/// A chain of steps that maps points of the output to points of the input. The steps are applied in
/// the order listed, and the image is interpolated once, at the final position.
///
/// A step is an `Affine`, `Projective`, `PerItem`, `DisplacementField`, `BSplineDeformation`,
/// `CoordinateMap` or `SlicePositions`. The chain does not copy fields, control points or maps, so
/// those arrays must outlive the calls that use it.
class Transform {
 public:
  /// The identity.
  Transform() = default;
  template <class S, class = std::enable_if_t<std::is_convertible_v<const S&, detail::Step>>>
  Transform(const S& step) : steps_{detail::Step(step)} {}
  Transform(std::initializer_list<Transform> chain) {
    for (const Transform& member : chain) {
      append(member);
    }
  }

  Transform& append(Transform next) {
    steps_.insert(steps_.end(), next.steps_.begin(), next.steps_.end());
    return *this;
  }

 private:
  friend const std::vector<detail::Step>& detail::steps_of(const Transform& transform);

  std::vector<detail::Step> steps_;
};

inline const std::vector<detail::Step>& detail::steps_of(const Transform& transform) {
  return transform.steps_;
}

}  // namespace texwarp
