// How much host memory there is.
#pragma once

#include <cstddef>
#include <string>

namespace texwarp::detail::cpu {

/// The lowest memory limit, in bytes, of the control groups (version 1 or 2) listed in the file
/// `membership`. `root` is where the groups are mounted.
std::size_t cgroup_limit(const std::string& membership, const std::string& root);

/// The machine's RAM in bytes, or the limit of this process's container or batch job if lower.
std::size_t total_memory();

/// The bytes that can be allocated now without swapping.
std::size_t available_memory();

}  // namespace texwarp::detail::cpu
