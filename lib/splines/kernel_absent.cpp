// A build without CUDA, where no call gets as far as choosing a GPU.
#include "splines/kernel.hpp"

namespace texwarp::detail::cuda {

std::string_view launch_splines(const SplineLookup& /*line*/, const Queue& /*queue*/) {
  fail(ErrorCode::no_device, why_absent());
}

}  // namespace texwarp::detail::cuda
