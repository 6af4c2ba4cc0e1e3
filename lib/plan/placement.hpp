// Chooses the device for a job.
#pragma once

#include "plan/backend.hpp"

namespace texwarp::detail {

/// The facts about a job from which `auto` chooses a device.
struct Workload {
  /// A rough estimate of the job's time on one CPU thread.
  double cpu_seconds = 0;
  /// The job makes an Interpolant. It goes to a GPU whenever CUDA has already started, since later
  /// calls may pass arrays in device memory.
  bool lasting = false;
  /// The job will be repeated so often that the time to start CUDA is ignored.
  bool ignores_start = false;
};

Workload workload_of(const Request& request);

/// An image that the items share is listed once.
std::vector<Array> arrays_of(const Request& request);

const Backend& choose_backend(const Options& options, const Workload& workload,
                              std::span<const Array> arrays);

/// The best back end for many repeats of this request, ignoring the time to start CUDA.
const Backend& backend_for_many(const Request& request, const Options& options);

/// Whether the job may fall back to the CPU: the device is `auto`, and nothing requires a GPU.
bool cpu_may_step_in(const Options& options, std::span<const Array> arrays);

/// Throws if `device` cannot reach the array.
void check_reachable(const Device& device, const Array& array);

int threads_of(const Options& options, const Backend& backend = cpu::backend());

}  // namespace texwarp::detail
