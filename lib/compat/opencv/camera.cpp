#include "compat/opencv/camera.hpp"

#include <algorithm>
#include <cmath>
#include <texwarp/detail/steps.hpp>

#include "core/affine_map.hpp"
#include "core/fail.hpp"

namespace texwarp::detail::compat {
namespace {

/// With this many coefficients, the last two are the angles of the sensor's tilt, which is applied
/// as a homography.
constexpr std::size_t tilted_count = 14;

Homography square(const Numbers& numbers, const char* what, int most_columns = 3) {
  if (numbers.rows != 3 || numbers.columns < 3 || numbers.columns > most_columns) {
    reject(what, " is ", numbers.rows, " x ", numbers.columns, "; it must be 3 x 3",
           most_columns > 3 ? " or 3 x 4" : "");
  }
  return Homography::from(numbers, what);
}

Lens lens_of(const Camera& camera) {
  const std::vector<double>& values = camera.distortion.values;
  const std::size_t n = values.size();
  const bool fisheye = camera.model == opencv::LensModel::fisheye;
  const bool known =
      n == 0 || n == 4 || (!fisheye && (n == 5 || n == 8 || n == 12 || n == tilted_count));
  if (!known || std::min(camera.distortion.rows, camera.distortion.columns) > 1) {
    reject("distCoeffs is ", camera.distortion.rows, " x ", camera.distortion.columns,
           "; it must be empty or a vector of ", fisheye ? "4" : "4, 5, 8, 12 or 14");
  }
  for (std::size_t i = 0; i < n; ++i) {
    if (!std::isfinite(values[i])) {
      reject("distCoeffs(", i, ") is ", values[i], "; it must be finite");
    }
  }
  Lens lens{fisheye ? Lens::Model::fisheye : Lens::Model::pinhole};
  std::copy_n(values.begin(), std::min(n, lens.coefficients.size()), lens.coefficients.begin());
  return lens;
}

/// The projection onto a sensor that is tilted about x and then about y. The optical axis stays at
/// (0, 0).
Homography tilt(double about_x, double about_y) {
  const double cx = std::cos(about_x);
  const double sx = std::sin(about_x);
  const double cy = std::cos(about_y);
  const double sy = std::sin(about_y);
  return {{{{cx, 0, 0}, {-sx * sy, cy, 0}, {sy, -cy * sx, cy * cx}}}};
}

}  // namespace

CameraChain chain_of(const Camera& camera) {
  Homography to_pixel = square(camera.matrix, "cameraMatrix");
  Homography projection =
      camera.new_matrix.values.empty() ? to_pixel : square(camera.new_matrix, "newCameraMatrix", 4);
  if (!camera.rotation.values.empty()) {
    projection = projection * square(camera.rotation, "R");
  }
  const std::optional<Homography> to_ray = projection.inverse();
  AffineMap linear{};
  for (int row = 0; row < max_rank; ++row) {
    std::ranges::copy(projection.m[row], linear.m[row]);
  }
  if (!to_ray || !invert(linear)) {
    reject("the camera matrix of the corrected picture is singular");
  }
  Lens lens = lens_of(camera);
  if (lens.model == Lens::Model::fisheye) {
    // Dividing a ray by its depth loses the depth's sign. The lens step recovers it from the
    // projection's last row, to reject rays from behind the camera.
    std::ranges::copy(projection.m[2], lens.coefficients.begin() + 4);
  }
  // OpenCV reads only the focal lengths and the principal point here.
  const auto& k = to_pixel.m;
  to_pixel = {{{{k[0][0], 0, k[0][2]}, {0, k[1][1], k[1][2]}, {0, 0, 1}}}};
  if (const auto& values = camera.distortion.values; values.size() == tilted_count) {
    to_pixel = to_pixel * tilt(values[tilted_count - 2], values[tilted_count - 1]);
  }
  return {*to_ray, {lens, to_pixel.step()}};
}

Call describe_undistort(const ImageView& image, const Camera& camera, const Settings& settings) {
  const CameraChain chain = chain_of(camera);
  return call_at_points(image, {chain.to_ray.step(), chain.to_sensor}, {}, settings, Ties::up);
}

}  // namespace texwarp::detail::compat
