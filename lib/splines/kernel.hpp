#pragma once

#include "plan/backend.hpp"
#include "splines/lookup.hpp"

namespace texwarp::detail::cuda {

/// One launch, for 1-D arrays on the device. Returns where it put the table, for `path()`.
std::string_view launch_splines(const SplineLookup& line, const Queue& queue);

}  // namespace texwarp::detail::cuda
