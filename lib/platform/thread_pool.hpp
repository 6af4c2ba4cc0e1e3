// One persistent pool of threads for the process. It is safe after fork, and for many callers.
// oneTBB and OpenMP are not: PyTorch's data loaders fork, and a child would hang in either.
#pragma once

#include <texwarp/detail/environment.hpp>
#include <texwarp/math/config.hpp>

#include "platform/function_ref.hpp"
#include "platform/progress.hpp"

namespace texwarp::detail {

/// A thread for each processor that this process may use, as far as `ulimit -v` has room for them.
int available_threads();

/// The threads that `parallel_for` uses at most, for a request where 0 means all. They are within
/// the bound of `set_num_threads`.
int thread_count(int requested);

/// Calls `body(number, worker)` for each number in [0, count), the caller taking part. `worker` is
/// below `thread_count(threads.count)`, and no two calls at once share it. The first exception that
/// `body` throws, or a cancellation, ends the loop and is thrown again here.
TEXWARP_API void parallel_for(Index count, const Threads& threads,
                              FunctionRef<void(Index, int)> body);

/// Goes up in a forked child, which has none of its parent's threads.
int fork_depth();

}  // namespace texwarp::detail
