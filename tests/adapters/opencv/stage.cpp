#include "stage.hpp"

#include <cmath>
#include <stdexcept>

#include "support/environment.hpp"

#ifdef TEXWARP_TEST_CUDA
#include <cuda_runtime_api.h>
#endif

namespace texwarp::test {
namespace {

#ifdef TEXWARP_TEST_CUDA
void check(cudaError_t status) {
  if (status != cudaSuccess) {
    throw std::runtime_error(cudaGetErrorString(status));
  }
}

std::shared_ptr<CUstream_st> new_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return {stream, cudaStreamDestroy};
}

std::shared_ptr<void> device_memory(std::size_t bytes) {
  void* memory = nullptr;
  check(cudaMalloc(&memory, bytes));
  return {memory, cudaFree};
}

template <class From, class To>
void copy_rows(const From& from, To& to, Stream stream) {
  check(cudaMemcpy2DAsync(to.data, to.step, from.data, from.step, from.cols * from.elemSize(),
                          from.rows, cudaMemcpyDefault, stream));
  check(cudaStreamSynchronize(stream));
}
#else
// Never reached: without the CUDA back end, the GPU's tests skip.
std::shared_ptr<CUstream_st> new_stream() { throw std::logic_error("no CUDA"); }
std::shared_ptr<void> device_memory(std::size_t /*bytes*/) { throw std::logic_error("no CUDA"); }
template <class From, class To>
void copy_rows(const From& /*from*/, To& /*to*/, Stream /*stream*/) {
  throw std::logic_error("no CUDA");
}
#endif

const cv::cuda::GpuMat& gpu_mat_of(cv::InputArray array) {
  return *static_cast<const cv::cuda::GpuMat*>(array.getObj());
}

}  // namespace

void Stage::SetUp() {
  if (GetParam() != Place::cpu) {
    TEXWARP_NEED_GPU();
  }
  if (GetParam() == Place::cuda_gpumat) {
    stream_ = new_stream();
  }
}

void Stage::TearDown() {
  if (!IsSkipped() && !HasFailure()) {
    EXPECT_TRUE(path().starts_with(GetParam() == Place::cpu ? "cpu" : "cuda")) << path();
  }
}

opencv::Extras Stage::extras() const {
  return {.device = GetParam() == Place::cpu ? Device::cpu() : Device::cuda(),
          .stream = stream_.get()};
}

cv::_InputOutputArray Stage::put(const cv::Mat& pixels) {
  if (GetParam() != Place::cuda_gpumat || pixels.empty()) {
    return mats_.emplace_back(pixels.clone());
  }
  const std::size_t step = (pixels.cols + 3) * pixels.elemSize();
  void* data = memory_.emplace_back(device_memory(step * pixels.rows)).get();
  cv::cuda::GpuMat& copy = gpu_mats_.emplace_back(pixels.size(), pixels.type(), data, step);
  copy_rows(pixels, copy, stream_.get());
  return copy;
}

cv::_InputOutputArray Stage::part(cv::InputArray array, const cv::Rect& region) {
  if (array.isGpuMat()) {
    return gpu_mats_.emplace_back(gpu_mat_of(array), region);
  }
  return mats_.emplace_back(array.getMat(), region);
}

cv::Mat Stage::get(cv::InputArray array) const {
  if (!array.isGpuMat()) {
    return array.getMat().clone();
  }
  cv::Mat pixels(array.size(), array.type());
  copy_rows(gpu_mat_of(array), pixels, stream_.get());
  return pixels;
}

std::string name_of_place(const testing::TestParamInfo<Place>& info) {
  constexpr const char* names[] = {"cpu", "cuda", "cuda_gpumat"};
  return names[static_cast<int>(info.param)];
}

double range_of_noise(int type) {
  const int depth = CV_MAT_DEPTH(type);
  return depth <= CV_8S ? 255 : (depth <= CV_16S ? 65535 : 2000);
}

cv::Mat noise(cv::Size size, int type, int seed) {
  const int depth = CV_MAT_DEPTH(type);
  const double range = range_of_noise(type);
  const double low = depth == CV_8U || depth == CV_16U ? 0 : -std::ceil(range / 2);
  cv::Mat values(size.height, size.width * CV_MAT_CN(type), CV_32F);
  cv::RNG(seed).fill(values, cv::RNG::UNIFORM, low, low + range);
  values.convertTo(values, depth);
  return values.reshape(CV_MAT_CN(type));
}

cv::Mat flat(cv::Size size, int type, double value) {
  return cv::Mat(size.height, size.width * CV_MAT_CN(type), CV_MAT_DEPTH(type), cv::Scalar(value))
      .reshape(CV_MAT_CN(type));
}

double largest_difference(const cv::Mat& a, const cv::Mat& b) {
  if (a.size() != b.size() || a.type() != b.type()) {
    return HUGE_VAL;
  }
  cv::Mat x;
  cv::Mat y;
  a.convertTo(x, CV_64F);
  b.convertTo(y, CV_64F);
  return cv::checkRange(x) && cv::checkRange(y) ? cv::norm(x, y, cv::NORM_INF) : HUGE_VAL;
}

}  // namespace texwarp::test
