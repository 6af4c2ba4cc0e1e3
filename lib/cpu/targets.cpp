#include "cpu/targets.hpp"

#include "core/overrides.hpp"

#define HWY_TARGET_INCLUDE "cpu/targets.cpp"
#include "cpu/each_target.hpp"

namespace texwarp::detail::cpu::HWY_NAMESPACE {
const char* own_name() { return hwy::TargetName(HWY_TARGET); }
}  // namespace texwarp::detail::cpu::HWY_NAMESPACE

#if HWY_ONCE
namespace texwarp::detail {
namespace cpu {

HWY_EXPORT(own_name);

const char* target_name() { return HWY_DYNAMIC_DISPATCH(own_name)(); }

}  // namespace cpu

bool select_cpu_target(int rank) {
  hwy::SetSupportedTargetsForTest(0);
  const auto targets = hwy::SupportedAndGeneratedTargets();
  const bool exists = rank >= 0 && rank < std::ssize(targets);
  hwy::SetSupportedTargetsForTest(exists ? targets[rank] : 0);
  return exists;
}

}  // namespace texwarp::detail
#endif
