// Where the outputs of a tile lie in the image, and in each field on the way there.
#pragma once

#include <vector>

#include "plan/backend.hpp"
#include "plan/tiling/box.hpp"

namespace texwarp::detail {

/// Closed intervals, which are infinite where nothing is known.
using Bounds = Triple<Interval>;

struct Reach {
  /// Holds every finite position of the tile, before they repeat.
  Bounds positions;
  /// For each step, the part of its field that the tile reads.
  std::vector<Box> fields;
};

/// Ends the job with the step of `Conventions::repeats`.
void make_repeat(Request& request);

inline bool repeats(const Request& request) {
  return !request.steps.empty() && request.steps.back().kind == MapStep::Kind::repeat;
}

/// The job's fields are on the host.
Reach reach_of(const Request& request, const Box& tile, const Threads& threads);

/// The job for one tile of the output, with only those parts of the fields. `aim` completes it.
Request cut_request(const Request& request, const Box& tile, const std::vector<Box>& fields);

/// Turns the request of a tile, which has the spec of its window, to that window at `origin`.
void aim(Request& request, const Triple<Index>& origin);

}  // namespace texwarp::detail
