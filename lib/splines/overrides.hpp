// Lets tests and benchmarks force the choices that the GPU's spline kernel otherwise makes itself.
#pragma once

#include "core/test_api.hpp"

namespace texwarp::detail {

/// Where the kernel reads the table; `path()` names it. One too large stays in global memory.
enum class TableMemory { automatic, shared, global };

struct SplineOverrides {
  TableMemory memory = TableMemory::automatic;
};

/// Of the calling thread.
TEXWARP_TEST_API SplineOverrides& spline_overrides();

}  // namespace texwarp::detail
