// A process-wide limit on the number of CPU threads per call.
#pragma once

#include <texwarp/detail/export.hpp>

namespace texwarp {

/// Limits every later call in this process to `count` CPU threads, whatever its options say. This
/// replaces the limit from `OMP_NUM_THREADS`; a count of 0 restores that one.
TEXWARP_API void set_num_threads(int count);

/// The number of CPU threads available to a call whose `Options::threads` is 0.
TEXWARP_API int get_num_threads();

}  // namespace texwarp
