// Steps of a chain that the adapters use. Most are 2-D, and none is part of the public interface.
#pragma once

#include <array>
#include <texwarp/image_view.hpp>

namespace texwarp::detail {

/// A map that holds the position of each output pixel. It must be the first step, and have the
/// output's size. `x` and `y` have one channel of float32, float64 or int16.
struct PixelMap {
  ImageView x;
  ImageView y;
  /// Optional 16-bit fractions. Bits 0 to 4 are added to x and bits 5 to 9 to y, in units of 1/32
  /// pixel.
  ImageView fractions{};
  /// The map holds offsets, to which the pixel's own index is added.
  bool relative = false;
};

/// Maps ideal to distorted coordinates by one of OpenCV's lens models. Both are in units of the
/// focal length.
struct Lens {
  enum class Model { pinhole, fisheye };
  Model model = Model::pinhole;
  /// For `pinhole`: k1 k2 p1 p2 k3 k4 k5 k6 s1 s2 s3 s4. For `fisheye`: k1 k2 k3 k4 a b c, where a
  /// ray with `a x + b y + c < 0` comes from behind the camera and maps to NaN.
  std::array<double, 12> coefficients{};
};

/// Converts between (x, y) and (radius, angle), with the angle in [0, 2 pi).
struct Polar {
  enum class To { cartesian, polar };
  /// `logarithmic` has log(1 + radius) in place of the radius, as `cv::warpPolar` does.
  enum class Radius { linear, logarithmic };
  To to = To::cartesian;
  Radius radius = Radius::linear;
};

/// Rounds each coordinate to a whole number, halves to even.
struct RoundToEven {};

// The next two are for PyTorch's operators. Their views may be batches.

/// Adds both a B-spline deformation and a displacement to p, each read at p. It must be the first
/// step, the output must have the default geometry, and `field` must have the output's size.
struct DeformationAndField {
  ImageView control_points;
  ImageView field;
};

/// An affine step whose matrix is read from its array during sampling, so that the host need not
/// wait for a matrix that is on a GPU. For rank R it has R rows of R + 1 numbers, with the axes in
/// NumPy's order.
struct HeldAffine {
  ImageView matrix;
};

}  // namespace texwarp::detail
