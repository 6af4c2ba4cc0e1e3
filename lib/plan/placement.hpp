// Chooses the device for a job.
#pragma once

#include "plan/backend.hpp"

namespace texwarp::detail {

/// What `auto` weighs.
struct Workload {
  /// Roughly, on one CPU thread.
  double cpu_seconds = 0;
  /// Chooses a GPU whenever one is in use already, since later calls may bring device memory.
  bool lasting = false;
  /// The job is one of so many that starting CUDA does not count.
  bool ignores_start = false;
};

Workload workload_of(const Request& request);

/// An image that the items share is listed once.
std::vector<Array> arrays_of(const Request& request);

const Backend& choose_backend(const Options& options, const Workload& workload,
                              std::span<const Array> arrays);

/// Where a long run of such requests is best done, start-up aside.
const Backend& backend_for_many(const Request& request, const Options& options);

/// Whether `auto` was free not to take a GPU.
bool cpu_may_step_in(const Options& options, std::span<const Array> arrays);

/// Throws if `device` cannot reach the array.
void check_reachable(const Device& device, const Array& array);

int threads_of(const Options& options, const Backend& backend = cpu::backend());

}  // namespace texwarp::detail
