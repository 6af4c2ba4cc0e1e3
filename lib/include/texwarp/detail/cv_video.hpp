// The two halves of a Warper, on plain views: a warp that is set up once, and a queue of frames.
#pragma once

#include <future>
#include <string>
#include <texwarp/detail/cv_call.hpp>

namespace texwarp::detail::compat {

/// Describes one frame after another, on the device that suits a long run of them. Thread-safe.
class TEXWARP_API StandingWarp {
 public:
  /// 2 x 3 or 3 x 3. An empty `size` is that of each frame.
  StandingWarp(const Numbers& matrix, Extent size, const Settings& settings);
  /// Copies the maps, from host or device memory.
  StandingWarp(const Maps& maps, const Settings& settings);
  StandingWarp(const Camera& camera, Extent size, const Settings& settings);

  /// `matrix` (2 x 3, 3 x 3 or empty) warps the result further, in the same interpolation.
  [[nodiscard]] Call describe(const ImageView& image, const Numbers& matrix = {}) const;

 private:
  class State;
  std::shared_ptr<State> state_;
};

/// Runs calls on a few threads with a stream each, so that the upload, the kernel and the download
/// of successive frames overlap. For one caller at a time. The destructor finishes what is queued.
class TEXWARP_API FrameQueue {
 public:
  /// The frames that run at once: one for each of the three stages.
  static constexpr int depth = 3;

  /// Image and output are in host memory, and are borrowed until the future is ready. It holds the
  /// job's `path()` or its error.
  std::future<std::string> submit(Call call, const ImageView& output);

 private:
  class Workers;
  std::unique_ptr<Workers, void (*)(Workers*)> workers_{nullptr, nullptr};
};

}  // namespace texwarp::detail::compat
