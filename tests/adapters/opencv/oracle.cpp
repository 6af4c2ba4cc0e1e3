#include "oracle.hpp"

#include <algorithm>
#include <cmath>

#include "reference/function.hpp"
#include "reference/kernels.hpp"
#include "stage.hpp"

namespace texwarp::test {
namespace {

Kernel kernel_of(int interpolation) {
  const Kernel kernels[] = {Kernel::nearest(), Kernel::linear(), Kernel::keys(-0.75),
                            Kernel::linear(), Kernel::lanczos(4)};
  return kernels[interpolation];
}

/// In pixels: how well the library places a position that is not on an affine grid.
double own_position_error(int type) { return CV_ELEM_SIZE1(type) == 1 ? 1e-3 : 1e-4; }

cv::Mat in_double(const cv::Mat& mat) {
  cv::Mat result;
  mat.convertTo(result, CV_64F);
  return result;
}

/// Clamped to the range of an integer depth, but not rounded.
double saturated(double value, int depth) {
  constexpr double limits[][2] = {{0, 255}, {-128, 127}, {0, 65535}, {-32768, 32767}};
  return depth <= CV_16S ? std::clamp(value, limits[depth][0], limits[depth][1]) : value;
}

reference::Function function_of(const cv::Mat& src, const Options& options,
                                const reference::Linear& matrix = reference::identity) {
  const cv::Mat values = in_double(src);
  return {ImageView(values.ptr<double>(), {src.cols, src.rows}, src.channels()), options, matrix};
}

bool blends_rim(const Warp& warp) {
  return warp.border == cv::BORDER_TRANSPARENT && warp.interpolation != cv::INTER_NEAREST &&
         has_new_kernel(warp.src.type(), warp.interpolation);
}

Options options_of(const Warp& warp) {
  const Boundary transparent =
      kernel_of(warp.interpolation).taps() > 2 ? Boundary::mirror : Boundary::clamp;
  const Boundary boundaries[] = {Boundary::constant, Boundary::clamp,  Boundary::reflect,
                                 Boundary::wrap,     Boundary::mirror, transparent};
  const Boundary boundary = blends_rim(warp) ? Boundary::constant : boundaries[warp.border];
  std::vector<double> fill(warp.src.channels());
  for (int c = 0; c < warp.src.channels(); ++c) {
    fill[c] = blends_rim(warp) ? 0 : saturated(warp.value[c % 4], warp.src.depth());
    fill[c] = level_of(warp.src.type()) > 0 ? std::nearbyint(fill[c]) : fill[c];
  }
  return {.kernel = kernel_of(warp.interpolation),
          .boundary = {boundary, warp.rows_wrap ? Boundary::wrap : boundary},
          .fill = fill};
}

/// How far within the part that a transparent border writes `p` lies; negative outside it.
double depth_inside(const Warp& warp, cv::Point2d p) {
  const int taps = kernel_of(warp.interpolation).taps();
  const double low = taps == 1 ? -0.5 : -1.0 / 64;
  const double lost = taps == 2 && 100 * CV_VERSION_MAJOR + CV_VERSION_MINOR < 408 ? 1 : 0;
  const auto along = [&](double x, int n) { return std::min(x - low, n - lost + low - x); };
  return std::min(along(p.x, warp.src.cols), warp.rows_wrap ? HUGE_VAL : along(p.y, warp.src.rows));
}

/// The distance from `p` to where the result jumps.
double clearance_of(const Warp& warp, cv::Point2d p) {
  const auto to_tie = [](double x) { return std::abs(x - std::floor(x) - 0.5); };
  if (warp.interpolation == cv::INTER_NEAREST) {
    return std::min(to_tie(p.x), to_tie(p.y));
  }
  const bool cuts = warp.border == cv::BORDER_TRANSPARENT && !blends_rim(warp);
  return cuts ? std::abs(depth_inside(warp, p)) : HUGE_VAL;
}

}  // namespace

bool has_new_kernel(int type, int interpolation) {
  const int depth = CV_MAT_DEPTH(type);
  const bool is_common = (depth == CV_8U || depth == CV_16U || depth == CV_32F) &&
                         CV_MAT_CN(type) != 2 && CV_MAT_CN(type) <= 4;
  return CV_VERSION_MAJOR >= 5 && interpolation != cv::INTER_LANCZOS4 &&
         (interpolation == cv::INTER_CUBIC || is_common);
}

Position through(const cv::Matx33d& matrix) {
  return [matrix](cv::Point2d p) {
    const cv::Vec3d q = matrix * cv::Vec3d(p.x, p.y, 1);
    return cv::Point2d(q[0] / q[2], q[1] / q[2]);
  };
}

double level_of(int type) { return CV_MAT_DEPTH(type) <= CV_32S ? 1 : 0; }

double steepness_of(int interpolation) {
  if (interpolation == cv::INTER_NEAREST) {
    return 0;
  }
  // Samples lie within half the range of its middle, so the slope along one axis is at most
  // sum |w'| * sum |w| / 2; and there are two axes.
  double slopes = 0;
  double weights = 0;
  for (int phase = 1; phase < 64; ++phase) {
    std::array<double, 2> sums{};
    for (int tap = -4; tap < 4; ++tap) {
      const auto weight = reference::weight_of(kernel_of(interpolation), tap + phase / 64.0);
      sums = {sums[0] + std::abs(weight.d[0]), sums[1] + std::abs(weight.d[1])};
    }
    weights = std::max(weights, sums[0]);
    slopes = std::max(slopes, sums[1]);
  }
  return slopes * weights;
}

double same_position_bound(int type) {
  return std::max(level_of(type), value_tolerance * range_of_noise(type));
}

ErrorSums judge(const Warp& warp, const cv::Mat& before, const cv::Mat& ours, const cv::Mat& peer) {
  const int type = warp.src.type();
  const int channels = warp.src.channels();
  const double range = range_of_noise(type);
  const double slope = steepness_of(warp.interpolation) * range;
  const double own_error = own_position_error(type);
  // Half floats have 11 bits.
  const double rounding = warp.src.depth() == CV_16F ? range * 0x1p-11 : level_of(type) / 2;
  const double own_bound = rounding + value_tolerance * range + slope * own_error;
  const double peer_bound =
      same_position_bound(type) + slope * (warp.peer_position_error + own_error);
  const reference::Function function = function_of(warp.src, options_of(warp));
  const reference::Function coverage = function_of(cv::Mat::ones(warp.src.size(), CV_8UC1), [&] {
    Options options = options_of(warp);
    options.fill = 0;
    return options;
  }());
  const cv::Mat found[] = {in_double(before), in_double(ours), in_double(peer)};
  const int reach = kernel_of(warp.interpolation).taps() / 2;

  ErrorSums sums;
  std::size_t compared = 0;
  for (int y = 0; y < ours.rows; ++y) {
    for (int x = 0; x < ours.cols; ++x) {
      const cv::Point2d p = warp.position(cv::Point(x, y));
      if (std::isnan(p.x)) {
        continue;
      }
      const double clearance = clearance_of(warp, p);
      const bool kept =
          warp.border == cv::BORDER_TRANSPARENT && !blends_rim(warp) && depth_inside(warp, p) < 0;
      const double share_of_output =
          blends_rim(warp) ? 1 - static_cast<double>(coverage.at({p.x, p.y, 0}).values[0]) : 0;
      // OpenCV wraps one row at each end, and fills those beyond.
      const double slack = warp.peer_position_error;
      const bool at_seam = warp.rows_wrap && reach > 1 &&
                           (p.y - slack < reach - 2 || p.y + slack >= warp.src.rows + 1 - reach);
      const bool peer_counts = !peer.empty() && clearance > warp.peer_position_error && !at_seam;
      const auto values = function.at({p.x, p.y, 0}).values;
      compared += static_cast<std::size_t>(peer.empty() ? clearance > own_error : peer_counts);
      for (int c = 0; c < channels && clearance > own_error; ++c) {
        const auto at = [&](int which) { return found[which].ptr<double>(y)[x * channels + c]; };
        const double blended =
            static_cast<double>(values[c]) + (share_of_output != 0 ? share_of_output * at(0) : 0);
        const double wanted = kept ? at(0) : saturated(blended, warp.src.depth());
        if (!(std::abs(at(1) - wanted) <= (kept ? 0 : own_bound)) ||
            (peer_counts && !(std::abs(at(1) - at(2)) <= peer_bound))) {
          ADD_FAILURE() << "channel " << c << " of " << cv::Point(x, y) << ", from " << p << ", is "
                        << at(1) << "; the reference has " << wanted << " and OpenCV "
                        << (peer.empty() ? NAN : at(2)) << "; " << path();
          return sums;
        }
        sums.ours += peer_counts ? std::abs(at(1) - wanted) : 0;
        sums.peer += peer_counts ? std::abs(at(2) - wanted) : 0;
      }
    }
  }
  EXPECT_GE(compared, warp.least_compared * ours.total());
  return sums;
}

cv::Mat reference_of(const cv::Mat& src, cv::Size size, const cv::Matx23d& backward,
                     const Options& options) {
  reference::Linear matrix = reference::identity;
  for (int i = 0; i < 4; ++i) {
    matrix[i / 2][i % 2] = backward(i / 2, i % 2);
  }
  const reference::Function function = function_of(src, options, matrix);
  cv::Mat result(size, CV_64FC(src.channels()));
  auto* out = result.ptr<double>();
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) {
      const cv::Vec2d p = backward * cv::Vec3d(x, y, 1);
      out = std::ranges::copy(function.at({p[0], p[1], 0}).values, out).out;
    }
  }
  return result;
}

}  // namespace texwarp::test
