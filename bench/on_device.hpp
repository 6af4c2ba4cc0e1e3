// Device memory and timing for the GPU rows.
#pragma once

#include <cuda_runtime_api.h>

#include <memory>
#include <stdexcept>

#include "workloads.hpp"

namespace texwarp::bench {

inline void check(cudaError_t status) {
  if (status != cudaSuccess) {
    throw std::runtime_error(cudaGetErrorString(status));
  }
}

template <class T>
class OnDevice {
 public:
  /// All bits set, which is NaN in a float, so that an element left unwritten fails its probe.
  explicit OnDevice(Index count) {
    void* memory = nullptr;
    check(cudaMalloc(&memory, count * sizeof(T)));
    memory_.reset(static_cast<T*>(memory), cudaFree);
    check(cudaMemset(memory, 0xff, count * sizeof(T)));
  }
  explicit OnDevice(const std::vector<T>& values) : OnDevice(std::ssize(values)) {
    check(cudaMemcpy(data(), values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice));
  }

  [[nodiscard]] T* data() const { return memory_.get(); }
  T operator[](Index i) const {
    T value{};
    check(cudaMemcpy(&value, data() + i, sizeof(T), cudaMemcpyDeviceToHost));
    return value;
  }

 private:
  std::shared_ptr<T> memory_;
};

/// Runs `job` and gives its milliseconds, by events on the default stream. They take in the host's
/// part of the call too.
inline std::function<double()> device_timer(const std::function<void()>& job) {
  const auto make_event = [] {
    cudaEvent_t event = nullptr;
    check(cudaEventCreate(&event));
    return std::shared_ptr<CUevent_st>(event, cudaEventDestroy);
  };
  const auto start = make_event();
  const auto stop = make_event();
  return [=] {
    check(cudaEventRecord(start.get()));
    job();
    check(cudaEventRecord(stop.get()));
    check(cudaDeviceSynchronize());
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, start.get(), stop.get()));
    return milliseconds;
  };
}

inline void time_on_device(benchmark::State& state, const std::function<void()>& job) {
  report_median(state, 11, device_timer(job));
}

/// As `add_row`, skipped without a GPU.
inline void add_gpu_row(const std::string& name,
                        const std::function<void(benchmark::State&)>& body) {
  add_row(name, [=](benchmark::State& state) {
    if (why_no_gpu().empty()) {
      body(state);
    } else {
      state.SkipWithError(("skipped: " + why_no_gpu()).c_str());
    }
  });
}

}  // namespace texwarp::bench
