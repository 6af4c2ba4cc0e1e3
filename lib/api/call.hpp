// What every public call does on its way out.
#pragma once

#include <new>
#include <string>

#include "core/backend.hpp"
#include "core/fail.hpp"

namespace texwarp::detail {

/// Runs `work`, so that only Error leaves the library.
template <class Work>
auto guarded(Work work) {
  try {
    return work();
  } catch (const std::bad_alloc&) {
    fail(ErrorCode::out_of_memory, "out of host memory");
  }
}

/// Makes `what` this thread's `path()`, and returns that.
const std::string& record_path(const Device& device, const std::string& what);

}  // namespace texwarp::detail
