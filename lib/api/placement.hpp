// Chooses the device for a job.
#pragma once

#include <span>
#include <texwarp/options.hpp>

#include "core/backend.hpp"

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

Workload workload_of(const Spec& spec, Index outputs);

const Backend& choose_backend(const Options& options, const Workload& workload,
                              std::span<const Array> arrays);

/// Throws if `device` cannot reach one of the arrays.
void check_reachable(const Device& device, std::span<const Array> arrays);

Context make_context(const Options& options, std::optional<Stream> stream = {});

}  // namespace texwarp::detail
