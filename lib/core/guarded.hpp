// Turns a lack of host memory into an Error, as every public call does on its way out.
#pragma once

#include <new>
#include <stdexcept>

#include "core/fail.hpp"

namespace texwarp::detail {

/// Made beforehand, since copying an Error allocates nothing and making one does.
// NOLINTNEXTLINE(bugprone-throwing-static-initialization)
inline const Error lack_of_host_memory(ErrorCode::out_of_memory, "out of host memory");

/// Runs `work`, so that only Error comes out of it.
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
