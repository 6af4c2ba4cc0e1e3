// Runs a job, and reports its progress and warnings.
#pragma once

#include "io/job/job.hpp"
#include "io/request/audience.hpp"

namespace texwarp::io {

/// Gives all frames of `job` to `write`. Returns the milliseconds that `write` took.
double run_job(Job& job, const Audience& audience, const std::function<void(Buffer frames)>& write);

/// Warns if two images that no transform joins are of different patients or frames of reference.
void warn_of_other_coordinates(const fs::path& input, const Space& own, const fs::path& reference,
                               const Space& other, const Tell& warn);

/// Warns if no sample of the output lies in the input.
void warn_if_missed(const fs::path& input, const Job& job, const Tell& warn);

}  // namespace texwarp::io
