// Chooses a request's device, allocates its memory, and runs it. This is the only place that
// allocates a workspace, or retries when memory runs out.
#pragma once

#include <texwarp/plan.hpp>

#include "plan/planner.hpp"

namespace texwarp::detail {

/// The workspace that a Plan keeps between runs.
struct KeptWorkspace {
  std::size_t least_bytes = 0;
  std::shared_ptr<Block> block;
};

struct Execution {
  const Options& options;
  Stream stream = options.stream;
  /// If null, `execute` chooses the back end.
  const Backend* backend = nullptr;
  /// The caller's memory, or a Plan's. If neither is set, a workspace is allocated for the call.
  Workspace lent{};
  KeptWorkspace* kept = nullptr;
};

/// Runs the request, and records what ran for this thread's `path()`.
void execute(const Request& request, const Execution& how);

/// Makes the store for a request with `Purpose::load`, fills it, and returns its back end.
const Backend& make_store(Request request, const Options& options, std::unique_ptr<Store>& store);

/// The route that `execute` tries first. It keeps to that route unless an allocation fails.
Route plan_within_memory(const Request& request, const Queue& queue);

/// Calls `work` with the device ready, and with no scratch.
void on_device(const Backend& backend, const Options& options, Stream stream,
               FunctionRef<void(const Queue&)> work);

/// Calls `work` twice: first as a rehearsal that counts its scratch, then with that much memory.
void with_scratch(const Queue& queue, FunctionRef<void(const Queue&)> work);

/// Copies the array to a new block with `Lifetime::lasting`, in the layout of `packed_like(array)`.
std::shared_ptr<Block> lasting_copy(const Array& array, const Queue& queue);

/// What this thread's latest job ran, and how long it took to upload and prefilter its image. The
/// time is 0 for a job that ran in parts.
struct Report {
  std::string path;
  Progress::Clock::duration load_time{};
};
Report& latest_report();

}  // namespace texwarp::detail
