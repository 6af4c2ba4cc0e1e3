// Lets tests and benchmarks force the choices that the GPU's spline kernel otherwise makes itself.
#pragma once

#include <texwarp/detail/export.hpp>

namespace texwarp::detail {

/// Where the kernel reads the table; `path()` names it. One too large stays in global memory.
enum class TableMemory { automatic, shared, global };

struct SplineOverrides {
  TableMemory memory = TableMemory::automatic;
  /// Queries that a thread loads ahead, for float64 from shared memory: 1, 2, 4 or 6.
  int ahead = 4;
  /// Blocks, as a multiple of those that the GPU runs at once.
  int waves = 1;
};

/// Of the calling thread.
TEXWARP_API SplineOverrides& spline_overrides();

}  // namespace texwarp::detail
