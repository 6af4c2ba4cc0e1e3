// Error checks and RAII handles over the CUDA runtime.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <memory>
#include <string_view>

namespace texwarp::detail::cuda {

/// Throws an Error that says what was `doing`.
void check(cudaError_t status, std::string_view doing);

/// Destructors cannot throw, and must not leave the error for another call to find.
inline void ignore(cudaError_t status) {
  if (status != cudaSuccess) {
    cudaGetLastError();
  }
}

/// Also after a fault, which the next wait reports.
inline bool is_idle(cudaStream_t stream) {
  const cudaError_t status = cudaStreamQuery(stream);
  ignore(status);
  return status != cudaErrorNotReady;
}

class Event {
 public:
  Event();
  void record(cudaStream_t stream) const;
  /// Later work on `stream` waits for it.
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
