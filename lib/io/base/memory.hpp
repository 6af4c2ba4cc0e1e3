// Checks a size against the available memory before it is allocated. Linux overcommits: the
// allocation succeeds, and the process is killed later, when it touches the pages.
#pragma once

#include <string>

namespace texwarp::io {

/// Throws "`what` needs 3.2 GB of memory, but ..." unless `bytes` more fit within each limit: the
/// machine's memory and swap, the process's control group, and `ulimit -v` and `-d`.
void expect_memory(double bytes, const std::string& what);

}  // namespace texwarp::io
