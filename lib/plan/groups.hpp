// A batch that no path takes whole: its items differ in kind, are too many for the memory, or run
// on the CPU, where each thread takes an item through all its stages while that is in cache.
#pragma once

#include "plan/batch.hpp"
#include "plan/planner.hpp"

namespace texwarp::detail {

Route plan_groups(const Request& request, const Queue& queue, double limit);
void run_groups(const Route& route, const Request& request, const Queue& queue);

}  // namespace texwarp::detail
