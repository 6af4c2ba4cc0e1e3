// Converts a failed host allocation into an `Error`, as every public call must.
#pragma once

#include <new>
#include <stdexcept>

#include "core/fail.hpp"

namespace texwarp::detail {

/// Constructed in advance, since constructing an `Error` allocates memory but copying one does not.
// NOLINTNEXTLINE(bugprone-throwing-static-initialization)
inline const Error lack_of_host_memory(ErrorCode::out_of_memory, "out of host memory");

/// Runs `work`, and turns `std::bad_alloc` and `std::length_error` into an out-of-memory `Error`.
template <class Work>
auto guarded(Work work) {
  try {
    return work();
  } catch (const std::bad_alloc&) {
    throw Error(lack_of_host_memory);
  } catch (const std::length_error&) {
    throw Error(lack_of_host_memory);
  }
}

}  // namespace texwarp::detail
