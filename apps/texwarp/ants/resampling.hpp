#pragma once

#include <string>
#include <texwarp/transform.hpp>

#include "ants/arguments.hpp"
#include "ants/outputs.hpp"

namespace texwarp::cli::ants {

/// Takes stored frames of the input to frames of the output.
class Resampling {
 public:
  /// `arguments` and `file` must outlive this.
  Resampling(const Arguments& arguments, const ImageHeader& file, const Space& space,
             Transform transform);

  /// The space and the channels of one output frame.
  [[nodiscard]] const ImageHeader& frame() const { return result_; }
  [[nodiscard]] Index frames_per_batch() const;

  /// `report` gets what the library ran, and the time of its prefilter.
  Buffer run(Buffer frames, Report& report) const;

 private:
  /// The options for this output, which may be filled beforehand.
  [[nodiscard]] Options prepare(const Buffer& result) const;
  [[nodiscard]] Buffer reoriented(const Buffer& vectors) const;

  const Arguments& arguments_;
  const ImageHeader& file_;
  Transform transform_;
  Options options_;
  /// One frame each, as the library gets them.
  ImageHeader source_;
  ImageHeader result_;
};

}  // namespace texwarp::cli::ants
