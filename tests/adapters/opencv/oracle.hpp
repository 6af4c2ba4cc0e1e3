// Judges a warp's result by the double reference and by OpenCV's, within derived bounds.
#pragma once

#include <functional>
#include <opencv2/imgproc.hpp>
#include <texwarp/options.hpp>

namespace texwarp::test {

/// What `Precision::exact` promises, as a share of the range. It also covers OpenCV's float
/// weights.
constexpr double value_tolerance = 1e-5;

/// In pixels. OpenCV rounds a coordinate to 1/32, after it has rounded two terms to 1/1024.
constexpr double opencv_position_error = 1.0 / 64 + 1.0 / 1024;

/// Not zero and not a whole number, and past the range of 8 bits at both ends.
inline const cv::Scalar border_value{10.4, 300, -20, 77};

using Position = std::function<cv::Point2d(cv::Point2d)>;

struct Warp {
  cv::Mat src;
  /// From an output pixel to the source, in double.
  Position position;
  int interpolation = cv::INTER_LINEAR;
  int border = cv::BORDER_CONSTANT;
  cv::Scalar value = border_value;
  /// In pixels, on each axis.
  double peer_position_error = opencv_position_error;
  /// As in the inverse of `warpPolar`, where OpenCV wraps only one row.
  bool rows_wrap = false;
  /// The share of the pixels that must be clear of ties. A position that is NaN is not judged.
  double least_compared = 0.5;
};

/// Whether OpenCV has its kernels of release 5 for this. They do not round coordinates, and under a
/// transparent border they blend the image's rim with the output.
bool has_new_kernel(int type, int interpolation);

Position through(const cv::Matx33d& matrix);

/// 1 for an integer depth; otherwise 0.
double level_of(int type);

/// How much an interpolant can change, as a share of the range, when each coordinate moves by 1.
double steepness_of(int interpolation);

/// How far two results may differ if they sample the same positions: by one level, or by rounding.
double same_position_bound(int type);

struct ErrorSums {
  double ours = 0;
  double peer = 0;
};

/// Expects `ours` at the reference and `peer` within its bound of `ours`; both started as `before`.
/// `peer` may be empty. Returns the summed distances from the reference.
ErrorSums judge(const Warp& warp, const cv::Mat& before, const cv::Mat& ours, const cv::Mat& peer);

/// The reference's values for any options, as CV_64F.
cv::Mat reference_of(const cv::Mat& src, cv::Size size, const cv::Matx23d& backward,
                     const Options& options);

}  // namespace texwarp::test
