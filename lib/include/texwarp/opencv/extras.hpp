// The adapter's options. They hold no type of OpenCV's, so the compiled library shares them.
#pragma once

#include <optional>
#include <texwarp/options.hpp>

namespace texwarp::opencv {

/// What OpenCV's signatures cannot say.
struct Extras {
  /// Replaces the kernel that the flags name, e.g. by `Kernel::bspline(3)`.
  std::optional<Kernel> kernel{};
  /// Low-pass wherever the image shrinks.
  bool antialias = false;
  Precision precision = Precision::exact;
  Device device{};
  /// The most CPU threads to use; 0 is `cv::getNumThreads()`.
  int threads = 0;
  /// GPU work is ordered on this stream. A call with only device memory does not wait for it.
  Stream stream = nullptr;
};

/// `fisheye` is the model of `cv::fisheye`.
enum class LensModel { pinhole, fisheye };

}  // namespace texwarp::opencv
