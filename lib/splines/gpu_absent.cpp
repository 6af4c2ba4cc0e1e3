// Splines in a build without CUDA, where no call gets as far as choosing a GPU.
#include "core/fail.hpp"
#include "cuda/backend.hpp"
#include "splines/gpu.hpp"

namespace texwarp::detail::cuda {

std::unique_ptr<SplineCopies> make_spline_copies(const std::vector<char>& /*table*/) { return {}; }

std::vector<std::byte> download_packed(const Array& /*array*/, const Context& /*context*/) {
  fail(ErrorCode::no_device, "knots or values are in device memory, but ", why_absent());
}

}  // namespace texwarp::detail::cuda
