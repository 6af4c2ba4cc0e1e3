#pragma once

#include "cpu/paths.hpp"

namespace texwarp::detail::cpu {

/// It pays for many points that are scattered over a large image.
Fit fit_binning(const Request& request);

/// The numbers of the points by brick, in the scratch.
const std::uint32_t* bin_points(const Request& request, const Queue& queue);

}  // namespace texwarp::detail::cpu
