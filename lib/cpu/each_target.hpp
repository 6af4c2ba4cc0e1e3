// Compiles the file that HWY_TARGET_INCLUDE names once for each instruction set. It is included
// again on each of those rounds, so it has no guard.

// These add build time, and no speed to code that is all floating point. Vectors whose
// length only the processor knows cannot be kept in arrays.
#ifndef HWY_DISABLED_TARGETS
#define HWY_DISABLED_TARGETS \
  (HWY_SSSE3 | HWY_AVX3_DL | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
#endif

// clang-format off
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// clang-format on
