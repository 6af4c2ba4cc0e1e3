// OpenCV's conventions on plain 2-D views, shared by the C++ adapter and Python. A `describe_`
// function builds a `Call`, which tells the caller what output to allocate, and `run` executes it.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <texwarp/opencv/extras.hpp>
#include <texwarp/transform.hpp>
#include <vector>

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
struct Settings {
  int flags = inter_linear;
  int border = border_constant;
  /// Channel c takes entry c % 4.
  std::array<double, 4> border_value{};
  opencv::Extras extras{};
  /// The OpenCV release to match where releases differ, as 100 * major + minor.
  int release = 500;
  /// The positions come from `CV_16SC2` maps.
  bool fixed_point = false;
};

/// A small matrix of any shape, row by row.
struct Numbers {
  int rows = 0;
  int columns = 0;
  std::vector<double> values{};
};

/// Like `cv::Size`, but with 64-bit lengths.
struct Extent {
  Index width = 0;
  Index height = 0;

  [[nodiscard]] bool empty() const { return width <= 0 || height <= 0; }
};

/// The two maps of `cv::remap`. A view without data means that the map is absent.
struct Maps {
  ImageView first{};
  ImageView second{};
};

/// As `opencv::Camera`.
struct Camera {
  Numbers matrix{};
  Numbers distortion{};
  opencv::LensModel model = opencv::LensModel::pinhole;
  Numbers rotation{};
  Numbers new_matrix{};
};

/// Everything about one call except its output array. It borrows the image and the maps.
struct Call {
  ImageView image;
  /// The size of the output, which has the type and the channels of the image.
  Size size;
  Transform transform;
  Options options;
  /// If set, the box of positions that count as inside the image: {x low, x high, y low, y high}.
  std::optional<std::array<double, 4>> inside;
  /// Each output is the mean of the pixels that it covers, as under `INTER_AREA`.
  bool area = false;
  /// Outputs on the rim, whose taps straddle the image's edge, are blended with their old values.
  /// `inside` is then the box where all taps are in the image.
  bool blends_rim = false;
  /// Owns the tables or maps that were made for this call and that `transform` refers to.
  std::shared_ptr<const void> storage;

  /// Whether some pixels of the output may be left as they were.
  [[nodiscard]] bool transparent() const { return options.outside == Outside::keep; }
};

enum class MatrixShape { affine, perspective, either };

TEXWARP_API Call describe_remap(const ImageView& image, const Maps& maps, const Settings& settings);
/// `warpAffine` for a 2 x 3 matrix and `warpPerspective` for a 3 x 3 one.
TEXWARP_API Call describe_warp(const ImageView& image, const Numbers& matrix, MatrixShape shape,
                               Extent size, const Settings& settings);
/// The border of `settings` is ignored here and in `describe_polar`.
TEXWARP_API Call describe_resize(const ImageView& image, Extent size, std::array<double, 2> factors,
                                 const Settings& settings);
TEXWARP_API Call describe_polar(const ImageView& image, Extent size, std::array<double, 2> centre,
                                double max_radius, const Settings& settings);
TEXWARP_API Call describe_undistort(const ImageView& image, const Camera& camera,
                                    const Settings& settings);

/// Throws if a new output would not fit in the host's memory. The message gives its size.
TEXWARP_API void check_room_for(const Call& call);

/// The output may overlap the image.
TEXWARP_API void run(const Call& call, const ImageView& output);
/// Runs a batch of calls that were described with the same `Settings`, with one output each.
/// Similar frames share a launch on a GPU. In host memory, an output may overlap any of the images.
TEXWARP_API void run(const std::vector<Call>& calls, const std::vector<ImageView>& outputs);

}  // namespace texwarp::detail::compat
