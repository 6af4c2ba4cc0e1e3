// One frame of an image as a continuous function, for planes and points.
#pragma once

#include <texwarp/interpolant.hpp>

#include "io/job/prepared.hpp"

namespace texwarp::io {

/// Like an `Interpolant` of the frame's real values, but missing values do not spread, and colours
/// are weighted by their alpha.
class FrameFunction {
 public:
  explicit FrameFunction(PreparedFrames frame);

  /// The views are dense.
  void resample(const Transform& transform, const ImageView& output) const;
  void sample(const Points& points, const ImageView& values) const;
  /// Where a value is missing, its slopes are NaN.
  void gradient(const Points& points, const ImageView& values, const ImageView& slopes) const;
  [[nodiscard]] std::string path() const { return function_.path(); }

 private:
  void restored(const ImageView& output, const std::function<void(const ImageView&)>& evaluate,
                const PreparedFrames::Sampler& sampler) const;

  PreparedFrames frame_;
  Interpolant function_;
};

}  // namespace texwarp::io
