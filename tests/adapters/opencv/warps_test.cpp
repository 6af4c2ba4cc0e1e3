// Function x interpolation x border x type, against OpenCV and the double reference.
#include <numbers>
#include <opencv2/calib3d.hpp>

#include "oracle.hpp"
#include "stage.hpp"

namespace texwarp::test {
namespace {

TEXWARP_ON_EVERY_STAGE(Warps);

const cv::Size source_size{23, 17};
const cv::Size output_size{29, 21};
constexpr int interpolations[] = {cv::INTER_NEAREST, cv::INTER_LINEAR, cv::INTER_CUBIC,
                                  cv::INTER_AREA, cv::INTER_LANCZOS4};
constexpr int peer_types[] = {CV_8UC1,  CV_8UC2,  CV_8UC3,  CV_8UC4, CV_16UC1,
                              CV_16SC3, CV_32FC1, CV_32FC4, CV_64FC2};
const std::vector<int> all_borders{cv::BORDER_CONSTANT,    cv::BORDER_REPLICATE,
                                   cv::BORDER_REFLECT,     cv::BORDER_WRAP,
                                   cv::BORDER_REFLECT_101, cv::BORDER_TRANSPARENT};

/// Calls `check(warp, before, random)` for each combination, with new noise.
void sweep(const std::vector<int>& borders,
           const std::function<void(Warp, const cv::Mat&, cv::RNG&)>& check) {
  cv::RNG random(5);
  for (const int type : peer_types) {
    for (const int interpolation : interpolations) {
      for (const int border : borders) {
        SCOPED_TRACE(cv::format("%s, interpolation %d, border %d", cv::typeToString(type).c_str(),
                                interpolation, border));
        // OpenCV 5's cubic kernel smears the output's own pixels along their rows, and at the
        // border it cuts doubles to integers.
        const bool smears = CV_VERSION_MAJOR >= 5 && interpolation == cv::INTER_CUBIC;
        if (smears && CV_MAT_DEPTH(type) == CV_64F) {
          continue;
        }
        check({noise(source_size, type, random.uniform(1, 1000)), {}, interpolation, border},
              smears ? flat(output_size, type, 7) : noise(output_size, type, 2000), random);
        if (testing::Test::HasFailure()) {
          return;
        }
      }
    }
  }
}

void expect_nearer(const Warp& warp, const ErrorSums& sums) {
  if (warp.interpolation != cv::INTER_NEAREST &&
      !has_new_kernel(warp.src.type(), warp.interpolation)) {
    EXPECT_LT(sums.ours, sums.peer);
  }
}

/// From the output to the source, of which it covers the most and some of each border.
cv::Matx33d random_matrix(cv::RNG& random, double perspective) {
  const auto any = [&](double most) { return random.uniform(-most, most); };
  return {1 + any(0.2), any(0.3),         -3 + any(1),      any(0.3), 1 + any(0.2),
          -3 + any(1),  any(perspective), any(perspective), 1};
}

cv::Matx33d in_32nds(cv::Matx33d matrix) {
  for (double& entry : matrix.val) {
    entry = std::round(entry * 32) / 32;
  }
  return matrix;
}

/// CV_32FC2, scattered to well past the source.
cv::Mat random_points(cv::RNG& random, const Warp& warp) {
  cv::Mat points(output_size, CV_32FC2);
  random.fill(points, cv::RNG::UNIFORM, cv::Scalar(-6, -6), cv::Scalar(28, 22));
  // OpenCV 5's cubic kernel stops continuing an image about one length away from it.
  points.row(0) *= CV_VERSION_MAJOR >= 5 && warp.interpolation == cv::INTER_CUBIC ? 1 : 9;
  return points;
}

double exact_bound(const Warp& warp) {
  return warp.interpolation == cv::INTER_NEAREST ? 0 : same_position_bound(warp.src.type());
}

TEST_P(Warps, MatricesAgreeToOneLevelOnMultiplesOfOne32nd) {
  sweep(all_borders, [&](const Warp& warp, const cv::Mat& before, cv::RNG& random) {
    cv::Matx33d square = in_32nds(random_matrix(random, 0));
    // The new kernel takes a tie to the even pixel, which texwarp does not follow.
    if (warp.interpolation == cv::INTER_NEAREST && has_new_kernel(warp.src.type(), 0)) {
      square += cv::Matx33d(0, 0, 1, 0, 0, 1, 0, 0, 0) * (1.0 / 64);
    }
    const cv::Matx23d affine = square.get_minor<2, 3>(0, 0);
    const int flags = warp.interpolation | cv::WARP_INVERSE_MAP;
    cv::Mat peer = before.clone();
    cv::warpAffine(warp.src, peer, affine, output_size, flags, warp.border, warp.value);
    cv::Mat ours = result_of(warp.src, before, [&](auto src, auto dst) {
      opencv::warpAffine(src, dst, affine, output_size, flags, warp.border, warp.value, extras());
    });
    EXPECT_LE(largest_difference(ours, peer), exact_bound(warp));

    peer = before.clone();
    cv::warpPerspective(warp.src, peer, square * 2, output_size, flags, warp.border, warp.value);
    ours = result_of(warp.src, before, [&](auto src, auto dst) {
      opencv::warpPerspective(src, dst, square * 2, output_size, flags, warp.border, warp.value,
                              extras());
    });
    EXPECT_LE(largest_difference(ours, peer), exact_bound(warp));
  });
}

TEST_P(Warps, EveryMapFormatAgreesToOneLevelOnMultiplesOfOne32nd) {
  sweep(all_borders, [&](const Warp& warp, const cv::Mat& before, cv::RNG& random) {
    cv::Mat whole;
    cv::Mat fractions;
    cv::Mat points;
    cv::Mat planes[2];
    cv::convertMaps(random_points(random, warp), {}, whole, fractions, CV_16SC2);
    cv::convertMaps(whole, fractions, planes[0], planes[1], CV_32FC1);
    cv::merge(planes, 2, points);
    std::vector<std::array<cv::Mat, 2>> formats{{planes[0], planes[1]}, {points, {}}, {whole, {}}};
    if (warp.interpolation != cv::INTER_NEAREST) {
      formats.push_back({whole, fractions});
      formats.push_back({fractions, whole});
    }
    for (const auto& maps : formats) {
      cv::Mat peer = before.clone();
      // Except for nearest, OpenCV reads whole numbers without fractions as if they were floats.
      const bool misread =
          maps[0].type() == CV_16SC2 && maps[1].empty() && warp.interpolation != cv::INTER_NEAREST;
      // OpenCV 5 no longer takes the fractions first.
      const bool swapped = maps[1].type() == CV_16SC2;
      cv::remap(warp.src, peer, maps[swapped ? 1 : 0],
                misread ? flat(output_size, CV_16U, 0) : maps[swapped ? 0 : 1], warp.interpolation,
                warp.border, warp.value);
      const cv::Mat ours = result_of(warp.src, before, [&](auto src, auto dst) {
        opencv::remap(src, dst, put(maps[0]), put(maps[1]), warp.interpolation, warp.border,
                      warp.value, extras());
      });
      EXPECT_LE(largest_difference(ours, peer), exact_bound(warp))
          << cv::typeToString(maps[0].type()) << "; " << path();
    }
  });
}

TEST_P(Warps, AffineIsWithinTheBoundAndNearerToTheReference) {
  sweep(all_borders, [&](Warp warp, const cv::Mat& before, cv::RNG& random) {
    const cv::Matx33d backward = random_matrix(random, 0);
    const cv::Matx23d matrix = backward.inv().get_minor<2, 3>(0, 0);
    warp.position = through(backward);
    cv::Mat peer = before.clone();
    cv::warpAffine(warp.src, peer, matrix, output_size, warp.interpolation, warp.border,
                   warp.value);
    const cv::Mat ours = result_of(warp.src, before, [&](auto src, auto dst) {
      opencv::warpAffine(src, dst, matrix, output_size, warp.interpolation, warp.border, warp.value,
                         extras());
    });
    expect_nearer(warp, judge(warp, before, ours, peer));
  });
}

TEST_P(Warps, PerspectiveIsWithinTheBoundAndNearerToTheReference) {
  sweep(all_borders, [&](Warp warp, const cv::Mat& before, cv::RNG& random) {
    const cv::Matx33d backward = random_matrix(random, 0.006);
    warp.position = through(backward);
    cv::Mat peer = before.clone();
    cv::warpPerspective(warp.src, peer, backward.inv(), output_size, warp.interpolation,
                        warp.border, warp.value);
    const cv::Mat ours = result_of(warp.src, before, [&](auto src, auto dst) {
      opencv::warpPerspective(src, dst, backward.inv(), output_size, warp.interpolation,
                              warp.border, warp.value, extras());
    });
    expect_nearer(warp, judge(warp, before, ours, peer));
  });
}

TEST_P(Warps, RemapIsWithinTheBoundAndNearerToTheReference) {
  sweep(all_borders, [&](Warp warp, const cv::Mat& before, cv::RNG& random) {
    const cv::Mat points = random_points(random, warp);
    warp.position = [&](cv::Point p) { return points.at<cv::Point2f>(p); };
    cv::Mat peer = before.clone();
    cv::remap(warp.src, peer, points, {}, warp.interpolation, warp.border, warp.value);
    const cv::Mat ours = result_of(warp.src, before, [&](auto src, auto dst) {
      opencv::remap(src, dst, put(points), {}, warp.interpolation, warp.border, warp.value,
                    extras());
    });
    expect_nearer(warp, judge(warp, before, ours, peer));
  });
}

TEST_P(Warps, PolarIsWithinTheBoundAndNearerToTheReference) {
  const cv::Point2f centre(11.3F, 8.6F);
  constexpr double radius = 13.7;
  constexpr double turn = 2 * std::numbers::pi;
  for (const int mode : {0, 16, 256, 16 + 256}) {
    SCOPED_TRACE(mode);
    const bool logarithmic = (mode & cv::WARP_POLAR_LOG) != 0;
    const double reach = logarithmic ? std::log(radius) : radius;
    const Position to_source = [&](cv::Point2d p) {
      const double r = p.x * reach / output_size.width;
      const double angle = p.y * turn / output_size.height;
      return cv::Point2d(centre) +
             (logarithmic ? std::expm1(r) : r) * cv::Point2d(std::cos(angle), std::sin(angle));
    };
    const Position to_polar = [&](cv::Point2d p) {
      p -= cv::Point2d(centre);
      const double r = logarithmic ? std::log1p(cv::norm(p)) : cv::norm(p);
      return cv::Point2d(r * source_size.width / reach,
                         std::fmod(std::atan2(p.y, p.x) / turn + 1, 1) * source_size.height);
    };
    sweep({cv::BORDER_CONSTANT, cv::BORDER_TRANSPARENT},
          [&](Warp warp, const cv::Mat& before, cv::RNG& /*random*/) {
            const bool fills = warp.border == cv::BORDER_CONSTANT;
            const int flags = warp.interpolation | mode | (fills ? cv::WARP_FILL_OUTLIERS : 0);
            warp.value = {};
            warp.rows_wrap = (mode & cv::WARP_INVERSE_MAP) != 0;
            warp.position = warp.rows_wrap ? to_polar : to_source;
            // OpenCV's angles are good to 0.3 degree.
            warp.peer_position_error += warp.rows_wrap ? source_size.height * 0.3 / 360 : 0;
            // Its inverse reallocates dst, so outliers that it does not fill are undefined.
            cv::Mat peer;
            if (fills || !warp.rows_wrap) {
              peer = before.clone();
              cv::warpPolar(warp.src, peer, output_size, centre, radius, flags);
            }
            const cv::Mat ours = result_of(warp.src, before, [&](auto src, auto dst) {
              opencv::warpPolar(src, dst, output_size, centre, radius, flags, extras());
            });
            const ErrorSums sums = judge(warp, before, ours, peer);
            if (!peer.empty()) {
              expect_nearer(warp, sums);
            }
          });
  }
}

TEST_P(Warps, UndistortIsWithinTheBoundAndNearerToTheReference) {
  const cv::Matx33d camera{31, 0.4, 14.2, 0, 29, 9.7, 0, 0, 1};
  const cv::Matx33d wider{24, 0, 13, 0, 25, 11, 0, 0, 1};
  const std::vector<double> all{-0.3, 0.1,  0.01,   -0.02, 0.05,   0.04, -0.03,
                                0.02, 0.01, -0.005, 0.007, -0.004, 0.05, -0.08};
  for (const int count : {0, 4, 5, 8, 12, 14}) {
    const std::vector<double> distortion(all.begin(), all.begin() + count);
    const cv::Mat new_camera = count % 8 == 4 ? cv::Mat(wider) : cv::Mat();
    const Position to_ray = through((new_camera.empty() ? camera : wider).inv());
    const Position position = [&](cv::Point2d p) {
      const cv::Point2d ray = to_ray(p);
      std::vector<cv::Point2d> seen;
      cv::projectPoints(std::vector{cv::Point3d(ray.x, ray.y, 1)}, cv::Vec3d(), cv::Vec3d(), camera,
                        distortion, seen);
      return seen[0];
    };
    for (const int type : peer_types) {
      SCOPED_TRACE(cv::format("%s, %d coefficients", cv::typeToString(type).c_str(), count));
      const Warp warp{.src = noise(output_size, type), .position = position, .value = {}};
      const cv::Mat before = flat(output_size, type, 7);
      cv::Mat peer;
      cv::undistort(warp.src, peer, camera, distortion, new_camera);
      const cv::Mat ours = result_of(warp.src, before, [&](auto src, auto dst) {
        opencv::undistort(src, dst, camera, distortion, new_camera, extras());
      });
      expect_nearer(warp, judge(warp, before, ours, peer));
    }
  }
}

TEST_P(Warps, TakeTheDepthsAndChannelCountsThatOpenCVRefuses) {
  cv::RNG random(6);
  for (const int type : {CV_8SC3, CV_32SC2, CV_16FC3, CV_8UC(5), CV_32FC(11)}) {
    for (const int interpolation : interpolations) {
      for (const int border : all_borders) {
        SCOPED_TRACE(cv::format("%s, interpolation %d, border %d", cv::typeToString(type).c_str(),
                                interpolation, border));
        const cv::Matx33d matrix = random_matrix(random, 0.006);
        const Warp warp{noise(source_size, type), through(matrix), interpolation, border};
        const cv::Mat before = noise(output_size, type, 2);
        const cv::Mat ours = result_of(warp.src, before, [&](auto src, auto dst) {
          opencv::warpPerspective(src, dst, matrix, output_size,
                                  interpolation | cv::WARP_INVERSE_MAP, border, warp.value,
                                  extras());
        });
        judge(warp, before, ours, {});
      }
    }
  }
}

TEST_P(Warps, PositionsHoldAcrossAWideColourFrame) {
  const cv::Matx33d matrix{0.9848, -0.002, 20, 0.0011, 0.98, -1, 1e-6, 2e-6, 1};
  for (const int interpolation : {cv::INTER_LINEAR, cv::INTER_CUBIC, cv::INTER_LANCZOS4}) {
    const Warp warp{noise({3840, 12}, CV_8UC3), through(matrix), interpolation};
    const cv::Mat before = flat({3841, 9}, CV_8UC3, 7);
    const int flags = interpolation | cv::WARP_INVERSE_MAP;
    cv::Mat peer;
    cv::warpPerspective(warp.src, peer, matrix, before.size(), flags, warp.border, warp.value);
    const cv::Mat ours = result_of(warp.src, before, [&](auto src, auto dst) {
      opencv::warpPerspective(src, dst, matrix, before.size(), flags, warp.border, warp.value,
                              extras());
    });
    expect_nearer(warp, judge(warp, before, ours, peer));
  }
}

}  // namespace
}  // namespace texwarp::test
