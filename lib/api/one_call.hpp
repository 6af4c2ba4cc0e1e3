// `resample` and `sample` with the extra conventions of other libraries, for the adapters in
// compat/.
#pragma once

#include <memory>
#include <span>

#include "plan/arguments.hpp"

namespace texwarp::detail {

struct Frame {
  ImageView image;
  Transform transform;
  ImageView output;
};

/// As `resample`, for each frame in turn. All are checked before any is written. Frames of one type
/// that follow each other are a batch, whatever their sizes and addresses.
void resample_frames(std::span<const Frame> frames, const Options& options,
                     const Conventions& conventions = {});

/// As `sample`.
void sample_points(const ImageView& image, const Points& points, const ImageView& values,
                   const Options& options, const Conventions& conventions = {});

/// A copy of an array that later jobs on `device` read without a transfer. It is complete when the
/// constructor returns; the destructor waits for the device.
class ResidentCopy {
 public:
  ResidentCopy(const ImageView& view, const Device& device);

  [[nodiscard]] const ImageView& view() const { return view_; }

 private:
  std::shared_ptr<void> memory_;
  ImageView view_;
};

/// The best device for many jobs like `frame`, ignoring the time to start CUDA. It is never `auto`.
Device device_for_many(const Frame& frame, const Options& options);

/// `cudaStreamPerThread`: a stream of its own for each host thread that uses it.
Stream per_thread_stream();

}  // namespace texwarp::detail
