// Allocates `dst` as OpenCV does, and restores it if the call fails.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <texwarp/opencv/arrays.hpp>

namespace texwarp::detail::cv_bridge {

inline cv::Size output_size(const compat::Call& call) {
  return {static_cast<int>(call.size[0]), static_cast<int>(call.size[1])};
}

inline std::string form_of(cv::Size size, int type) {
  return std::to_string(size.width) + " x " + std::to_string(size.height) + " pixels of " +
         cv::typeToString(type);
}

/// Gives `dst` the size and the type of a call's output. If that reallocates it and the call fails
/// before `commit`, `dst` gets its old pixels back, since it may be the only reference to the
/// source.
class Destination {
 public:
  Destination(cv::OutputArray dst, const compat::Call& call, int type) {
    const cv::Size size = output_size(call);
    if (dst.isGpuMat()) {
      fit(dst.getGpuMatRef(), size, type, call);
    } else if (dst.empty() || dst.dims() > 2 || dst.size() != size || dst.type() != type) {
      compat::check_room_for(call);
      if (dst.isMat()) {
        hold(dst.getMatRef());
      } else if (dst.isUMat()) {
        hold(dst.getUMatRef());
      }
      dst.create(size, type);
      if (call.transparent()) {
        dst.getMat() = cv::Scalar::all(0);
      }
    }
    pixels_.emplace(dst, "dst");
  }
  Destination(const Destination&) = delete;
  Destination& operator=(const Destination&) = delete;

  [[nodiscard]] const Pixels& pixels() const { return *pixels_; }
  void commit() { undo_.restore = nullptr; }

 private:
  /// This is a member's destructor so that it also runs if `Destination`'s constructor throws.
  struct Undo {
    std::function<void()> restore;
    ~Undo() {
      if (restore) {
        restore();
      }
    }
  };

  template <class AnyMat>
  void hold(AnyMat& header) {
    undo_.restore = [&header, before = header] { header = before; };
  }

  void fit(cv::cuda::GpuMat& dst, cv::Size size, int type, const compat::Call& call) {
    if (!dst.empty() && dst.size() == size && dst.type() == type) {
      return;
    }
    if (cv::cuda::GpuMat::defaultAllocator() == nullptr) {
      reject("dst", "must wrap " + form_of(size, type) +
                        ", since an OpenCV without CUDA cannot allocate a GpuMat");
    }
    hold(dst);
    dst.create(size, type);
    if (call.transparent()) {
      // It is reshaped to one channel, because setTo takes at most four.
      dst.reshape(1).setTo(cv::Scalar::all(0));
      // setTo runs on the null stream, which the caller's stream might not wait for.
      cv::cuda::Stream::Null().waitForCompletion();
    }
  }

  Undo undo_;
  std::optional<Pixels> pixels_;
};

}  // namespace texwarp::detail::cv_bridge
