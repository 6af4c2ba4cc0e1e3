// Highway's include guard, which lets the header be included once for each instruction set.
#if defined(TEXWARP_CPU_RUN_WEIGHTS) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXWARP_CPU_RUN_WEIGHTS
#undef TEXWARP_CPU_RUN_WEIGHTS
#else
#define TEXWARP_CPU_RUN_WEIGHTS
#endif

#include <hwy/highway.h>

#include <texwarp/math/weights.hpp>

#include "cpu/blocks.hpp"

HWY_BEFORE_NAMESPACE();
namespace texwarp::detail::cpu::HWY_NAMESPACE {

/// Computes one axis's weights for a run, one output per lane. `count` is a multiple of 16.
template <class T, int Width>
void weigh_run(const AxisKernel<T>& kernel, const T* fraction, int count,
               T (&out)[Width][run_length]) {
  namespace hn = hwy::HWY_NAMESPACE;
  const hn::CappedTag<T, 16> d;
  for (int i = 0; i < count; i += hn::Lanes(d)) {
    const auto t = hn::Load(d, fraction + i);
    // Evaluates two taps' polynomials at once, which hides half the latency of Horner's rule.
    for (int k = 0; k < Width; k += 2) {
      auto even = hn::Set(d, kernel.power[kernel.degree][k]);
      auto odd = hn::Set(d, kernel.power[kernel.degree][k + 1]);
      for (int n = kernel.degree - 1; n >= 0; --n) {
        even = hn::MulAdd(even, t, hn::Set(d, kernel.power[n][k]));
        odd = hn::MulAdd(odd, t, hn::Set(d, kernel.power[n][k + 1]));
      }
      hn::Store(even, d, out[k] + i);
      hn::Store(odd, d, out[k + 1] + i);
    }
  }
}

}  // namespace texwarp::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
