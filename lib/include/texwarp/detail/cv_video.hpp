// The parts of `Warper` that need no OpenCV types: a warp that is set up once, and a frame queue.
#pragma once

#include <future>
#include <string>
#include <texwarp/detail/cv_call.hpp>

namespace texwarp::detail::compat {

/// A warp that is set up once, and builds the `Call` for each frame. It picks the device that is
/// best for a long sequence of frames. It is thread-safe.
class TEXWARP_API StandingWarp {
 public:
  /// `matrix` is 2 x 3 or 3 x 3. An empty `size` means the size of each frame.
  StandingWarp(const Numbers& matrix, Extent size, const Settings& settings);
  /// Copies the maps, from host or device memory.
  StandingWarp(const Maps& maps, const Settings& settings);
  StandingWarp(const Camera& camera, Extent size, const Settings& settings);

  /// `matrix` (2 x 3, 3 x 3 or empty) is an extra warp of the result. The image is still
  /// interpolated only once.
  [[nodiscard]] Call describe(const ImageView& image, const Numbers& matrix = {}) const;

 private:
  class State;
  std::shared_ptr<State> state_;
};

/// Runs calls on a few threads with a stream each, so that the upload, the kernel and the download
/// of successive frames overlap. Only one thread may use it at a time. The destructor finishes the
/// queued calls.
class TEXWARP_API FrameQueue {
 public:
  /// The number of frames that run at once: one each for upload, kernel and download.
  static constexpr int depth = 3;

  /// The image and the output must be in host memory, and stay valid until the future is ready. The
  /// future gives the job's `path()`, or throws its error.
  std::future<std::string> submit(Call call, const ImageView& output);

 private:
  class Workers;
  std::unique_ptr<Workers, void (*)(Workers*)> workers_{nullptr, nullptr};
};

}  // namespace texwarp::detail::compat
