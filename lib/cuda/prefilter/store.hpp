#pragma once

#include "cuda/runtime/gpu.hpp"
#include "plan/backend.hpp"

namespace texwarp::detail::cuda {

std::shared_ptr<Store> make_store(const Spec& spec, const Queue& queue);

/// The spec's fill values as kernels take them.
class DeviceFill {
 public:
  DeviceFill(const Spec& spec, const Queue& queue);

  [[nodiscard]] FillValues values() const { return {all_, each_.get<double>()}; }
  void free_on(cudaStream_t stream) { each_.free_on(stream); }

 private:
  double all_;
  Buffer each_;
};

}  // namespace texwarp::detail::cuda
