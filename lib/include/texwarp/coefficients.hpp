// Computes the B-spline coefficients of an image, without sampling it.
#pragma once

#include <array>
#include <texwarp/image_view.hpp>
#include <texwarp/options.hpp>

namespace texwarp {

/// A view of B-spline coefficients, with the settings that they were computed for. `prefilter`
/// returns one, and an `Interpolant` can be made from it. It does not own the array.
struct Coefficients {
  /// The coefficients of the image, with `halo` extra entries at both ends of each axis.
  ImageView values;
  std::array<Index, max_rank> halo{};
  /// The geometry of the image, without the halo.
  Geometry geometry;
  PerAxis<Kernel> kernel = Kernel{};
  PerAxis<Boundary> boundary = Boundary::automatic;
  PerChannel fill{};
};

/// Returns the size of the coefficients, halo included, for an image of `size`. `type` is that of
/// the coefficients, float32 or float64. The result is larger than `size` on axes with the boundary
/// `clamp` or `constant`, where the coefficients outside the image are not copies of any inside.
TEXWARP_API Size coefficient_size(const Size& size, ElementType type, const Options& options = {});

/// Writes the coefficients of `image` to `storage`, which is float32 or float64 and may be `image`
/// itself. Its size is either `coefficient_size` or, to leave the halo out, that of the image.
TEXWARP_API Coefficients prefilter(const ImageView& image, const ImageView& storage,
                                   const Options& options = {});

}  // namespace texwarp
