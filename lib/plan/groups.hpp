// Splits a batch into groups of items when no path can run it whole. That happens if the items
// differ in kind, if they do not all fit in memory, or on the CPU, where each thread takes one item
// through all its stages while that item is in cache.
#pragma once

#include "plan/batch.hpp"
#include "plan/planner.hpp"

namespace texwarp::detail {

Route plan_groups(const Request& request, const Queue& queue, double limit);
void run_groups(const Route& route, const Request& request, const Queue& queue);

}  // namespace texwarp::detail
