// The window of the image that a tile reads. It is an image of its own with the same boundary:
// wherever a position or its halo passes an edge, the window has that edge too, and the edges that
// were cut are out of reach. So back ends need to know nothing about tiles.
#pragma once

#include <texwarp/detail/region.hpp>

#include "plan/tiling/reach.hpp"

namespace texwarp::detail {

/// The samples on each side of a position that can change its result.
Triple<Index> halo_of(const Request& request);

Region region_of(const Request& request, const Bounds& positions);

/// The most samples that a region has on axis `a`, for positions that are `span` apart.
Index longest_region(const Spec& spec, const Triple<Index>& halo, int a, double span);

/// Runs a tile on the window that its positions read, or on its store, and sets `ran`. False, with
/// nothing done, if that does not fit the scratch.
bool run_on_window(Request tile, const Bounds& positions, const Queue& queue, std::string& ran);

}  // namespace texwarp::detail
