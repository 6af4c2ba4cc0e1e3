#include "cpu/paths.hpp"

#define HWY_TARGET_INCLUDE "cpu/targets.cpp"
#include "cpu/each_target.hpp"

namespace texwarp::detail::cpu::HWY_NAMESPACE {
const char* own_name() { return hwy::TargetName(HWY_TARGET); }
}  // namespace texwarp::detail::cpu::HWY_NAMESPACE

#if HWY_ONCE
namespace texwarp::detail::cpu {

HWY_EXPORT(own_name);

const char* target_name() { return HWY_DYNAMIC_DISPATCH(own_name)(); }

}  // namespace texwarp::detail::cpu
#endif
