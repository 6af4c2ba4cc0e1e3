// Where the outputs of a tile lie in the image, and in each field on the way there.
#pragma once

#include <vector>

#include "core/job.hpp"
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
void make_repeat(Job& job, const Domain& domain);

inline bool repeats(const Job& job) {
  return !job.steps.empty() && job.steps.back().kind == MapStep::Kind::repeat;
}

/// The job's fields are on the host.
Reach reach_of(const Job& job, const Domain& domain, const Box& tile, int threads);

/// The job for one tile of the output, with only those parts of the fields. `aim` completes it.
Job cut_job(const Job& job, const Box& tile, const std::vector<Box>& fields);

/// Turns the job of a tile to the window of the image that starts at `origin` and has `spec`.
void aim(Job& job, const Spec& spec, const Triple<Index>& origin);

}  // namespace texwarp::detail
