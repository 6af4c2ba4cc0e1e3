// The instruction sets of the CPU back end. A program that includes this links Highway.
#pragma once

// Those that lib/cpu/each_target.hpp leaves out.
#define HWY_DISABLED_TARGETS \
  (HWY_SSSE3 | HWY_AVX3_DL | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
#include <hwy/highway.h>

#include <cstdint>
#include <vector>

namespace texwarp::test {

/// Those that this machine has, the best first.
inline const std::vector<std::int64_t>& cpu_targets() {
  static const std::vector<std::int64_t> targets = hwy::SupportedAndGeneratedTargets();
  return targets;
}

/// What `path()` calls entry `rank` of `cpu_targets()`.
inline const char* cpu_target_name(std::size_t rank) {
  return hwy::TargetName(cpu_targets().at(rank));
}

/// Restricts the whole process to entry `rank` of `cpu_targets()`.
inline void select_cpu_target(std::size_t rank) {
  hwy::SetSupportedTargetsForTest(cpu_targets().at(rank));
}

}  // namespace texwarp::test
