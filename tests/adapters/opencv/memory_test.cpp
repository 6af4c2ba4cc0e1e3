// Outputs that cannot fit, memory that is short, and leaks.
#include <gmock/gmock.h>

#include <climits>

#include "adapters/stress.hpp"
#include "stage.hpp"

namespace texwarp::test {
namespace {

using opencv::Warper;

const cv::Matx23d whole_shift{1, 0, 2, 0, 1, -1};
const opencv::Extras on_the_cpu{.device = Device::cpu()};

void expect_no_room(const std::function<void(cv::Mat&)>& call, const std::string& bytes) {
  const cv::Mat image = noise({8, 8}, CV_32FC4);
  cv::Mat both = image;
  try {
    call(both);
    ADD_FAILURE() << "no error for " << bytes;
  } catch (const cv::Exception& error) {
    EXPECT_EQ(error.code, cv::Error::StsNoMem);
    EXPECT_THAT(error.what(), testing::HasSubstr(bytes + " bytes"));
  }
  EXPECT_EQ(both.data, image.data);
}

void expect_no_room(cv::Size size, const std::string& bytes) {
  for (const int flag : {cv::INTER_NEAREST, cv::INTER_LINEAR, cv::INTER_AREA}) {
    expect_no_room([&](cv::Mat& m) { opencv::resize(m, m, size, 0, 0, flag); }, bytes);
  }
  expect_no_room([&](cv::Mat& m) { opencv::warpAffine(m, m, whole_shift, size, 1, 5); }, bytes);
  expect_no_room([&](cv::Mat& m) { opencv::warpPolar(m, m, size, {}, 3, 0); }, bytes);
  expect_no_room([&](cv::Mat& m) { Warper::fromMatrix(whole_shift, size).submit(m, m); }, bytes);
}

TEST(Memory, AnOutputThatCannotFitIsRefusedWithItsSize) {
  // 2^64 bytes, which is 0 to cv::Mat.
  expect_no_room({1 << 30, 1 << 30}, "1.84467440737e+19");
  expect_no_room({INT_MAX, INT_MAX}, "7.37869762261e+19");
  expect_no_room({1'000'000, 1'000'000}, "1.6e+13");
}

TEST(Memory, UnderACapACallIsRefusedAndTheNextWorks) {
  TEXWARP_NEED_MEMORY_CAP();
  // Untouched, so it takes no memory.
  const cv::Mat map(8000, 8000, CV_32FC2);
  const Warper warper = Warper::fromMatrix(whole_shift, {}, 1, 0, {}, on_the_cpu);
  const cv::Mat image = noise({16, 12}, CV_8UC3);
  cv::Mat before;
  warper.apply(image, before);

  const MemoryCap cap(64 << 20);
  expect_no_room({5000, 5000}, "400000000");
  expect_no_room({30'000'000, 1}, "480000000");
  EXPECT_THROW(Warper::fromMaps(map, {}), cv::Exception);
  cv::Mat after;
  EXPECT_THROW(warper.apply(map, after), cv::Exception);
  warper.apply(image, after);
  EXPECT_EQ(largest_difference(after, before), 0);
}

TEST(Memory, CyclesOfUseAndRefusalLeaveTheHeapFlat) {
  const cv::Mat image = noise({16, 12}, CV_8UC3);
  const cv::Mat map = noise(image.size(), CV_32FC2) / 100;
  const auto cycle = [&] {
    Warper warper = Warper::fromMaps(map, {}, cv::INTER_CUBIC, 0, {}, on_the_cpu);
    cv::Mat first;
    cv::Mat last;
    warper.submit(image, first);
    EXPECT_THROW(warper.submit(image, last, cv::Matx22d()), cv::Exception);
    EXPECT_THROW(warper.apply(cv::Mat(), last), cv::Exception);
    warper.apply(image, last);
    warper.wait();
    EXPECT_EQ(largest_difference(first, last), 0);
    warper.submit(image, last, whole_shift);  // never waited for
  };
  EXPECT_LT(bytes_kept_by(cycle, rounds(250)), 16);
}

}  // namespace
}  // namespace texwarp::test
