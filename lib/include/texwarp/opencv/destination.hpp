// The making of `dst`.
#pragma once

#include <optional>
#include <string>
#include <texwarp/opencv/arrays.hpp>

namespace texwarp::detail::cv_bridge {

/// Gives `dst` the size and the type of a call's output. If that takes new memory and the call
/// then fails, `dst`, which may be the only reference to the source, gets its old pixels back.
class Destination {
 public:
  Destination(cv::OutputArray dst, const compat::Call& call, int type) {
    const cv::Size size(static_cast<int>(call.size[0]), static_cast<int>(call.size[1]));
    if (dst.isGpuMat()) {
      fit(dst.getGpuMatRef(), size, type, call);
    } else if (dst.empty() || dst.dims() > 2 || dst.size() != size || dst.type() != type) {
      compat::check_room_for(call);
      if (dst.isMat()) {
        host_.hold(dst.getMatRef());
      } else if (dst.isUMat()) {
        unified_.hold(dst.getUMatRef());
      }
      dst.create(size, type);
      if (call.transparent()) {
        dst.getMat() = cv::Scalar::all(0);
      }
    }
    pixels_.emplace(dst, "dst");
  }

  [[nodiscard]] const Pixels& pixels() const { return *pixels_; }
  void commit() {
    host_.commit();
    unified_.commit();
    device_.commit();
  }

 private:
  template <class AnyMat>
  class Undo {
   public:
    Undo() = default;
    Undo(const Undo&) = delete;
    Undo& operator=(const Undo&) = delete;
    ~Undo() {
      if (before_) {
        *header_ = *before_;
      }
    }

    void hold(AnyMat& header) {
      header_ = &header;
      before_.emplace(header);
    }
    void commit() { before_.reset(); }

   private:
    AnyMat* header_ = nullptr;
    std::optional<AnyMat> before_;
  };

  void fit(cv::cuda::GpuMat& dst, cv::Size size, int type, const compat::Call& call) {
    if (!dst.empty() && dst.size() == size && dst.type() == type) {
      return;
    }
    if (cv::cuda::GpuMat::defaultAllocator() == nullptr) {
      reject("dst", "must wrap " + std::to_string(size.width) + " x " +
                        std::to_string(size.height) + " pixels of " + cv::typeToString(type) +
                        ", since an OpenCV without CUDA cannot allocate a GpuMat");
    }
    device_.hold(dst);
    dst.create(size, type);
    if (call.transparent()) {
      // Seen as one channel, since setTo takes no more than four.
      dst.reshape(1).setTo(cv::Scalar::all(0));
      // That is a memset on the null stream, which the caller's stream need not follow.
      cv::cuda::Stream::Null().waitForCompletion();
    }
  }

  Undo<cv::Mat> host_;
  Undo<cv::UMat> unified_;
  Undo<cv::cuda::GpuMat> device_;
  std::optional<Pixels> pixels_;
};

}  // namespace texwarp::detail::cv_bridge
