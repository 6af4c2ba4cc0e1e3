#pragma once

#include <future>
#include <list>
#include <opencv2/imgproc.hpp>
#include <string>
#include <texwarp/detail/cv_video.hpp>
#include <texwarp/opencv/call.hpp>
#include <texwarp/resample.hpp>

namespace texwarp::opencv {

/// A calibrated camera, as the arguments of `cv::initUndistortRectifyMap` describe it.
struct Camera {
  /// The 3 x 3 camera matrix.
  cv::Mat matrix{};
  /// The distortion coefficients: none, 4, 5, 8, 12 or 14; for `fisheye`, none or 4.
  cv::Mat distortion{};
  LensModel model = LensModel::pinhole;
  /// The 3 x 3 rectifying rotation, or empty for the identity.
  cv::Mat rotation{};
  /// The camera matrix of the corrected picture, 3 x 3 or 3 x 4. If it is empty, `matrix` is used,
  /// as in `cv::undistort`.
  cv::Mat new_matrix{};
};

/// A warp that is set up once and applied to many frames. Each frame may add its own 2 x 3 or 3 x 3
/// matrix `M`. That moves the result as `warpPerspective` would with the Warper's flags, but the
/// image is still interpolated only once.
///
/// The const members are thread-safe. An empty `dsize` means the size of each frame.
class Warper {
 public:
  /// As `warpAffine` for a 2 x 3 matrix, and as `warpPerspective` for a 3 x 3 one.
  template <class Last = Extras>
  static Warper fromMatrix(cv::InputArray M, cv::Size dsize, int flags = cv::INTER_LINEAR,
                           int borderMode = cv::BORDER_CONSTANT,
                           const cv::Scalar& borderValue = cv::Scalar(), const Last& extras = {}) {
    using namespace detail::cv_bridge;
    return with_cv_errors("Warper::fromMatrix", [&] {
      return Warper({numbers_of(M, "M"), extent_of(dsize),
                     settings_of(flags, borderMode, borderValue, extras)});
    });
  }

  /// As `remap`. The maps are copied, and stay on the GPU between frames.
  template <class Last = Extras>
  static Warper fromMaps(cv::InputArray map1, cv::InputArray map2, int flags = cv::INTER_LINEAR,
                         int borderMode = cv::BORDER_CONSTANT,
                         const cv::Scalar& borderValue = cv::Scalar(), const Last& extras = {}) {
    using namespace detail::cv_bridge;
    return with_cv_errors("Warper::fromMaps", [&] {
      const Pixels first(map1, "map1");
      const Pixels second(map2, "map2");
      return Warper({detail::compat::Maps{first.view(), second.view()},
                     settings_of(flags, borderMode, borderValue, extras)});
    });
  }

  /// As `initUndistortRectifyMap` followed by `remap`, but without maps: the lens model is
  /// evaluated during sampling.
  template <class Last = Extras>
  static Warper fromCamera(const Camera& camera, cv::Size dsize = {}, int flags = cv::INTER_LINEAR,
                           int borderMode = cv::BORDER_CONSTANT,
                           const cv::Scalar& borderValue = cv::Scalar(), const Last& extras = {}) {
    using namespace detail::cv_bridge;
    return with_cv_errors("Warper::fromCamera", [&] {
      const detail::compat::Camera plain{numbers_of(camera.matrix, "cameraMatrix"),
                                         numbers_of(camera.distortion, "distCoeffs"), camera.model,
                                         numbers_of(camera.rotation, "R"),
                                         numbers_of(camera.new_matrix, "newCameraMatrix")};
      return Warper({plain, extent_of(dsize), settings_of(flags, borderMode, borderValue, extras)});
    });
  }

  /// Warps one frame.
  void apply(cv::InputArray src, cv::OutputArray dst, cv::InputArray M = cv::noArray()) const {
    using namespace detail::cv_bridge;
    warp_one("Warper::apply", src, dst,
             [&](const ImageView& image) { return warp_.describe(image, numbers_of(M, "M")); });
  }

  /// Warps several frames. `matrices` is empty or has one matrix per frame; a single frame may also
  /// have many, and gives one result for each. On a GPU, the frames are processed in one launch.
  template <class Source, class Result, class AnyMatrix = cv::Mat>
  void applyBatch(const std::vector<Source>& src, std::vector<Result>& dst,
                  const std::vector<AnyMatrix>& matrices = {}) const {
    detail::cv_bridge::warp_many(
        "Warper::applyBatch", src, dst, matrices,
        [&](const ImageView& image, const detail::compat::Numbers& matrix) {
          return warp_.describe(image, matrix);
        });
  }

  /// With this many frames pending, uploads, kernels and downloads all overlap.
  static constexpr std::size_t depth = detail::compat::FrameQueue::depth;

  /// Starts warping a frame in the background, and returns once `dst` has been allocated. Do not
  /// touch the pixels of `src` or `dst` until `wait` has returned for this frame. If either is a
  /// `GpuMat`, the frame runs as in `apply`, but still counts as pending.
  void submit(cv::InputArray src, cv::OutputArray dst, cv::InputArray M = cv::noArray()) {
    using namespace detail::cv_bridge;
    with_cv_errors("Warper::submit", [&] {
      const Pixels source = source_for(src, dst);
      detail::compat::Call call = warp_.describe(source.view(), numbers_of(M, "M"));
      Destination destination(dst, call, source.type());
      const Pixels& result = destination.pixels();
      // The list node is allocated first: once the frame is running, an exception would free the
      // pixels that it uses.
      std::list<Pending> frame;
      frame.push_back({source, result, {}});
      if (source.on_host() && result.on_host()) {
        frame.front().path = queue_.submit(std::move(call), result.view());
      } else {
        run(call, result.view());
        frame.front().path = std::async(std::launch::deferred, [ran = path()] { return ran; });
      }
      pending_.splice(pending_.end(), frame);
      destination.commit();
    });
  }

  /// Waits for the oldest pending frame, and throws its error if it had one. Returns its `path()`.
  std::string wait() {
    return detail::cv_bridge::with_cv_errors("Warper::wait", [&] {
      if (pending_.empty()) {
        detail::cv_bridge::reject("no frame", "is pending");
      }
      Pending frame = std::move(pending_.front());
      pending_.pop_front();
      return frame.path.get();
    });
  }

  /// The number of frames that have been submitted and not yet waited for.
  [[nodiscard]] std::size_t pending() const { return pending_.size(); }

  Warper(Warper&&) noexcept = default;
  Warper& operator=(Warper&& other) noexcept {
    // The queue goes first, so that its frames finish while `pending_` still holds their pixels.
    queue_ = std::move(other.queue_);
    pending_ = std::move(other.pending_);
    warp_ = std::move(other.warp_);
    return *this;
  }
  ~Warper() = default;

 private:
  struct Pending {
    detail::cv_bridge::Pixels source;
    detail::cv_bridge::Pixels result;
    std::future<std::string> path;
  };

  explicit Warper(detail::compat::StandingWarp warp) : warp_(std::move(warp)) {}

  detail::compat::StandingWarp warp_;
  std::list<Pending> pending_;
  /// Declared after `pending_`, so that it finishes its frames before their pixels are released.
  detail::compat::FrameQueue queue_;
};

}  // namespace texwarp::opencv
