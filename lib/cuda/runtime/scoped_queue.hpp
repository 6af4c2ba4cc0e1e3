#pragma once

#include "cuda/runtime/gpu.hpp"
#include "plan/backend.hpp"

namespace texwarp::detail::cuda {

/// The queue of one call, with the GPU's context current for as long as it lives.
class ScopedQueue : public Queue {
 public:
  ScopedQueue(Gpu& on, const Context& context)
      : Queue{on, context.stream, context.threads}, scope_(on.context) {
    // A graph would go on using pinned buffers and textures that later calls take over.
    cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
    const cudaError_t status = cudaStreamIsCapturing(stream, &capture);
    if (status == cudaErrorStreamCaptureImplicit) {
      ignore(status);
      refuse("the default stream cannot be used while a blocking stream is being captured");
    }
    check(status, "looking at the stream");
    if (capture != cudaStreamCaptureStatusNone) {
      refuse("the stream is being captured, but texwarp's calls cannot be part of a CUDA graph");
    }
  }

 private:
  DeviceScope scope_;
};

}  // namespace texwarp::detail::cuda
