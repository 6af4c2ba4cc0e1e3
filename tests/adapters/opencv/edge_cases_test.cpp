// Faults that users of other resamplers have hit, and the places where we differ from OpenCV.
#include "oracle.hpp"
#include "stage.hpp"

namespace texwarp::test {
namespace {

TEXWARP_ON_EVERY_STAGE(EdgeCases);

constexpr int warp_kernels[] = {cv::INTER_NEAREST, cv::INTER_LINEAR, cv::INTER_CUBIC,
                                cv::INTER_LANCZOS4};

cv::Mat identity_map(cv::Size size) {
  cv::Mat_<cv::Point2f> map(size);
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) {
      map(y, x) = cv::Point(x, y);
    }
  }
  return map;
}

TEST_P(EdgeCases, ResizeAlignsPixelCentres) {
  cv::Mat ramp;
  cv::extractChannel(identity_map({8, 8}), ramp, 0);
  const cv::Mat ours = result_of(ramp, flat({16, 16}, CV_32F, 7), [&](auto src, auto dst) {
    opencv::resize(src, dst, {16, 16}, 0, 0, cv::INTER_LINEAR, extras());
  });
  for (int i = 0; i < 16; ++i) {
    EXPECT_NEAR(ours.at<float>(i, i), std::clamp((i + 0.5) / 2 - 0.5, 0.0, 7.0),
                7 * value_tolerance);
  }
}

TEST_P(EdgeCases, CubicIsKeysWithMinusThreeQuarters) {
  cv::Mat impulse = flat({9, 9}, CV_32F, 0);
  impulse.at<float>(4, 4) = 1;
  const cv::Mat ours = result_of(impulse, impulse, [&](auto src, auto dst) {
    opencv::warpAffine(src, dst, cv::Matx23d(1, 0, 0.5, 0, 1, 0), {}, cv::INTER_CUBIC,
                       cv::BORDER_CONSTANT, {}, extras());
  });
  EXPECT_NEAR(ours.at<float>(4, 4), 0.59375, value_tolerance);
  EXPECT_NEAR(ours.at<float>(4, 5), 0.59375, value_tolerance);
}

TEST_P(EdgeCases, CoordinatesAreNotRounded) {
  const cv::Mat step(cv::Matx12f(0, 255));
  const cv::Mat ours = result_of(step, flat({1, 1}, CV_32F, 7), [&](auto src, auto dst) {
    opencv::remap(src, dst, put(flat({1, 1}, CV_32F, 0.01)), put(flat({1, 1}, CV_32F, 0)),
                  cv::INTER_LINEAR, cv::BORDER_CONSTANT, {}, extras());
  });
  EXPECT_NEAR(ours.at<float>(0), 2.55, 255 * value_tolerance);
}

TEST_P(EdgeCases, CubicResizeMatchesOnTheEdgeRowsToo) {
  const cv::Mat image = noise({8, 8}, CV_8UC1);
  cv::Mat peer;
  cv::resize(image, peer, {}, 3, 3, cv::INTER_CUBIC);
  const cv::Mat ours = result_of(image, peer * 0, [&](auto src, auto dst) {
    opencv::resize(src, dst, {}, 3, 3, cv::INTER_CUBIC, extras());
  });
  EXPECT_LE(largest_difference(ours, peer), 1);
}

TEST_P(EdgeCases, TransparentLeavesOutliersAlone) {
  const cv::Mat map = identity_map({16, 8}) - cv::Scalar(4.5, 0);
  const int kernel = CV_VERSION_MAJOR >= 5 ? cv::INTER_LANCZOS4 : cv::INTER_CUBIC;
  const cv::Mat ours =
      result_of(flat({8, 8}, CV_8UC3, 200), flat({16, 8}, CV_8UC3, 7), [&](auto src, auto dst) {
        opencv::remap(src, dst, put(map), {}, kernel, cv::BORDER_TRANSPARENT, {}, extras());
      });
  cv::Mat wanted = flat({16, 8}, CV_8UC3, 7);
  wanted.colRange(5, 13) = cv::Scalar::all(200);
  EXPECT_EQ(largest_difference(ours, wanted), 0);
}

