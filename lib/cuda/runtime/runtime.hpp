// Error checks and RAII handles over the CUDA runtime.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <memory>
#include <string_view>

namespace texwarp::detail::cuda {

/// On failure, throws an Error whose message is "CUDA failed while `doing`: ...".
void check(cudaError_t status, std::string_view doing);

/// Clears a failure without throwing, as destructors need, so that a later call does not find it.
inline void ignore(cudaError_t status) {
  if (status != cudaSuccess) {
    cudaGetLastError();
  }
}

/// Also true after a device fault, which the next synchronisation will report.
inline bool is_idle(cudaStream_t stream) {
  const cudaError_t status = cudaStreamQuery(stream);
  ignore(status);
  return status != cudaErrorNotReady;
}

class Event {
 public:
  Event();
  void record(cudaStream_t stream) const;
  /// Makes later work on `stream` wait for this event.
  void precede(cudaStream_t stream) const;
  void wait() const;
  [[nodiscard]] bool is_done() const;
  [[nodiscard]] cudaEvent_t get() const { return event_.get(); }

 private:
  struct Destroy {
    void operator()(cudaEvent_t event) const { ignore(cudaEventDestroy(event)); }
  };
  std::unique_ptr<CUevent_st, Destroy> event_;
};

}  // namespace texwarp::detail::cuda
