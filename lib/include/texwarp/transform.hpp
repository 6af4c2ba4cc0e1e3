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

/// p -> linear * p + offset. The default is the identity, which suits any rank.
class TEXWARP_API Affine {
 public:
  Affine() = default;
  /// R x (R + 1), or homogeneous (R + 1) x (R + 1), for rank R. The last column is the offset.
  explicit Affine(const Matrix& matrix);
  /// `Affine{{a, b, x}, {c, d, y}}`
  Affine(std::initializer_list<std::initializer_list<double>> rows) : Affine(Matrix(rows)) {}

  /// `linear` is R x R, and acts about `centre`: p -> linear * (p - centre) + centre + offset.
  static Affine from_linear(const Matrix& linear, const Vector& offset = {},
                            const Vector& centre = {});
  /// These suit any rank.
  static Affine translation(const Vector& offset);
  static Affine scaling(const Vector& factors, const Vector& offset = {});
  /// The factors that are left out are 1.
  static Affine scaling(std::initializer_list<double> factors, const Vector& offset = {});
  /// In 2-D, from x toward y.
  static Affine rotation(double radians, const Vector& centre = {});
  /// In 3-D, right-handed about `axis`.
  static Affine rotation(const Vector& axis, double radians, const Vector& centre);

  /// 0 if it suits any rank.
  [[nodiscard]] int rank() const { return rank_; }
  /// Always 3 x 4, with the identity on the axes past the rank.
  [[nodiscard]] const std::array<std::array<double, 4>, max_rank>& matrix() const { return rows_; }

  Vector operator()(const Vector& point) const;
  /// This transform, and then `next`.
  [[nodiscard]] Affine then(const Affine& next) const;
  /// Throws if the matrix is singular.
  [[nodiscard]] Affine inverse() const;

 private:
  int rank_ = 0;
  std::array<std::array<double, 4>, max_rank> rows_{{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};
};

/// A homography: an (R + 1) x (R + 1) matrix acts on (p, 1), and the last entry divides the rest.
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

// The next three borrow a float or double image that has a geometry of its own and a channel for
// each axis. It must outlive the calls that use it. A batch of them gives each item its own.

/// p -> p + field(p). Linear between samples, with the edge repeated up to the outer voxel faces;
/// past them it is the identity, as in ITK.
struct DisplacementField {
  ImageView field;
};

/// p -> p + the cubic B-spline with these control points, wherever the grid index is within
/// [1, n - 2] on each axis; elsewhere it is the identity, as in ITK.
struct BSplineDeformation {
  ImageView control_points;
};

/// p -> map(p), interpolated like a `DisplacementField`. Past its faces, and where it is not
/// finite, the output gets the fill value.
struct CoordinateMap {
  ImageView map;
};

/// For slices that are unevenly spaced: z -> the slice number at z, linear between `positions` and
/// past their ends. There are at least two, and they increase. x and y stay as they are.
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

/// A chain of the steps above, applied in the order listed. The image is interpolated once, at its
/// end.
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
