// Scales resampled densities by the change of volume, so that their total is kept.
#pragma once

#include <vector>

#include "io/image/image_header.hpp"
#include "io/transforms/transform_chain.hpp"

namespace texwarp::io {

class Modulation {
 public:
  /// Throws a `UsageError` for labels or colours. `steps` are the transform that all frames share.
  Modulation(const ImageHeader& image, const TransformSteps& steps, const Geometry& grid,
             const Options& options);

  /// Scales a dense float32 or float64 `frame` in place. `own` is the frame's own transform, which
  /// acts after the steps. Samples whose byte in `inside` is 0 hold the fill, and are not scaled.
  void apply(const ImageView& frame, const Affine& own, const Buffer& inside) const;

 private:
  std::vector<float> determinants_;
};

}  // namespace texwarp::io
