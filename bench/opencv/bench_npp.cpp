// The adapter and NPP on the same 4K colour frame in device memory. NPP's cubic and Lanczos kernels
// are its own, and its warps leave outliers unwritten, so `peer_difference` (the mean, in levels,
// over the middle of the frame) is only reported. Unrelated noise would give 85.
#include <cuda_runtime_api.h>
#include <nppi_geometry_transforms.h>

#include <memory>
#include <stdexcept>

#include "../on_device.hpp"
#include "frames.hpp"

namespace texwarp::bench {
namespace {

/// Dense, and owned here since OpenCV may have been built without CUDA.
class DeviceImage {
 public:
  explicit DeviceImage(const cv::Mat& pixels) {
    if (pixels.empty()) {
      return;
    }
    void* data = nullptr;
    const std::size_t bytes = pixels.total() * pixels.elemSize();
    check(cudaMalloc(&data, bytes));
    memory_.reset(data, cudaFree);
    check(cudaMemcpy(data, pixels.data, bytes, cudaMemcpyHostToDevice));
    cv::cuda::GpuMat header(pixels.size(), pixels.type(), data);
    mat.swap(header);
  }

  [[nodiscard]] cv::Mat download() const {
    cv::Mat pixels(mat.size(), mat.type());
    check(cudaMemcpy(pixels.data, mat.data, mat.step * mat.rows, cudaMemcpyDeviceToHost));
    return pixels;
  }
  [[nodiscard]] int step() const { return static_cast<int>(mat.step); }
  [[nodiscard]] NppiSize size() const { return {mat.cols, mat.rows}; }
  [[nodiscard]] NppiRect whole() const { return {0, 0, mat.cols, mat.rows}; }

  cv::cuda::GpuMat mat;

 private:
  std::shared_ptr<void> memory_;
};

NppStreamContext default_stream_context() {
  NppStreamContext context{};
  cudaDeviceProp device{};
  check(cudaGetDevice(&context.nCudaDeviceId));
  check(cudaGetDeviceProperties(&device, context.nCudaDeviceId));
  context.nMultiProcessorCount = device.multiProcessorCount;
  context.nMaxThreadsPerMultiProcessor = device.maxThreadsPerMultiProcessor;
  context.nMaxThreadsPerBlock = device.maxThreadsPerBlock;
  context.nSharedMemPerBlock = device.sharedMemPerBlock;
  context.nCudaDevAttrComputeCapabilityMajor = device.major;
  context.nCudaDevAttrComputeCapabilityMinor = device.minor;
  return context;
}

void run_npp(const FrameJob& job, const DeviceImage& src, const DeviceImage& dst,
             const DeviceImage& x, const DeviceImage& y) {
  static const NppStreamContext context = default_stream_context();
  constexpr int modes[] = {NPPI_INTER_NN, NPPI_INTER_LINEAR, NPPI_INTER_CUBIC, NPPI_INTER_SUPER,
                           NPPI_INTER_LANCZOS};
  const int mode = modes[job.interpolation];
  const auto* matrix = reinterpret_cast<const double (*)[3]>(job.matrix.val);
  NppStatus status = NPP_SUCCESS;
  if (job.operation == Operation::affine || job.operation == Operation::perspective) {
    const auto warp = job.operation == Operation::affine ? nppiWarpAffineBack_8u_C3R_Ctx
                                                         : nppiWarpPerspectiveBack_8u_C3R_Ctx;
    status = warp(src.mat.data, src.size(), src.step(), src.whole(), dst.mat.data, dst.step(),
                  dst.whole(), matrix, mode, context);
  } else if (job.operation == Operation::remap) {
    status = nppiRemap_8u_C3R_Ctx(src.mat.data, src.size(), src.step(), src.whole(),
                                  x.mat.ptr<float>(), x.step(), y.mat.ptr<float>(), y.step(),
                                  dst.mat.data, dst.step(), dst.size(), mode, context);
  } else {
    status = nppiResize_8u_C3R_Ctx(src.mat.data, src.step(), src.size(), src.whole(), dst.mat.data,
                                   dst.step(), dst.size(), dst.whole(), mode, context);
  }
  if (status < NPP_SUCCESS) {
    throw std::runtime_error("NPP failed with status " + std::to_string(status));
  }
}

void add(const std::string& name, Operation operation, int interpolation,
         Precision precision = Precision::exact) {
  add_frame_row(name, Device::cuda(), [=](benchmark::State& state) {
    const FrameJob job(operation, interpolation, uhd);
    const cv::Mat blank(job.output, CV_8UC3, cv::Scalar::all(7));
    const DeviceImage src(job.src);
    const DeviceImage x(job.maps[0]);
    const DeviceImage y(job.maps[1]);
    const DeviceImage theirs(blank);
    DeviceImage ours(blank);
    const Median peer_ms = median_of(device_timer([&] { run_npp(job, src, theirs, x, y); }));
    const Median ours_ms = median_of(
        device_timer([&] { job.run(src.mat, ours.mat, x.mat, y.mat, {.precision = precision}); }));
    const cv::Mat result = ours.download();
    const cv::Rect middle(cv::Point(job.output / 4), job.output / 2);
    state.counters["peer_difference"] =
        cv::norm(result(middle), theirs.download()(middle), cv::NORM_L1) / (3 * middle.area());
    report(state, {ours_ms, peer_ms, "NPP"}, job, result, precision);
  });
}

[[maybe_unused]] const bool registered = [] {
  add("G7", Operation::perspective, cv::INTER_CUBIC);
  add("G8", Operation::remap, cv::INTER_LANCZOS4);
  add("G15/G7", Operation::perspective, cv::INTER_CUBIC, Precision::hardware);
  add("G15/G8", Operation::remap, cv::INTER_LANCZOS4, Precision::hardware);
  add("affine_linear_4k/device", Operation::affine, cv::INTER_LINEAR);
  add("perspective_linear_4k/device", Operation::perspective, cv::INTER_LINEAR);
  add("remap_linear_4k/device", Operation::remap, cv::INTER_LINEAR);
  add("remap_cubic_4k/device", Operation::remap, cv::INTER_CUBIC);
  add("shrink_linear_4k/device", Operation::shrink, cv::INTER_LINEAR);
  add("shrink_cubic_4k/device", Operation::shrink, cv::INTER_CUBIC);
  add("shrink_lanczos4_4k/device", Operation::shrink, cv::INTER_LANCZOS4);
  add("shrink_area_4k/device", Operation::shrink, cv::INTER_AREA);
  add("enlarge_linear_4k/device", Operation::enlarge, cv::INTER_LINEAR);
  add("enlarge_cubic_4k/device", Operation::enlarge, cv::INTER_CUBIC);
  return true;
}();

}  // namespace
}  // namespace texwarp::bench
