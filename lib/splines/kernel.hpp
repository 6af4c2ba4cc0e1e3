#pragma once

#include "plan/backend.hpp"
#include "splines/lookup.hpp"

namespace texwarp::detail::cuda {

/// Evaluates the splines in one launch. The arrays must be 1-D and on the device. Returns the name
/// of the path, which says whether the table was in shared or global memory.
std::string_view launch_splines(const SplineLookup& line, const Queue& queue);

}  // namespace texwarp::detail::cuda
