// The functions of `cv::`, with their signatures, defaults and flags.
//
// Each image or map may be a `cv::Mat` or a `cv::cuda::GpuMat`. The added last argument is an
// `Extras`, a `cudaStream_t` or a `cv::cuda::Stream`. Errors are `cv::Exception`s.
#pragma once

#include <opencv2/imgproc.hpp>
#include <texwarp/opencv/call.hpp>

namespace texwarp::opencv {

template <class Last = Extras>
void remap(cv::InputArray src, cv::OutputArray dst, cv::InputArray map1, cv::InputArray map2,
           int interpolation, int borderMode = cv::BORDER_CONSTANT,
           const cv::Scalar& borderValue = cv::Scalar(), const Last& extras = {}) {
  using namespace detail::cv_bridge;
  std::optional<Pixels> first;
  std::optional<Pixels> second;
  warp_one("remap", src, dst, [&](const ImageView& image) {
    first.emplace(map1, "map1").part_from(dst, "map1");
    second.emplace(map2, "map2").part_from(dst, "map2");
    return detail::compat::describe_remap(
        image, {first->view(), second->view()},
        settings_of(interpolation, borderMode, borderValue, extras));
  });
}

template <class Last = Extras>
void warpAffine(cv::InputArray src, cv::OutputArray dst, cv::InputArray M, cv::Size dsize,
                int flags = cv::INTER_LINEAR, int borderMode = cv::BORDER_CONSTANT,
                const cv::Scalar& borderValue = cv::Scalar(), const Last& extras = {}) {
  using namespace detail::cv_bridge;
  warp_one("warpAffine", src, dst, [&](const ImageView& image) {
    return describe_warp(image, numbers_of(M, "M"), detail::compat::MatrixShape::affine,
                         extent_of(dsize), settings_of(flags, borderMode, borderValue, extras));
  });
}

template <class Last = Extras>
void warpPerspective(cv::InputArray src, cv::OutputArray dst, cv::InputArray M, cv::Size dsize,
                     int flags = cv::INTER_LINEAR, int borderMode = cv::BORDER_CONSTANT,
                     const cv::Scalar& borderValue = cv::Scalar(), const Last& extras = {}) {
  using namespace detail::cv_bridge;
  warp_one("warpPerspective", src, dst, [&](const ImageView& image) {
    return describe_warp(image, numbers_of(M, "M"), detail::compat::MatrixShape::perspective,
                         extent_of(dsize), settings_of(flags, borderMode, borderValue, extras));
  });
}

template <class Last = Extras>
void resize(cv::InputArray src, cv::OutputArray dst, cv::Size dsize, double fx = 0, double fy = 0,
            int interpolation = cv::INTER_LINEAR, const Last& extras = {}) {
  using namespace detail::cv_bridge;
  warp_one("resize", src, dst, [&](const ImageView& image) {
    return describe_resize(image, extent_of(dsize), {fx, fy},
                           settings_of(interpolation, cv::BORDER_REPLICATE, {}, extras));
  });
}

template <class Last = Extras>
void warpPolar(cv::InputArray src, cv::OutputArray dst, cv::Size dsize, cv::Point2f center,
               double maxRadius, int flags, const Last& extras = {}) {
  using namespace detail::cv_bridge;
  warp_one("warpPolar", src, dst, [&](const ImageView& image) {
    return describe_polar(image, extent_of(dsize), {center.x, center.y}, maxRadius,
                          settings_of(flags, cv::BORDER_CONSTANT, {}, extras));
  });
}

template <class Last = Extras>
void undistort(cv::InputArray src, cv::OutputArray dst, cv::InputArray cameraMatrix,
               cv::InputArray distCoeffs, cv::InputArray newCameraMatrix = cv::noArray(),
               const Last& extras = {}) {
  using namespace detail::cv_bridge;
  warp_one("undistort", src, dst, [&](const ImageView& image) {
    detail::compat::Camera camera;
    camera.matrix = numbers_of(cameraMatrix, "cameraMatrix");
    camera.distortion = numbers_of(distCoeffs, "distCoeffs");
    camera.new_matrix = numbers_of(newCameraMatrix, "newCameraMatrix");
    return describe_undistort(image, camera,
                              settings_of(cv::INTER_LINEAR, cv::BORDER_CONSTANT, {}, extras));
  });
}

/// Warps each frame by its own 2 x 3 or 3 x 3 matrix, or a single frame by each of the matrices. On
/// a GPU, frames of the same type are processed in one launch.
template <class Source, class Result, class AnyMatrix, class Last = Extras>
void warpBatch(const std::vector<Source>& src, std::vector<Result>& dst,
               const std::vector<AnyMatrix>& matrices, cv::Size dsize, int flags = cv::INTER_LINEAR,
               int borderMode = cv::BORDER_CONSTANT, const cv::Scalar& borderValue = cv::Scalar(),
               const Last& extras = {}) {
  using namespace detail::cv_bridge;
  if (matrices.empty() && src.size() == 1) {
    dst.clear();  // No matrices, as when a detector finds nothing to crop.
    return;
  }
  const auto settings = settings_of(flags, borderMode, borderValue, extras);
  warp_many("warpBatch", src, dst, matrices,
            [&](const ImageView& image, const detail::compat::Numbers& matrix) {
              return describe_warp(image, matrix, detail::compat::MatrixShape::either,
                                   extent_of(dsize), settings);
            });
}

}  // namespace texwarp::opencv
