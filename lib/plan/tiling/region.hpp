// Finds the window of the image that a tile reads. The window is treated as an image of its own,
// with the same boundary rule. Wherever a position or its halo crosses an edge of the image, the
// window has that edge too, and no tap reaches its other edges. So back ends need to know nothing
// about tiles.
#pragma once

#include <texwarp/detail/region.hpp>

#include "plan/tiling/reach.hpp"

namespace texwarp::detail {

/// The samples on each side of a position that can change its result.
Triple<Index> halo_of(const Request& request);

Region region_of(const Request& request, const Bounds& positions);

/// The most samples that a region has on axis `a`, for positions that are `span` apart.
Index longest_region(const Spec& spec, const Triple<Index>& halo, int a, double span);

/// Runs a tile on the window that its positions read, or on its store, and sets `ran` to the path's
/// description. Returns false, having done nothing, if that does not fit in the scratch.
bool run_on_window(Request tile, const Bounds& positions, const Queue& queue, std::string& ran);

}  // namespace texwarp::detail
