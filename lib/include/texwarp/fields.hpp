// A transform on its own, with no image: as one field, inverted, and by its change of volume.
#pragma once

#include <texwarp/options.hpp>
#include <texwarp/points.hpp>
#include <texwarp/transform.hpp>

namespace texwarp {

// Each call works in double, and writes float32 or float64. Of the options, the device, threads and
// stream apply. The result may not share memory with a field of the transform.

/// Sets `field`, which has a channel for each axis, to transform(p) - p at the points of its grid.
TEXWARP_API void displacement_field(const Transform& transform, const ImageView& field,
                                    const Options& options = {});

/// The same for the inverse of the transform, as `inverse_points` finds it.
TEXWARP_API void inverse_field(const Transform& transform, const ImageView& field,
                               const Options& options = {});

/// Finds the points that the transform takes to `points`, to 1e-6 of a field's spacing. `found` has
/// the size `{points.rank, points.count}`.
///
/// Where a warp folds there are several answers, and it gives one. Where it finds none, as past the
/// values of a `CoordinateMap`, it gives NaN. A displacement jumps to zero at the edge of its
/// field; in the gap that this leaves, the displacement at the edge is taken to continue.
TEXWARP_API void inverse_points(const Transform& transform, const Points& points,
                                const ImageView& found, const Options& options = {});

/// Sets `determinant` to that of the transform's Jacobian at the points of its grid: the volume in
/// the input that a unit of volume there stands for. It is negative where the transform mirrors or
/// folds. On the samples of a field, its slope is the central difference; at its ends and beside a
/// NaN, one-sided.
TEXWARP_API void jacobian_determinant(const Transform& transform, const ImageView& determinant,
                                      const Options& options = {});

/// The same at a list of points. `determinant` has the size `{points.count}`.
TEXWARP_API void jacobian_determinant(const Transform& transform, const Points& points,
                                      const ImageView& determinant, const Options& options = {});

}  // namespace texwarp
