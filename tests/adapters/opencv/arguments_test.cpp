// Defaults, the making of dst, and errors.
#include <gmock/gmock.h>

#include "oracle.hpp"
#include "stage.hpp"

namespace texwarp::test {
namespace {

const cv::Matx23f shift{1, 0, 2.5, 0, 1, -1.25};

void expect_error(const std::function<void()>& call, const std::string& words,
                  int code = cv::Error::StsBadArg) {
  try {
    call();
    ADD_FAILURE() << "no error with: " << words;
  } catch (const cv::Exception& error) {
    EXPECT_THAT(error.what(), testing::HasSubstr(words));
    EXPECT_EQ(error.code, code) << words;
  }
}

TEST(Arguments, DefaultsAreOpenCVs) {
  const cv::Mat image = noise({23, 17}, CV_8UC3);
  cv::Mat ours;
  cv::Mat peer;
  cv::warpAffine(image, peer, shift, {});
  opencv::warpAffine(image, ours, shift, {});
  EXPECT_LE(largest_difference(ours, peer), 1);
  opencv::warpPerspective(image, ours, cv::Matx33f(1, 0, 2.5, 0, 1, -1.25, 0, 0, 1), {0, 5});
  EXPECT_LE(largest_difference(ours, peer), 1);
  cv::resize(image, peer, {40, 9});
  opencv::resize(image, ours, {40, 9});
  EXPECT_LE(largest_difference(ours, peer), 1);
  for (const cv::Size size : {cv::Size(), cv::Size(12, 0), cv::Size(-1, -1)}) {
    cv::warpPolar(image, peer, size, {11, 8}, 8.5, cv::WARP_FILL_OUTLIERS);
    opencv::warpPolar(image, ours, size, {11, 8}, 8.5, cv::WARP_FILL_OUTLIERS);
    EXPECT_EQ(ours.size(), peer.size());
  }
}

TEST(Arguments, DstIsMadeAsInOpenCV) {
  const cv::Mat image = noise({24, 16}, CV_8UC3);
  cv::Mat peer;
  cv::resize(image, peer, {48, 32});

  cv::Mat same = image.clone();
  opencv::resize(same, same, {48, 32});
  EXPECT_LE(largest_difference(same, peer), 1);
  const uchar* pixels = same.data;
  opencv::resize(image, same, {48, 32});
  EXPECT_EQ(same.data, pixels);

  cv::Mat3b typed;
  opencv::resize(image, typed, {48, 32});
  EXPECT_EQ(largest_difference(typed, same), 0);
  cv::UMat unified;
  opencv::resize(image.getUMat(cv::ACCESS_READ), unified, {48, 32});
  EXPECT_EQ(largest_difference(unified.getMat(cv::ACCESS_READ), same), 0);
}

TEST(Arguments, AUMatOrAVectorMayBeBothSrcAndDst) {
  const cv::Mat row = noise({4000, 1}, CV_32FC1);
  cv::Mat wanted;
  opencv::resize(row, wanted, {9000, 1});
  cv::UMat unified;
  row.copyTo(unified);
  expect_error(
      [&] { opencv::resize(unified, unified, {4, 4}, 0, 0, 1, {.device = Device::cuda(99)}); }, "",
      cv::Error::GpuNotSupported);
  opencv::resize(unified, unified, wanted.size());
  EXPECT_EQ(largest_difference(unified.getMat(cv::ACCESS_READ), wanted), 0);
  std::vector<float> plain = row;
  opencv::resize(plain, plain, wanted.size());
  EXPECT_EQ(plain, std::vector<float>(wanted));
}

TEST(Arguments, ANewDstIsZeroUnderATransparentBorder) {
  cv::Mat ours;
  opencv::warpAffine(flat({4, 4}, CV_8UC(5), 1), ours, cv::Matx23d::eye(), {50, 40},
                     cv::INTER_NEAREST, cv::BORDER_TRANSPARENT);
  EXPECT_EQ(cv::sum(ours.reshape(1))[0], 4 * 4 * 5);
}

TEST(Arguments, DstMayBeTheMap) {
  const cv::Mat flow = noise({23, 17}, CV_32FC2);
  cv::Mat map = noise({40, 30}, CV_32FC2, 2) / 100 + cv::Scalar(10, 10);
  cv::Mat apart;
  opencv::remap(flow, apart, map, {}, cv::INTER_LINEAR);
  opencv::remap(flow, map, map, {}, cv::INTER_LINEAR);
  EXPECT_EQ(largest_difference(map, apart), 0);
}

TEST(Arguments, TheLastMayBeAStreamOrBracedExtras) {
  const cv::Mat image = noise({8, 8}, CV_8UC1);
  cv::Mat plain;
  cv::Mat other;
  opencv::resize(image, plain, {5, 5}, 0, 0, cv::INTER_LINEAR, Stream{});
  opencv::resize(image, other, {5, 5}, 0, 0, cv::INTER_CUBIC, {.kernel = Kernel::linear()});
  EXPECT_EQ(largest_difference(plain, other), 0);
#if CV_VERSION_MAJOR >= 5
  opencv::warpAffine(image, other, shift, {}, 1, 0, {}, cv::ALGO_HINT_APPROX);
#endif
  // An OpenCV without CUDA has no cv::cuda::Stream to pass, but the call must compile.
  [[maybe_unused]] const auto on = [&](cv::cuda::Stream& stream) {
    opencv::resize(image, other, {5, 5}, 0, 0, cv::INTER_LINEAR, stream);
  };
}

TEST(Arguments, TheReleaseDecidesWhereReleasesDiffer) {
  namespace compat = detail::compat;
  const std::vector<float> ramp{0, 1, 2, 3, 4, 5, 6, 7, 0, 1, 2, 3, 4, 5, 6, 7};
  const ImageView image(ramp, {8, 2});
  const auto row_of = [](const compat::Call& call) {
    std::vector<float> row(call.size[0], -1);
    compat::run(call, ImageView(row, call.size));
    return row;
  };
  const auto halved = [&](int release) {
    return row_of(describe_resize(
        image, {4, 1}, {}, compat::Settings{compat::inter_nearest_exact, 0, {}, {}, release}));
  };
  EXPECT_THAT(halved(406), testing::ElementsAre(0, 2, 4, 6));
  EXPECT_THAT(halved(412), testing::ElementsAre(1, 3, 5, 7));
  EXPECT_THAT(halved(500), testing::ElementsAre(1, 3, 5, 7));
  const auto last_pixels = [&](int release) {
    return row_of(describe_warp(image, {2, 3, {0.5, 0, 6.5, 0, 1, 0}}, compat::MatrixShape::affine,
                                {4, 1},
                                {compat::inter_linear | compat::warp_inverse_map,
                                 compat::border_transparent,
                                 {},
                                 {},
                                 release}));
  };
  EXPECT_THAT(last_pixels(406), testing::ElementsAre(6.5, -1, -1, -1));
  EXPECT_THAT(last_pixels(412), testing::ElementsAre(6.5, 7, 7, -1));
}

TEST(Errors, AreOpenCVsAndNameTheCause) {
  const cv::Mat src = noise({8, 8}, CV_8UC1);
  const cv::Mat map = flat({4, 4}, CV_32F, 1);
  const cv::Matx33d eye = cv::Matx33d::eye();
  cv::Mat dst;
  expect_error([&] { opencv::resize(cv::Mat(), dst, {4, 4}); }, "src has size 0x0");
  expect_error([&] { opencv::resize(cv::Mat(std::vector{2, 2, 2}, CV_8U), dst, {4, 4}); },
               "src has 3 dimensions");
  expect_error([&] { opencv::resize(src, dst, {}); }, "fx is 0");
  expect_error([&] { opencv::resize(src, dst, {}, 1, NAN); }, "fy is nan");
  expect_error([&] { opencv::resize(src, dst, {}, 0.01, 1); }, "fx gives an output of 0.08");
  expect_error([&] { opencv::resize(src, dst, {}, 1e300, 1); }, "fx gives");
  expect_error([&] { opencv::resize(src, dst, {4, 4}, 0, 0, 7); }, "interpolation 7");
  expect_error([&] { opencv::warpAffine(src, dst, eye, {}); }, "M is 3 x 3; it must be 2 x 3");
  expect_error([&] { opencv::warpPerspective(src, dst, shift, {}); }, "M is 2 x 3");
  expect_error([&] { opencv::warpPerspective(src, dst, cv::Mat(), {}); }, "M is 0 x 0");
  expect_error([&] { opencv::warpAffine(src, dst, shift * NAN, {}); }, "M(0, 0) is");
  expect_error([&] { opencv::warpAffine(src, dst, shift, {}, 5); }, "interpolation 5");
  expect_error([&] { opencv::warpAffine(src, dst, shift, {}, 1, 16); }, "borderMode 16");
  expect_error([&] { opencv::remap(src, dst, map, {}, 1); }, "map2 is empty");
  expect_error([&] { opencv::remap(src, dst, src, src, 1); }, "map1 is 1 x uint8");
  expect_error([&] { opencv::remap(src, dst, map, map.row(0), 1); }, "map2 has size 4x1");
  expect_error([&] { opencv::remap(src, dst, map, map, 17); }, "interpolation is 17");
  expect_error([&] { opencv::warpPolar(src, dst, {4, 4}, {}, 0, 256); }, "maxRadius is 0");
  expect_error([&] { opencv::warpPolar(src, dst, {0, 4}, {}, 3, 0); }, "dsize is 0 x 4");
  expect_error([&] { opencv::undistort(src, dst, eye, cv::Vec3d()); }, "distCoeffs is 3 x 1");
  expect_error([&] { opencv::undistort(src, dst, shift, {}); }, "cameraMatrix is 2 x 3");
  expect_error([&] { opencv::undistort(src, dst, eye * 0, {}); }, "singular");
  const cv::Matx33d singular_but_for_rounding(0.1, 0.3, 0, 0.7, 2.1, 0, 0, 0, 1);
  expect_error([&] { opencv::undistort(src, dst, singular_but_for_rounding, {}); }, "singular");
  expect_error(
      [&] {
        opencv::resize(src, dst, {3, 3}, 0, 0, cv::INTER_AREA, {.precision = Precision::hardware});
      },
      "INTER_AREA", cv::Error::StsNotImplemented);
  expect_error([&] { opencv::Warper::fromMatrix(shift, {}, 1, 9); }, "borderMode 9");
  expect_error([&] { opencv::Warper::fromMatrix(shift, {}).wait(); }, "no frame is pending");
  std::vector<cv::Mat> results;
  expect_error([&] { opencv::warpBatch(std::vector{src, src}, results, std::vector{shift}, {}); },
               "matrices has 1 entries for 2 frames");
  EXPECT_TRUE(dst.empty());
}

TEST(Errors, LeaveTheSourceInAnInPlaceCall) {
  const cv::Mat image = noise({8, 8}, CV_8UC1);
  cv::Mat both = image.clone();
  expect_error([&] { opencv::resize(both, both, {4, 4}, 0, 0, 1, {.device = Device::cuda(99)}); },
               "", cv::Error::GpuNotSupported);
  EXPECT_EQ(largest_difference(both, image), 0);
}

TEST(Errors, SayWhenAGpuMatCannotBeAllocated) {
  if (cv::cuda::GpuMat::defaultAllocator() != nullptr) {
    GTEST_SKIP() << "this OpenCV was built with CUDA";
  }
  cv::cuda::GpuMat dst;
  expect_error([&] { opencv::resize(noise({8, 8}, CV_8UC3), dst, {4, 5}); },
               "dst must wrap 4 x 5 pixels of CV_8UC3");
}

}  // namespace
}  // namespace texwarp::test
