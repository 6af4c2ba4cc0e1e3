#include <texwarp/detail/memory_limit.hpp>

#include "cpu/memory.hpp"

std::size_t texwarp::detail::host_memory_limit() { return cpu::total_memory_with_swap(); }
