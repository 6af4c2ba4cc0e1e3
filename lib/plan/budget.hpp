#pragma once

#include <texwarp/options.hpp>

namespace texwarp::detail {

/// In bytes, from the options or `TEXWARP_MEMORY_BUDGET`; infinite if neither sets one.
double memory_budget(const Options& options);

}  // namespace texwarp::detail