TEST_P(EdgeCases, ImagesMayBeLongerThan32767) {
  for (const cv::Size size : {cv::Size(40000, 4), cv::Size(4, 40000)}) {
    const cv::Mat image = noise(size, CV_8UC1);
    const auto map = put(identity_map(size));
    for (const int kernel : warp_kernels) {
      const cv::Mat ours = result_of(image, image * 0, [&](auto src, auto dst) {
        opencv::remap(src, dst, map, {}, kernel, cv::BORDER_CONSTANT, {}, extras());
      });
      EXPECT_EQ(largest_difference(ours, image), 0) << size << kernel;
    }
    cv::Mat doubled;
    cv::resize(image, doubled, {}, 2, 2, cv::INTER_NEAREST);
    const cv::Mat halved = result_of(doubled, image * 0, [&](auto src, auto dst) {
      opencv::resize(src, dst, size, 0, 0, cv::INTER_NEAREST_EXACT, extras());
    });
    EXPECT_EQ(largest_difference(halved, image), 0) << size;
  }
}

/// What a position that is nowhere gives, if the border value is 9 and the output was 7.
void expect_nowhere(const cv::Mat& found, const cv::Mat& image, int border) {
  if (border == cv::BORDER_CONSTANT || border == cv::BORDER_TRANSPARENT) {
    const double wanted = border == cv::BORDER_CONSTANT ? 9 : 7;
    EXPECT_EQ(largest_difference(found, flat(found.size(), found.type(), wanted)), 0);
    return;
  }
  for (int i = 0; i < static_cast<int>(found.total()); ++i) {
    double nearest = HUGE_VAL;
    for (int j = 0; j < static_cast<int>(image.total()); ++j) {
      nearest = std::min(nearest,
                         largest_difference(found(cv::Rect(i % found.cols, i / found.cols, 1, 1)),
                                            image(cv::Rect(j % image.cols, j / image.cols, 1, 1))));
    }
    EXPECT_LE(nearest, value_tolerance * range_of_noise(image.type())) << "entry " << i;
  }
}

TEST_P(EdgeCases, WildMapEntriesAndTheHorizonAreSafe) {
  const cv::Mat map(std::vector<cv::Point2f>{{NAN, 1.5},
                                             {2.5, NAN},
                                             {NAN, NAN},
                                             {INFINITY, 1.5},
                                             {2.5, -INFINITY},
                                             {1e30F, 1.5},
                                             {2.5, -1e30F}},
                    true);
  // The divisor is 0 in column 4.
  const cv::Matx33d horizon{1, 0, 0, 0, 1, 0, -0.25, 0, 1};
  for (const int type : {CV_8UC3, CV_32FC1}) {
    const cv::Mat image = noise({6, 5}, type);
    for (const int kernel : warp_kernels) {
      for (int border = cv::BORDER_CONSTANT; border <= cv::BORDER_TRANSPARENT; ++border) {
        SCOPED_TRACE(cv::format("type %d, interpolation %d, border %d", type, kernel, border));
        const cv::Mat mapped = result_of(image, flat(map.size(), type, 7), [&](auto src, auto dst) {
          opencv::remap(src, dst, put(map), {}, kernel, border, cv::Scalar::all(9), extras());
        });
        expect_nowhere(mapped, image, border);
        const cv::Mat warped = result_of(image, flat({9, 3}, type, 7), [&](auto src, auto dst) {
          opencv::warpPerspective(src, dst, horizon, {9, 3}, kernel | cv::WARP_INVERSE_MAP, border,
                                  cv::Scalar::all(9), extras());
        });
        expect_nowhere(warped.col(4), image, border);
        EXPECT_TRUE(cv::checkRange(warped));
      }
    }
  }
}

TEST_P(EdgeCases, InPlaceIsAsOutOfPlace) {
  const cv::Matx23d matrix{0.9, 0.3, -20, -0.3, 0.9, 40};
  for (const int type : {CV_8UC3, CV_32FC1}) {
    const cv::Mat image = noise({301, 203}, type);
    for (const int kernel : warp_kernels) {
      for (const int border : {cv::BORDER_REFLECT, cv::BORDER_TRANSPARENT}) {
        const auto warp = [&](auto src, auto dst) {
          opencv::warpAffine(src, dst, matrix, {}, kernel, border, {}, extras());
        };
        const auto both = put(image);
        warp(both, both);
        // A GpuMat that is overwritten goes through coefficients, whose sums round differently.
        const bool same_sums = !both.isGpuMat() || kernel == cv::INTER_NEAREST;
        EXPECT_LE(largest_difference(get(both), result_of(image, image, warp)),
                  same_sums ? 0 : same_position_bound(type))
            << kernel;
      }
    }
  }
}

