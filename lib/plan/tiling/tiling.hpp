// Plans and runs a single item in parts: tiles of its output, or bricks of its image.
#pragma once

#include "plan/planner.hpp"
#include "plan/tiling/box.hpp"

namespace texwarp::detail {

/// Throws if the smallest tile needs more than `limit` bytes.
Route plan_cut(const Request& request, const Queue& queue, double limit);

/// A route of tiles or bricks, if the request reads so little of a large image that those are
/// quicker than `whole`.
std::optional<Route> plan_to_read_less(const Request& request, const Route& whole,
                                       const Queue& queue);

void run_cut(const Route& route, const Request& request, const Queue& queue, std::string* path);

struct Tally {
  Index tiles = 0;
  Index bricks = 0;
  /// The path that the latest tile or brick ran.
  std::string ran;
};

/// Whether the outputs can be computed as a list of points, which bricks require.
bool can_be_scattered(const Request& request);

/// The request that each brick runs, set up for a single placeholder point.
Request brick_request(const Request& request);

/// Computes the outputs in `boxes`, wherever their positions lie, by sorting them into bricks of
/// the image. `readable` is the request with its points and fields on the host.
void run_scattered(const Request& request, const Request& readable, std::span<const Box> boxes,
                   const Queue& queue, Tally& tally);

/// The request for `count` channels starting at `first`, ready to be cut into tiles or bricks.
Request some_channels(const Request& request, Index first, Index count);

}  // namespace texwarp::detail
