// What PyTorch's operators need besides `resample`. Every array is on the device of the options.
#pragma once

#include <array>
#include <texwarp/resample.hpp>

namespace texwarp::detail {

/// Changes to the kernel that the operators need, and that `Options` cannot express.
struct KernelVariant {
  /// The order of the kernel's derivative along each axis of the image.
  std::array<int, max_rank> orders{};
  /// As in `Conventions`.
  bool cuts = false;
};

TEXWARP_API void resample_variant(const ImageView& image, const Transform& transform,
                                  const ImageView& output, const Options& options,
                                  const KernelVariant& variant);
TEXWARP_API void adjoint_of_variant(const ImageView& values, const Transform& transform,
                                    const ImageView& image, const Options& options,
                                    const KernelVariant& variant);

struct GradientOutput {
  /// Has the size and items of the values, and one channel for each axis of the image.
  ImageView view;
  /// As in `PositionGradients`.
  Vector scale;
  bool flat_ends;
};

/// The gradient of <values, resample_variant(image)> with respect to each output's position in the
/// image.
TEXWARP_API void position_gradients(const ImageView& image, const Transform& transform,
                                    const ImageView& values, const GradientOutput& gradients,
                                    const Options& options, const KernelVariant& variant);

}  // namespace texwarp::detail
