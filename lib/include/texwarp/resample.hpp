// One job a call. These borrow the image and keep nothing; the output may overlap the image.
#pragma once

#include <string>
#include <texwarp/options.hpp>
#include <texwarp/points.hpp>
#include <texwarp/transform.hpp>

namespace texwarp {

/// As `Interpolant::resample`. If `output` is a batch, then the image and each step of the
/// transform have either as many items or one for all.
TEXWARP_API void resample(const ImageView& image, const Transform& transform,
                          const ImageView& output, const Options& options = {});

/// As `Interpolant::sample`.
TEXWARP_API void sample(const ImageView& image, const Points& points, const ImageView& values,
                        const Options& options = {});

/// The transpose of `resample`: sets `image` so that <resample(x), values> = <x, image> for any x,
/// with a fill value of 0. `image` is float32 or float64; one image for a batch of values gets
/// their sum. The bits are the same on every run. It refuses what is not linear: `clip`, `argmax`,
/// the label kernels and `Precision::hardware`.
TEXWARP_API void adjoint(const ImageView& values, const Transform& transform,
                         const ImageView& image, const Options& options = {});

/// The transpose of `sample`.
TEXWARP_API void adjoint(const ImageView& values, const Points& points, const ImageView& image,
                         const Options& options = {});

/// Pushes points through a transform. `moved` is float32 or float64, of size
/// `{points.rank, points.count}`. Of the options, the device, threads and stream apply.
TEXWARP_API void transform_points(const Transform& transform, const Points& points,
                                  const ImageView& moved, const Options& options = {});

/// What this thread's latest job ran, as text for people. It starts with the device's name.
TEXWARP_API std::string path();

}  // namespace texwarp
