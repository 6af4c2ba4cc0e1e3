// Functions that do a whole job in one call. They keep no reference to the image, and the output
// may overlap it.
#pragma once

#include <string>
#include <texwarp/options.hpp>
#include <texwarp/points.hpp>
#include <texwarp/transform.hpp>

namespace texwarp {

/// Sets the element of `output` at each point p to the image's value at `transform(p)`, as
/// `Interpolant::resample` does. If `output` is a batch, the image and each step of the transform
/// must have either the same number of items, or one that all share.
TEXWARP_API void resample(const ImageView& image, const Transform& transform,
                          const ImageView& output, const Options& options = {});

/// Writes the image's value at each point, as `Interpolant::sample` does. `values` has the size
/// `{points.count}` and the channels of the image.
TEXWARP_API void sample(const ImageView& image, const Points& points, const ImageView& values,
                        const Options& options = {});

/// The transpose of `resample`, which spreads `values` back onto the image's grid. It sets `image`
/// so that `dot(resample(x), values) = dot(x, image)` for any x, with a fill value of 0.
///
/// `image` is float32 or float64. Given a batch of values and one image, it sums over the batch.
/// The result is identical bit for bit on every run. Options that are not linear are an error:
/// `clip`, `argmax`, the label kernels and `Precision::hardware`.
TEXWARP_API void adjoint(const ImageView& values, const Transform& transform,
                         const ImageView& image, const Options& options = {});

/// The transpose of `sample`.
TEXWARP_API void adjoint(const ImageView& values, const Points& points, const ImageView& image,
                         const Options& options = {});

/// Applies a transform to points. `moved` is float32 or float64, and has the size
/// `{points.rank, points.count}`. Only the options `device`, `threads` and `stream` apply.
TEXWARP_API void transform_points(const Transform& transform, const Points& points,
                                  const ImageView& moved, const Options& options = {});

/// Names the device and the path (the implementation) that this thread's latest job used, as text
/// for display.
TEXWARP_API std::string path();

}  // namespace texwarp
