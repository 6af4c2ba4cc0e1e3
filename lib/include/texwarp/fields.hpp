// Operations on a transform alone: as one displacement field, its inverse, and its Jacobian.
#pragma once

#include <texwarp/options.hpp>
#include <texwarp/points.hpp>
#include <texwarp/transform.hpp>

namespace texwarp {

// Each call computes in double, and writes float32 or float64. Only the options `device`, `threads`
// and `stream` apply. The result must not overlap a field of the transform.

/// Writes the whole transform as one displacement field: `transform(p) - p` at each point p of the
/// grid of `field`. `field` has one channel for each axis.
TEXWARP_API void displacement_field(const Transform& transform, const ImageView& field,
                                    const Options& options = {});

/// Like `displacement_field`, for the inverse of the transform as `inverse_points` finds it.
TEXWARP_API void inverse_field(const Transform& transform, const ImageView& field,
                               const Options& options = {});

/// Finds the points that the transform maps to `points`, to within 1e-6 of a field's spacing.
/// `found` has the size `{points.rank, points.count}`.
///
/// Where a warp folds over itself, a point has several inverses, and you get one of them. Where no
/// inverse is found, as beyond the values of a `CoordinateMap`, the result is NaN. A displacement
/// drops to zero outside its field, which can leave a gap that no point maps to. There the inverse
/// assumes that the displacement at the edge continues.
TEXWARP_API void inverse_points(const Transform& transform, const Points& points,
                                const ImageView& found, const Options& options = {});

/// Writes the determinant of the transform's Jacobian at each point of the grid of `determinant`.
/// This is the local ratio of input volume to output volume, and is negative where the transform
/// mirrors or folds. At a field's samples the derivatives are central differences, or one-sided
/// differences at the field's ends and next to a NaN.
TEXWARP_API void jacobian_determinant(const Transform& transform, const ImageView& determinant,
                                      const Options& options = {});

/// Writes the Jacobian determinant at a list of points. `determinant` has the size
/// `{points.count}`.
TEXWARP_API void jacobian_determinant(const Transform& transform, const Points& points,
                                      const ImageView& determinant, const Options& options = {});

}  // namespace texwarp
