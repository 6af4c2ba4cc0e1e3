// Runs a job, and tells the user how it goes.
#pragma once

#include "io/job/job.hpp"
#include "messages.hpp"
#include "progress.hpp"

namespace texwarp::cli {

/// Gives all frames of `job` to `write`. Returns the milliseconds that `write` took.
double run_job(Job& job, ProgressBar& progress, const std::function<void(Buffer frames)>& write);

/// Warns if two images that no transform joins are of different patients or frames of reference.
void warn_of_other_coordinates(const std::filesystem::path& input, const Space& own,
                               const std::filesystem::path& reference, const Space& other);

/// Warns if no sample of the output lies in the input.
void warn_if_missed(const std::filesystem::path& input, const Job& job);

/// The lines of -v for the prefilter and the sampling.
std::string sampling_lines(const JobTimes& times);

}  // namespace texwarp::cli
