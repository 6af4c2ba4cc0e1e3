// The options of the OpenCV adapter. They use no OpenCV type, so the compiled library can use them
// too.
#pragma once

#include <optional>
#include <texwarp/options.hpp>

namespace texwarp::opencv {

/// Options that OpenCV's functions do not have. Pass them as an extra last argument.
struct Extras {
  /// Replaces the kernel that the flags name, e.g. by `Kernel::bspline(3)`.
  std::optional<Kernel> kernel{};
  /// Low-pass filters the image wherever the warp shrinks it.
  bool antialias = false;
  Precision precision = Precision::exact;
  Device device{};
  /// The maximum number of CPU threads; 0 means `cv::getNumThreads()`.
  int threads = 0;
  /// GPU work is queued on this stream. A call whose arrays are all in device memory returns
  /// without waiting for it.
  Stream stream = nullptr;
};

/// `fisheye` is the model of `cv::fisheye`.
enum class LensModel { pinhole, fisheye };

}  // namespace texwarp::opencv
