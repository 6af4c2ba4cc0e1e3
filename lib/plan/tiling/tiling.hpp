// Plans and runs a single item in parts: tiles of its output, or bricks of its image.
#pragma once

#include "plan/planner.hpp"
#include "plan/tiling/box.hpp"

namespace texwarp::detail {

/// Throws if the smallest tile needs more than `limit` bytes.
Route plan_cut(const Request& request, const Queue& queue, double limit);

/// Parts, if the request reads so little of a large image that they are quicker than `whole`.
std::optional<Route> plan_to_read_less(const Request& request, const Route& whole,
                                       const Queue& queue);

void run_cut(const Route& route, const Request& request, const Queue& queue, std::string* path);

struct Tally {
  Index tiles = 0;
  Index bricks = 0;
  /// What the last of them ran.
  std::string ran;
};

/// Some outputs have no form as a list of points.
bool can_be_scattered(const Request& request);

/// What a brick runs, for a single point.
Request brick_request(const Request& request);

/// Does any outputs, wherever their positions lie, by sorting them into bricks of the image.
void run_scattered(const Request& request, const Request& readable, std::span<const Box> boxes,
                   const Queue& queue, Tally& tally);

/// What the parts of a request are cut from, for some of its channels.
Request some_channels(const Request& request, Index first, Index count);

}  // namespace texwarp::detail
