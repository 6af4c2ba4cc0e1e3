// Scales resampled densities by the change of volume, so that their total is kept.
#pragma once

#include <vector>

#include "io/image/image_header.hpp"
#include "io/transforms/transform_chain.hpp"

namespace texwarp::io {

class Modulation {
 public:
  /// Throws a `UsageError` unless the image holds quantities. `steps` are those of all frames.
  Modulation(const ImageHeader& image, const TransformSteps& steps, const Geometry& grid,
             const Options& options);

  /// `frame` is dense and real, and went through `own` after the steps. `inside` has a byte
  /// for each of its samples, which is 0 where that holds the fill value.
  void apply(const ImageView& frame, const Affine& own, const Buffer& inside) const;

 private:
  std::vector<float> determinants_;
};

}  // namespace texwarp::io
