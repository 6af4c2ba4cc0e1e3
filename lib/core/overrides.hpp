// Lets tests and benchmarks force the choices that the library otherwise makes itself.
#pragma once

#include "core/test_api.hpp"

namespace texwarp::detail {

/// Each name appears in `path()` when that sampler ran, as do "discrete" (nearest and label) and
/// "hardware". A sampler that cannot do the job leaves the choice to the library.
enum class Sampler {
  automatic,
  general,    ///< Run-time tap loops; the one that settles non-finite results for the others.
  gather,     ///< Each output fetches its own taps: texture gathers, global loads or CPU SIMD.
  tiles,      ///< GPU: affine grids in float, 2-D and 3-D, 2 to 8 taps, through shared memory.
  separable,  ///< Axis-aligned grids, as 1-D passes.
  marching,  ///< GPU: axis-aligned 3-D grids in float, up to 4 taps, the passes fused in registers.
};

/// Of GPU coefficients in float; `path()` says "texture" or "linear memory".
enum class Storage { automatic, texture, linear };

/// Of batches; `path()` says "binned".
enum class Binning { automatic, always, never };

struct Overrides {
  Sampler sampler = Sampler::automatic;
  Storage storage = Storage::automatic;
  Binning binning = Binning::automatic;
  /// The CPU counts host arrays against a memory budget, and so cuts jobs as a GPU does.
  bool tiles_as_on_gpu = false;
};

/// Of the calling thread.
TEXWARP_TEST_API Overrides& overrides();

class ScopedOverrides {
 public:
  explicit ScopedOverrides(const Overrides& forced) : saved_(overrides()) { overrides() = forced; }
  ScopedOverrides(const ScopedOverrides&) = delete;
  ScopedOverrides& operator=(const ScopedOverrides&) = delete;
  ~ScopedOverrides() { overrides() = saved_; }

 private:
  Overrides saved_;
};

/// Restricts the CPU back end to the `rank`-th best instruction set that this machine has, for the
/// whole process. Returns false, and lifts the restriction, if there are not that many.
TEXWARP_TEST_API bool select_cpu_target(int rank);

}  // namespace texwarp::detail
