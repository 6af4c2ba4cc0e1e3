// One persistent pool of threads for the process. It is safe to use after a fork, and from many
// threads at once. oneTBB and OpenMP are not: PyTorch's data loaders fork, and a child would hang
// in either.
#pragma once

#include <texwarp/detail/environment.hpp>
#include <texwarp/math/config.hpp>

#include "platform/function_ref.hpp"
#include "platform/progress.hpp"

namespace texwarp::detail {

/// One thread for each processor that this process may use, or fewer if `ulimit -v` lacks room.
int available_threads();

/// The most threads that `parallel_for` uses when `requested` are asked for, where 0 means all. The
/// result never exceeds the limit given to `set_num_threads`.
int thread_count(int requested);

/// Calls `body(number, worker)` for each number in [0, count). The calling thread takes part.
/// `worker` is below `thread_count(threads.count)`, and differs between concurrent calls. The first
/// exception from `body`, or a cancellation, ends the loop and is rethrown here.
TEXWARP_API void parallel_for(Index count, const Threads& threads,
                              FunctionRef<void(Index, int)> body);

/// A counter that increases in a forked child. A change means that the parent's threads are gone.
int fork_depth();

}  // namespace texwarp::detail
