// Makes Highway compile the file named by HWY_TARGET_INCLUDE once for each instruction set. This
// header is included again in each of those passes, so it has no include guard.

// SSSE3 and AVX3_DL add build time, but no speed to floating-point code. The vectors of SVE and RVV
// have no fixed size, so they cannot be kept in arrays.
#if defined(TEXWARP_QUICK_BUILD) && defined(__x86_64__)
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SSE4 | HWY_AVX3 | HWY_AVX3_DL)
#elif !defined(HWY_DISABLED_TARGETS)
#define HWY_DISABLED_TARGETS \
  (HWY_SSSE3 | HWY_AVX3_DL | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
#endif

// clang-format off
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// clang-format on
