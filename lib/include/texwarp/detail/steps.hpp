// Steps of a chain that the adapters use. Most are 2-D, and none is part of the public interface.
#pragma once

#include <array>
#include <texwarp/image_view.hpp>

namespace texwarp::detail {

/// Gives each output pixel its point, so it must come first, and have the output's size. `x` and
/// `y` have one channel of float32, float64 or int16.
struct PixelMap {
  ImageView x;
  ImageView y;
  /// Optional, 16-bit. Bits 0 to 4 add 32nds of a pixel to x, and bits 5 to 9 to y.
  ImageView fractions{};
  /// The pixel's own index is added.
  bool relative = false;
};

/// From ideal to distorted coordinates, both in units of the focal length, by OpenCV's models.
struct Lens {
  enum class Model { pinhole, fisheye };
  Model model = Model::pinhole;
  /// k1 k2 p1 p2 k3 k4 k5 k6 s1 s2 s3 s4 for `pinhole`, and k1 k2 k3 k4 a b c for `fisheye`, in
  /// which a ray with a x + b y + c < 0 comes from behind the camera and goes nowhere.
  std::array<double, 12> coefficients{};
};

/// Between (x, y) and (radius, angle in [0, 2 pi)).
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

/// p -> p + the deformation + the displacement, both read at p. It must come first, on an output
/// with no geometry, and `field` has the output's size.
struct DeformationAndField {
  ImageView control_points;
  ImageView field;
};

/// An affine that is read where it lies, so that nobody waits for a GPU. For rank R it has R rows
/// of R + 1 numbers, with the axes in NumPy's order.
struct HeldAffine {
  ImageView matrix;
};

}  // namespace texwarp::detail
