// `resize` against OpenCV, and the kernels and the antialiasing that OpenCV lacks.
#include "oracle.hpp"
#include "stage.hpp"

namespace texwarp::test {
namespace {

TEXWARP_ON_EVERY_STAGE(Resize);
TEXWARP_ON_EVERY_STAGE(ExtraOptions);

struct Resizing {
  cv::Size from;
  cv::Size to;
  double fx = 0;
  double fy = 0;
};

const Resizing resizings[] = {
    {{24, 18}, {12, 9}},        {{24, 18}, {8, 3}},
    {{31, 23}, {13, 10}},       {{8, 8}, {24, 24}},
    {{13, 10}, {31, 23}},       {{30, 7}, {11, 20}},
    {{12, 9}, {12, 9}},         {{12, 9}, {12, 4}},
    {{1, 1}, {5, 4}},           {{9, 1}, {4, 3}},
    {{17, 11}, {1, 1}},         {{2, 3}, {98, 147}},
    {{23, 19}, {}, 0.5, 0.5},   {{23, 20}, {}, 1 / 3., 1 / 3.},
    {{21, 17}, {}, 0.37, 0.61}, {{11, 9}, {}, 1.7, 2.3},
    {{1030, 18}, {515, 9}},     {{97, 70}, {131, 90}},
    {{150, 110}, {107, 77}},    {{11, 9}, {}, 1.02, 1.03},
    {{20, 9}, {}, 0.4, 1.5},
};

double bound_of(int interpolation, int type, cv::Size from) {
  if (interpolation == cv::INTER_NEAREST || interpolation == cv::INTER_NEAREST_EXACT) {
    return 0;
  }
  // OpenCV holds each coordinate in a float.
  const double position_error = std::max(from.width, from.height) * 0x1p-24;
  const int kernel = interpolation == cv::INTER_LINEAR_EXACT ? cv::INTER_LINEAR : interpolation;
  // INTER_LINEAR_EXACT has weights of 8 bits for 8-bit pixels, and of 16 bits for 16-bit ones.
  const double weight_error = interpolation == cv::INTER_LINEAR_EXACT ? level_of(type) : 0;
  return same_position_bound(type) + weight_error +
         steepness_of(kernel) * position_error * range_of_noise(type);
}

TEST_P(Resize, AgreesWithOpenCVToOneLevel) {
  for (const Resizing& job : resizings) {
    for (const int type : {CV_8UC1, CV_8UC3, CV_8UC4, CV_16UC3, CV_16SC1, CV_32FC2, CV_64FC1}) {
      const cv::Mat image = noise(job.from, type);
      for (int flag = cv::INTER_NEAREST; flag <= cv::INTER_NEAREST_EXACT; ++flag) {
        cv::Mat peer;
        cv::resize(image, peer, job.to, job.fx, job.fy, flag);
        const cv::Mat ours = result_of(image, flat(peer.size(), type, 7), [&](auto src, auto dst) {
          opencv::resize(src, dst, job.to, job.fx, job.fy, flag, extras());
        });
        EXPECT_LE(largest_difference(ours, peer), bound_of(flag, type, job.from))
            << cv::typeToString(type) << job.from << " to " << peer.size() << ", interpolation "
            << flag << "; " << path();
      }
    }
  }
}

TEST_P(Resize, PicksOpenCVsPixelsForEveryPairOfLengths) {
  const int stride = GetParam() == Place::cpu ? 1 : 7;
  for (int from = 1; from <= 40; from += stride) {
    const cv::Mat image = noise({from, from + 1}, CV_32FC1);
    for (int to = 1; to <= 100; to += stride) {
      for (const int flag : {cv::INTER_NEAREST, cv::INTER_NEAREST_EXACT, cv::INTER_AREA}) {
        cv::Mat peer;
        cv::resize(image, peer, {to, to + 2}, 0, 0, flag);
        const cv::Mat ours = result_of(image, peer * 0, [&](auto src, auto dst) {
          opencv::resize(src, dst, peer.size(), 0, 0, flag, extras());
        });
        ASSERT_LE(largest_difference(ours, peer), bound_of(flag, CV_32FC1, image.size()))
            << from << " to " << to << ", interpolation " << flag;
      }
    }
  }
}

TEST_P(Resize, HalvingRoundsTheMeanAsOtherWarpsDo) {
  for (const int type : {CV_8UC1, CV_8UC2, CV_8UC3, CV_8UC4, CV_16UC3, CV_16SC1}) {
    const cv::Mat image = noise({1030, 18}, type);
    cv::Mat wanted;
    reference_of(image, image.size() / 2, {2, 0, 0.5, 0, 2, 0.5}, {.kernel = Kernel::linear()})
        .convertTo(wanted, image.depth());
    const cv::Mat ours = result_of(image, wanted * 0, [&](auto src, auto dst) {
      opencv::resize(src, dst, wanted.size(), 0, 0, cv::INTER_AREA, extras());
    });
    EXPECT_EQ(largest_difference(ours, wanted), 0) << cv::typeToString(type);
  }
}

TEST_P(Resize, AreasOfAnySizeAreReadInPlaceOnAGpuUpToALimit) {
  for (const int type : {CV_8UC1, CV_8UC2, CV_8UC3, CV_16UC4, CV_16SC3, CV_32FC1, CV_32FC3}) {
    const cv::Mat image = noise({500, 380}, type);
    for (const cv::Size size : {cv::Size(499, 379), {100, 95}, {67, 41}, {17, 13}, {5, 70}}) {
      cv::Mat peer;
      cv::resize(image, peer, size, 0, 0, cv::INTER_AREA);
      const cv::Mat ours = result_of(image, peer * 0, [&](auto src, auto dst) {
        opencv::resize(src, dst, size, 0, 0, cv::INTER_AREA, extras());
      });
      EXPECT_LE(largest_difference(ours, peer), bound_of(cv::INTER_AREA, type, image.size()))
          << cv::typeToString(type) << size;
      EXPECT_EQ(path().ends_with("means of cells"), GetParam() != Place::cpu && size.width > 5)
          << path();
    }
  }
}

TEST_P(Resize, AFlatImageStaysFlatUnderLargeAreas) {
  for (const double level : {60001, 60002, 60008, 65535}) {
    const cv::Mat image = flat({600, 600}, CV_16UC1, level);
    for (const int length : {25, 21, 20, 10}) {
      const cv::Mat wanted = flat({length, length}, CV_16UC1, level);
      const cv::Mat ours = result_of(image, wanted * 0, [&](auto src, auto dst) {
        opencv::resize(src, dst, wanted.size(), 0, 0, cv::INTER_AREA, extras());
      });
      EXPECT_EQ(largest_difference(ours, wanted), 0) << level << " to " << length;
    }
  }
}

TEST_P(Resize, AnAreaDoesNotOverflowAndANaNSpoilsOnlyTheCellsThatHoldIt) {
  constexpr float large = 3e38F;
  cv::Mat image = flat({30, 25}, CV_32FC1, large);
  // The last column of the second cell, and a row that two cells share.
  image.at<float>(2, 5) = NAN;
  const cv::Mat ours = result_of(image, flat({10, 10}, CV_32FC1, 0), [&](auto src, auto dst) {
    opencv::resize(src, dst, {10, 10}, 0, 0, cv::INTER_AREA, extras());
  });
  for (int y = 0; y < ours.rows; ++y) {
    for (int x = 0; x < ours.cols; ++x) {
      const float value = ours.at<float>(y, x);
      EXPECT_TRUE(x == 1 && y < 2 ? std::isnan(value) : std::abs(value / large - 1) < 1e-6)
          << value << " at " << x << ", " << y;
    }
  }
}

TEST_P(Resize, TakesTheDepthsAndChannelCountsThatOpenCVRefuses) {
  for (const int type : {CV_8SC3, CV_32SC1, CV_8UC(6)}) {
    const cv::Mat image = noise({31, 23}, type);
    for (const int flag : {cv::INTER_CUBIC, cv::INTER_AREA}) {
      std::vector<cv::Mat> planes;
      cv::split(image, planes);
      for (cv::Mat& plane : planes) {
        plane.convertTo(plane, CV_32F);
        cv::resize(plane, plane, {13, 10}, 0, 0, flag);
        plane.convertTo(plane, image.depth());
      }
      cv::Mat peer;
      cv::merge(planes, peer);
      const cv::Mat ours = result_of(image, flat(peer.size(), type, 7), [&](auto src, auto dst) {
        opencv::resize(src, dst, peer.size(), 0, 0, flag, extras());
      });
      EXPECT_LE(largest_difference(ours, peer), 1) << cv::typeToString(type) << flag;
    }
  }
}

void expect_reference(const cv::Mat& ours, const cv::Mat& src, const cv::Matx23d& backward,
                      const Options& options) {
  cv::Mat wanted;
  reference_of(src, ours.size(), backward, options).convertTo(wanted, ours.depth());
  EXPECT_LE(largest_difference(ours, wanted), same_position_bound(ours.type())) << path();
}

TEST_P(ExtraOptions, AKernelReplacesTheFlag) {
  const cv::Matx23d matrix{0.9, 0.2, -2, -0.2, 1.1, 1.5};
  for (const int type : {CV_8UC3, CV_32FC1}) {
    const cv::Mat image = noise({23, 17}, type);
    const cv::Mat before = flat({46, 34}, type, 7);
    opencv::Extras spline = extras();
    spline.kernel = Kernel::bspline(3);
    cv::Mat ours = result_of(image, before, [&](auto src, auto dst) {
      opencv::warpAffine(src, dst, matrix, before.size(), cv::WARP_INVERSE_MAP, cv::BORDER_REFLECT,
                         {}, spline);
    });
    expect_reference(ours, image, matrix, {.boundary = Boundary::reflect});
    ours = result_of(image, before, [&](auto src, auto dst) {
      opencv::resize(src, dst, {}, 2, 2, cv::INTER_NEAREST, spline);
    });
    expect_reference(ours, image, {0.5, 0, -0.25, 0, 0.5, -0.25}, {.boundary = Boundary::clamp});
  }
}

TEST_P(ExtraOptions, AntialiasWidensTheKernel) {
  const cv::Matx23d matrix{2.4, 0.7, -2, -0.7, 2.4, 6};
  const Options options{.kernel = Kernel::keys(), .boundary = Boundary::clamp, .antialias = true};
  for (const int type : {CV_8UC3, CV_32FC1}) {
    const cv::Mat image = noise({48, 36}, type);
    const cv::Mat before = flat({16, 9}, type, 7);
    opencv::Extras smooth = extras();
    smooth.antialias = true;
    cv::Mat ours = result_of(image, before, [&](auto src, auto dst) {
      opencv::resize(src, dst, before.size(), 0, 0, cv::INTER_CUBIC, smooth);
    });
    expect_reference(ours, image, {3, 0, 1, 0, 4, 1.5}, options);
    ours = result_of(image, before, [&](auto src, auto dst) {
      opencv::warpAffine(src, dst, matrix, before.size(), cv::INTER_CUBIC | cv::WARP_INVERSE_MAP,
                         cv::BORDER_REPLICATE, {}, smooth);
    });
    expect_reference(ours, image, matrix, options);
  }
}

TEST_P(ExtraOptions, AntialiasMakesAreaATrueMeanWhenOneAxisGrows) {
  const cv::Mat image = noise({30, 7}, CV_32FC1);
  cv::Mat wanted;
  cv::resize(image, wanted, {7, 7}, 0, 0, cv::INTER_AREA);
  cv::resize(wanted, wanted, {7, 20}, 0, 0, cv::INTER_AREA);
  opencv::Extras smooth = extras();
  smooth.antialias = true;
  const cv::Mat ours = result_of(image, wanted * 0, [&](auto src, auto dst) {
    opencv::resize(src, dst, wanted.size(), 0, 0, cv::INTER_AREA, smooth);
  });
  EXPECT_LE(largest_difference(ours, wanted), bound_of(cv::INTER_AREA, CV_32FC1, image.size()));
}

}  // namespace
}  // namespace texwarp::test
