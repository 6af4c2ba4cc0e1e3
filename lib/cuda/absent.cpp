// Stands in for the CUDA back end in a build without CUDA.
#include "core/fail.hpp"
#include "plan/backend.hpp"

namespace texwarp::detail::cuda {

std::string why_absent() { return "this build of texwarp was made without CUDA"; }

std::vector<DeviceInfo> describe() { return {}; }

const Backend& backend(int ordinal) {
  fail(ErrorCode::no_device, "device ", Device::cuda(ordinal).name(),
       " is not available: ", why_absent());
}

void release_cached_memory() {}

}  // namespace texwarp::detail::cuda
