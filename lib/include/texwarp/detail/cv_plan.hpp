// OpenCV's conventions on plain 2-D views, for the C++ adapter and for Python. A call is planned
// first, which gives the size of its output, and then run.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <texwarp/options.hpp>
#include <texwarp/transform.hpp>
#include <vector>

namespace texwarp::opencv {

/// What OpenCV's signatures cannot say.
struct Extras {
  /// Replaces the kernel that the flags name, e.g. by `Kernel::bspline(3)`.
  std::optional<Kernel> kernel{};
  /// Low-pass the axes that shrink. For `resize` and affine warps; the others refuse it.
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

/// A calibrated camera, as the arguments of `cv::initUndistortRectifyMap` describe it.
template <class M>
struct BasicCamera {
  /// 3 x 3.
  M matrix{};
  /// None, or 4, 5, 8, 12 or 14 coefficients; for `fisheye`, none or 4.
  M distortion{};
  LensModel model = LensModel::pinhole;
  /// 3 x 3, or empty for the identity.
  M rotation{};
  /// Of the corrected picture: 3 x 3 or 3 x 4, or empty for `matrix`.
  M new_matrix{};
};

}  // namespace texwarp::opencv

namespace texwarp::detail::compat {

// The values of OpenCV's constants.
enum Flag {
  inter_nearest = 0,
  inter_linear = 1,
  inter_cubic = 2,
  inter_area = 3,
  inter_lanczos4 = 4,
  inter_linear_exact = 5,
  inter_nearest_exact = 6,
  inter_mask = 7,
  warp_fill_outliers = 8,
  warp_inverse_map = 16,
  warp_relative_map = 32,
  warp_polar_log = 256,
};

enum Border {
  border_constant = 0,
  border_replicate = 1,
  border_reflect = 2,
  border_wrap = 3,
  border_reflect_101 = 4,
  border_transparent = 5,
};

/// The arguments that all functions share.
struct Sampling {
  int flags = inter_linear;
  int border = border_constant;
  /// Channel c takes entry c % 4.
  std::array<double, 4> border_value{};
  opencv::Extras extras{};
  /// The release to follow where releases differ, as 100 * major + minor.
  int release = 500;
};

/// A small matrix of any shape, row by row.
struct Numbers {
  int rows = 0;
  int columns = 0;
  std::vector<double> values{};
};

/// As `cv::Size`, with room for more than an int.
struct Extent {
  Index width = 0;
  Index height = 0;

  [[nodiscard]] bool empty() const { return width <= 0 || height <= 0; }
};

/// As `cv::remap` takes them. A view without data is an absent map.
struct Maps {
  ImageView first{};
  ImageView second{};
};

using Camera = opencv::BasicCamera<Numbers>;

/// One call, all but its output. It borrows the image and the maps.
struct Plan {
  ImageView image;
  /// Of the output, which has the type and the channels of the image.
  Size size;
  Transform transform;
  Options options;
  /// x from, x to, y from, y to: what the outside rule takes as inside, if not the usual.
  std::optional<std::array<double, 4>> inside;
  bool area = false;
  /// What `transform` borrows from the plan itself.
  std::shared_ptr<const void> storage;

  /// Whether some pixels of the output may be left as they were.
  [[nodiscard]] bool transparent() const { return options.outside == Outside::keep; }
};

enum class MatrixShape { affine, perspective, either };

TEXWARP_API Plan plan_remap(const ImageView& image, const Maps& maps, const Sampling& sampling);
/// `warpAffine` for a 2 x 3 matrix and `warpPerspective` for a 3 x 3 one.
TEXWARP_API Plan plan_warp(const ImageView& image, const Numbers& matrix, MatrixShape shape,
                           Extent size, const Sampling& sampling);
/// The border of `sampling` is ignored here and in `plan_polar`.
TEXWARP_API Plan plan_resize(const ImageView& image, Extent size, std::array<double, 2> factors,
                             const Sampling& sampling);
TEXWARP_API Plan plan_polar(const ImageView& image, Extent size, std::array<double, 2> centre,
                            double max_radius, const Sampling& sampling);
TEXWARP_API Plan plan_undistort(const ImageView& image, const Camera& camera, Extent size,
                                const Sampling& sampling);

/// The output may overlap the image.
TEXWARP_API void run(const Plan& plan, const ImageView& output);
/// For plans made with one `Sampling`, and an output each. Like frames share a launch on a GPU.
TEXWARP_API void run(const std::vector<Plan>& plans, const std::vector<ImageView>& outputs);

}  // namespace texwarp::detail::compat
