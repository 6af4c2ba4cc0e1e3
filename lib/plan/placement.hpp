// Chooses the device for a job.
#pragma once

#include <span>
#include <texwarp/options.hpp>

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

Workload workload_of(const Spec& spec, Index outputs);

const Backend& choose_backend(const Options& options, const Workload& workload,
                              std::span<const Array> arrays);

/// The CPU if `error` is a lack of memory on a GPU that `auto` was free not to take, or else null.
const Backend* reserve_for(const Error& error, const Options& options, const Backend& backend,
                           std::span<const Array> arrays);

/// Calls `work(backend)`, and then `work` of the reserve if it comes to that.
template <class Work>
void with_cpu_in_reserve(const Options& options, const Backend& backend,
                         std::span<const Array> arrays, const Work& work) {
  try {
    work(backend);
  } catch (const Error& error) {
    const Backend* reserve = reserve_for(error, options, backend, arrays);
    if (reserve == nullptr) {
      throw;
    }
    work(*reserve);
  }
}

/// Throws if `device` cannot reach one of the arrays.
void check_reachable(const Device& device, std::span<const Array> arrays);

Context make_context(const Options& options, std::optional<Stream> stream = {});

}  // namespace texwarp::detail
