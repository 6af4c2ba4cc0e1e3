// Where a test's job runs and where its arrays lie.
#pragma once

#include <gtest/gtest.h>

#include <deque>
#include <memory>
#include <opencv2/core/cuda.hpp>
#include <texwarp/opencv.hpp>

namespace texwarp::test {

enum class Place { cpu, cuda, cuda_gpumat };

class Stage : public testing::TestWithParam<Place> {
 protected:
  void SetUp() override;
  /// Checks that the device was the one asked for.
  void TearDown() override;

  /// With a stream that does not wait for the default one, under `cuda_gpumat`.
  [[nodiscard]] opencv::Extras extras() const;

  /// A copy as a `Mat`, or as a `GpuMat` with padded rows. It lasts until the test ends.
  cv::_InputOutputArray put(const cv::Mat& pixels);
  /// Some pixels of an array from `put`.
  cv::_InputOutputArray part(cv::InputArray array, const cv::Rect& region);
  /// After the stream has finished.
  [[nodiscard]] cv::Mat get(cv::InputArray array) const;

  /// What `call(src, dst)` makes of a `dst` that starts as `before`.
  template <class Call>
  cv::Mat result_of(const cv::Mat& src, const cv::Mat& before, Call call) {
    const auto dst = put(before);
    call(put(src), dst);
    return get(dst);
  }

 private:
  std::shared_ptr<CUstream_st> stream_;
  std::vector<std::shared_ptr<void>> memory_;
  std::deque<cv::Mat> mats_;
  std::deque<cv::cuda::GpuMat> gpu_mats_;
};

std::string name_of_place(const testing::TestParamInfo<Place>& info);

/// White noise over the whole range of an 8- or 16-bit depth, and otherwise within +-1000.
cv::Mat noise(cv::Size size, int type, int seed = 1);
/// The width of that range.
double range_of_noise(int type);
/// Every element of every channel is `value`.
cv::Mat flat(cv::Size size, int type, double value);
/// Infinite if sizes or types differ, or if there is a NaN.
double largest_difference(const cv::Mat& a, const cv::Mat& b);

}  // namespace texwarp::test

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name
#define TEXWARP_ON_EVERY_STAGE(Suite) \
  using Suite = Stage;                \
  INSTANTIATE_TEST_SUITE_P(           \
      OpenCV, Suite, testing::Values(Place::cpu, Place::cuda, Place::cuda_gpumat), name_of_place)
// NOLINTEND(bugprone-macro-parentheses)
