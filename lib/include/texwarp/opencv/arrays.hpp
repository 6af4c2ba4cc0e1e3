// OpenCV's arrays as plain views, with no copy.
#pragma once

#include <opencv2/core.hpp>
#include <opencv2/core/cuda.hpp>
#include <optional>
#include <string>
#include <texwarp/detail/cv_call.hpp>
#include <texwarp/error.hpp>
#include <utility>
#include <vector>

namespace texwarp::detail::cv_bridge {

[[noreturn]] inline void reject(const char* what, const std::string& problem) {
  throw Error(ErrorCode::invalid_argument, std::string(what) + " " + problem);
}

inline ElementType element_type(int depth, const char* what) {
  constexpr std::pair<int, ElementType> types[] = {
      {CV_8U, ElementType::uint8},    {CV_8S, ElementType::int8},
      {CV_16U, ElementType::uint16},  {CV_16S, ElementType::int16},
      {CV_32S, ElementType::int32},   {CV_16F, ElementType::float16},
      {CV_32F, ElementType::float32}, {CV_64F, ElementType::float64},
#ifdef CV_64S
      {CV_32U, ElementType::uint32},  {CV_64S, ElementType::int64},
      {CV_64U, ElementType::uint64},
#endif
  };
  for (const auto& [known, type] : types) {
    if (known == depth) {
      return type;
    }
  }
  reject(what, "has depth " + std::to_string(depth) + ", which texwarp does not take");
}

/// A reference to the pixels of a `Mat`, `UMat` or `GpuMat`, which keeps them alive even if the
/// caller's header is given new ones.
class Pixels {
 public:
  Pixels(cv::InputArray array, const char* what) {
    if (array.isGpuMat()) {
      // getGpuMat() throws in an OpenCV that was built without CUDA.
      describe(device_.emplace(*static_cast<const cv::cuda::GpuMat*>(array.getObj())), what);
      return;
    }
    if (array.isUMat()) {
      unified_ = array.getUMat();
    }
    host_ = array.getMat();
    if (host_.dims > 2) {
      reject(what, "has " + std::to_string(host_.dims) + " dimensions; it must have 2");
    }
    describe(host_, what);
  }

  [[nodiscard]] const ImageView& view() const { return view_; }
  [[nodiscard]] int type() const { return device_ ? device_->type() : host_.type(); }
  [[nodiscard]] bool on_host() const { return !device_; }

  /// Replaces the reference by one to a private copy. The pixels must be in host memory.
  void detach(const char* what) {
    host_ = host_.clone();
    describe(host_, what);
  }

  /// Takes a private copy of host pixels that overlap `dst`, since writing to `dst` or reallocating
  /// it could change them.
  void part_from(cv::InputArray dst, const char* what) {
    if (host_.empty() || dst.isGpuMat() || dst.empty()) {
      return;
    }
    const cv::Mat theirs = dst.getMat();
    if (host_.datastart < theirs.dataend && theirs.datastart < host_.dataend) {
      detach(what);
    }
  }

 private:
  template <class AnyMat>
  void describe(const AnyMat& mat, const char* what) {
    view_ = ImageView(static_cast<void*>(mat.empty() ? nullptr : mat.data),
                      element_type(mat.depth(), what), {mat.cols, mat.rows}, mat.channels());
    if (mat.rows > 1) {
      const std::size_t step = mat.step;
      if (step % mat.elemSize1() != 0) {
        reject(what, "has a step of " + std::to_string(step) + " bytes, which splits an element");
      }
      view_.strides[1] = static_cast<Index>(step / mat.elemSize1());
    }
  }

  /// Declared before `host_`, because a `UMat` must outlive the `Mat` that maps it.
  cv::UMat unified_;
  cv::Mat host_;
  std::optional<cv::cuda::GpuMat> device_;
  ImageView view_;
};

/// Returns the pixels of `src`. If `src` and `dst` are the same `std::vector`, it copies them: a
/// vector has no reference count, so resizing `dst` would free them.
inline Pixels source_for(cv::InputArray src, cv::OutputArray dst) {
  Pixels source(src, "src");
  if (src.isVector() && src.getObj() == dst.getObj()) {
    source.detach("src");
  }
  return source;
}

/// The entries of a matrix or a vector in host memory, of any depth.
inline compat::Numbers numbers_of(cv::InputArray array, const char* what) {
  if (array.empty()) {
    return {};
  }
  const cv::Mat mat = array.getMat();
  if (mat.dims > 2 || mat.channels() != 1) {
    reject(what, "must be a matrix with one channel, not " + cv::typeToString(mat.type()) + " in " +
                     std::to_string(mat.dims) + " dimensions");
  }
  compat::Numbers numbers{mat.rows, mat.cols, std::vector<double>(mat.total())};
  mat.convertTo(cv::Mat(mat.size(), CV_64F, numbers.values.data()), CV_64F);
  return numbers;
}

}  // namespace texwarp::detail::cv_bridge
