// One persistent pool of threads for the process. It is safe after fork, and for many callers.
#pragma once

#include <functional>
#include <texwarp/detail/environment.hpp>
#include <texwarp/math/config.hpp>

namespace texwarp::detail {

/// The threads that `parallel_for` uses at most, for a request where 0 means all.
int thread_count(int requested);

/// Calls `body(item, worker)` for each item in [0, items), the caller taking part. `worker` is
/// below `thread_count(threads)`, and no two calls at once share it. The first exception that
/// `body` throws ends the loop and is thrown again here.
void parallel_for(Index items, int threads, const std::function<void(Index, int)>& body);

}  // namespace texwarp::detail
