// Bounds the positions that a tile of the output reads, in the image and in each field of the
// transform. It carries intervals through the steps of the chain.
#pragma once

#include <vector>

#include "plan/backend.hpp"
#include "plan/tiling/box.hpp"

namespace texwarp::detail {

/// Closed intervals, which are infinite where nothing is known.
using Bounds = Triple<Interval>;

struct Reach {
  /// Contains every finite position of the tile, before any `repeat` step wraps it.
  Bounds positions;
  /// For each step, the part of its field that the tile reads.
  std::vector<Box> fields;
};

/// Appends the step that implements `Conventions::repeats`, or updates its periods if it is there.
void make_repeat(Request& request);

inline bool repeats(const Request& request) {
  return !request.steps.empty() && request.steps.back().kind == MapStep::Kind::repeat;
}

/// The request's fields must be readable on the host.
Reach reach_of(const Request& request, const Box& tile, const Threads& threads);

/// The request for one tile of the output, with each field cropped to its box in `fields`. `aim`
/// must then be called on it.
Request cut_request(const Request& request, const Box& tile, const std::vector<Box>& fields);

/// Makes a tile's positions relative to its window of the image, which starts at `origin`, and
/// replans its passes. The request's spec must already describe the window.
void aim(Request& request, const Triple<Index>& origin);

}  // namespace texwarp::detail
