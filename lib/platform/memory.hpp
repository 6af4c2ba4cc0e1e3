// How much host memory there is.
#pragma once

#include <cstddef>
#include <string>

namespace texwarp::detail::cpu {

/// The least limit, in version 1 or 2, of the control groups that the file `membership` names.
std::size_t cgroup_limit(const std::string& membership, const std::string& root);

/// The machine's, or the limit of this process's container or batch job.
std::size_t total_memory();

/// What can be had now without swapping.
std::size_t available_memory();

}  // namespace texwarp::detail::cpu
