// Marks what only tests and benchmarks call from outside. A build without them does not export it.
#pragma once

#include <texwarp/detail/export.hpp>

#if defined(TEXWARP_EXPORT_TEST_API)
#define TEXWARP_TEST_API TEXWARP_API
#else
#define TEXWARP_TEST_API
#endif
