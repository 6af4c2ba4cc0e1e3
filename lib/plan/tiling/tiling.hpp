// Runs a job within the memory that it may take: whole if that fits, and otherwise in parts.
#pragma once

#include <chrono>

#include "plan/tiling/cutting.hpp"

namespace texwarp::detail {

/// Records the job's path, and returns that. `load_time` grows by what the host
/// spent on loading the image, if it did so in one piece.
const std::string& run_within_memory(const Work& work, const Options& options, const Place& place,
                                     std::chrono::steady_clock::duration* load_time = nullptr);

}  // namespace texwarp::detail
