// Takes a request to its device, gets it its memory, and runs it. This is the only place that
// allocates a workspace, or answers a lack of memory.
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
  /// Null leaves the choice open.
  const Backend* backend = nullptr;
  /// With neither of these two, the workspace is allocated for the call.
  Workspace lent{};
  KeptWorkspace* kept = nullptr;
};

/// Records the thread's `path()`.
void execute(const Request& request, const Execution& how);

/// For a request to load: makes its store, loads it, and gives its back end.
const Backend& make_store(Request request, const Options& options, std::unique_ptr<Store>& store);

/// The route that `execute` takes if all the memory that is free can be had.
Route plan_within_memory(const Request& request, const Queue& queue);

/// Calls `work` with the device ready, and with no scratch.
void on_device(const Backend& backend, const Options& options, Stream stream,
               FunctionRef<void(const Queue&)> work);

/// Calls `work` twice: as a rehearsal, and then with the scratch that it took.
void with_scratch(const Queue& queue, FunctionRef<void(const Queue&)> work);

/// A lasting block that holds `packed_like(array)`.
std::shared_ptr<Block> lasting_copy(const Array& array, const Queue& queue);

/// What the thread's latest job ran, and spent on loading its image if it did so in one piece.
struct Report {
  std::string path;
  Progress::Clock::duration load_time{};
};
Report& latest_report();

}  // namespace texwarp::detail