TEST_P(EdgeCases, ARegionIsAnImageOfItsOwn) {
  const cv::Rect from(1, 2, 19, 13);
  const cv::Rect to(3, 1, 26, 21);
  for (const int type : {CV_8UC1, CV_8UC3, CV_32FC1}) {
    const cv::Mat image = noise({24, 18}, type);
    const cv::Mat canvas = noise({31, 25}, type, 2);
    const cv::Mat map = identity_map(canvas.size()) * 0.875 - cv::Scalar(4, 3);
    const auto dst = put(canvas);

    cv::Mat peer = canvas.clone();
    cv::remap(image(from), peer(to), map(to), {}, cv::INTER_CUBIC, cv::BORDER_REFLECT_101);
    opencv::remap(part(put(image), from), part(dst, to), part(put(map), to), {}, cv::INTER_CUBIC,
                  cv::BORDER_REFLECT_101, {}, extras());
    EXPECT_LE(largest_difference(get(dst), peer), same_position_bound(type));

    cv::resize(image(from), peer(to), to.size());
    opencv::resize(part(put(image), from), part(dst, to), to.size(), 0, 0, cv::INTER_LINEAR,
                   extras());
    cv::Mat ours = get(dst);
    EXPECT_LE(largest_difference(ours, peer), same_position_bound(type));
    canvas(to).copyTo(ours(to));
    EXPECT_EQ(largest_difference(ours, canvas), 0);
  }
}

TEST_P(EdgeCases, NearestRoundsAFixedPointMapToTheNearestPixel) {
  const cv::Mat ramp(cv::Matx14f(10, 20, 30, 40));
  cv::Mat whole;
  cv::Mat fractions;
  cv::convertMaps(cv::Matx14f(0, 0.25, 1.5, 2.75), cv::Matx14f(), whole, fractions, CV_16SC2);
  const cv::Mat ours = result_of(ramp, ramp * 0, [&](auto src, auto dst) {
    opencv::remap(src, dst, put(whole), put(fractions), cv::INTER_NEAREST, cv::BORDER_CONSTANT, {},
                  extras());
  });
  EXPECT_EQ(largest_difference(ours, cv::Mat(cv::Matx14f(10, 10, 30, 40))), 0);
}

TEST_P(EdgeCases, ARelativeMapAddsThePixelsOwnPosition) {
  const cv::Mat image = noise({23, 17}, CV_8UC3);
  const cv::Mat shifts(image.size(), CV_32FC2, cv::Scalar(1.25, -0.5));
  cv::Mat peer;
  cv::remap(image, peer, identity_map(image.size()) + shifts, {}, cv::INTER_LINEAR);
  const int flags = cv::INTER_LINEAR | int{detail::compat::warp_relative_map};
  cv::Mat ours = result_of(image, image, [&](auto src, auto dst) {
    opencv::remap(src, dst, put(shifts), {}, flags, cv::BORDER_CONSTANT, {}, extras());
  });
  EXPECT_LE(largest_difference(ours, peer), 1);
  ours = result_of(image, image, [&](auto src, auto dst) {
    opencv::Warper::fromMaps(put(shifts), {}, flags, cv::BORDER_CONSTANT, {}, extras())
        .apply(src, dst);
  });
  EXPECT_LE(largest_difference(ours, peer), 1);
}

TEST_P(EdgeCases, ASingularMatrixShowsTheFirstPixelAsInOpenCV) {
  const cv::Mat image = noise({6, 5}, CV_8UC3);
  cv::Mat peer;
  cv::warpAffine(image, peer, cv::Matx23d(1, 2, 3, 2, 4, 1), {});
  cv::Mat ours = result_of(image, image, [&](auto src, auto dst) {
    opencv::warpAffine(src, dst, cv::Matx23d(1, 2, 3, 2, 4, 1), {}, 1, 0, {}, extras());
  });
  EXPECT_EQ(largest_difference(ours, peer), 0);
  const cv::Mat first_pixel = peer.clone();
  cv::warpPerspective(image, peer, cv::Matx33d::ones(), {});
  ours = result_of(image, image, [&](auto src, auto dst) {
    opencv::warpPerspective(src, dst, cv::Matx33d::ones(), {}, 1, 0, {}, extras());
  });
  // OpenCV 5 gives the border value here.
  EXPECT_EQ(largest_difference(ours, CV_VERSION_MAJOR >= 5 ? first_pixel : peer), 0);
}

}  // namespace
}  // namespace texwarp::test
