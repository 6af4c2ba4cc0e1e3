#include "cuda/runtime/runtime.hpp"

#include "core/fail.hpp"

namespace texwarp::detail::cuda {

void check(cudaError_t status, std::string_view doing) {
  if (status != cudaSuccess) {
    cudaGetLastError();
    fail(status == cudaErrorMemoryAllocation ? ErrorCode::out_of_memory : ErrorCode::device_failure,
         "CUDA failed while ", doing, ": ", cudaGetErrorString(status));
  }
}

Event::Event() {
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "creating an event");
  event_.reset(event);
}

void Event::record(cudaStream_t stream) const {
  check(cudaEventRecord(get(), stream), "recording an event on the stream");
}

void Event::precede(cudaStream_t stream) const {
  check(cudaStreamWaitEvent(stream, get()), "ordering the stream");
}

void Event::wait() const { check(cudaEventSynchronize(get()), "running the job"); }

bool Event::is_done() const {
  const cudaError_t status = cudaEventQuery(get());
  ignore(status);
  return status != cudaErrorNotReady;
}

}  // namespace texwarp::detail::cuda
