// A bound on the CPU threads of every call.
#pragma once

#include <texwarp/detail/export.hpp>

namespace texwarp {

/// No later call in this process uses more, whatever its options say. It takes the place of
/// `OMP_NUM_THREADS`, and 0 goes back to that.
TEXWARP_API void set_num_threads(int count);

/// The threads of a call whose options name none.
TEXWARP_API int get_num_threads();

}  // namespace texwarp
