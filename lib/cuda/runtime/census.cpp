#include "cuda/runtime/census.hpp"

#include <algorithm>
#include <atomic>

#include "core/fail.hpp"
#include "cuda/runtime/runtime.hpp"
#include "plan/backend.hpp"
#include "platform/thread_pool.hpp"

namespace texwarp::detail::cuda {
namespace {

/// Before Volta there is no `__grid_constant__`, and a kernel's parameters must fit in 4 KB.
constexpr int oldest_possible_architecture = 70;

/// The `fork_depth()` of the process that initialised CUDA, or -1 if none has.
std::atomic<int> starting_depth{-1};

struct Census {
  /// For each GPU, the reason why it cannot be used; empty if it can.
  std::vector<std::string> why_unfit;
  /// The reason why no GPU can be used; empty if at least one can.
  std::string why_none;
  int first_fit = 0;
};

std::string why_unfit(int ordinal, int driver) {
  const auto attribute = [&](cudaDeviceAttr which) {
    int value = 0;
    ignore(cudaDeviceGetAttribute(&value, which, ordinal));
    return value;
  };
  const int own = 10 * attribute(cudaDevAttrComputeCapabilityMajor) +
                  attribute(cudaDevAttrComputeCapabilityMinor);
  const std::string intro = "the GPU's architecture is " + std::to_string(own) + ", but texwarp ";
  if (own < oldest_possible_architecture) {
    return intro + "needs " + std::to_string(oldest_possible_architecture) + " or later";
  }
  if (own < oldest_architecture()) {
    return intro + "was built for " + std::to_string(oldest_architecture()) +
           " and later; build it with CUDAARCHS=" + std::to_string(own);
  }
  // A driver can run machine code from a newer toolkit, but cannot compile that toolkit's PTX.
  if (needs_ptx(own) && driver < CUDART_VERSION) {
    return intro + "has only PTX for it, which is too new for the driver; update the driver, or " +
           "build with CUDAARCHS=" + std::to_string(own);
  }
  return attribute(cudaDevAttrMemoryPoolsSupported) != 0
             ? ""
             : "the GPU lacks stream-ordered memory pools, as some virtual GPUs do";
}

Census take_census() {
  int devices = 0;
  int driver = 0;
  const cudaError_t status = cudaGetDeviceCount(&devices);
  ignore(status);
  ignore(cudaDriverGetVersion(&driver));
  if (status != cudaSuccess || devices == 0) {
    return {.why_none = driver == 0 ? "no NVIDIA driver is installed" : cudaGetErrorString(status)};
  }
  starting_depth = fork_depth();
  Census census;
  for (int ordinal = 0; ordinal < devices; ++ordinal) {
    census.why_unfit.push_back(why_unfit(ordinal, driver));
  }
  const auto fit = std::ranges::find(census.why_unfit, "");
  census.first_fit = static_cast<int>(fit - census.why_unfit.begin());
  census.why_none = census.first_fit < devices ? "" : census.why_unfit[0];
  return census;
}

/// Never destroyed, because the destructor of a caller's static object may still need it.
const Census& census() {
  static const auto* const counted = new Census(take_census());
  return *counted;
}

}  // namespace

bool is_forked_child() { return starting_depth >= 0 && starting_depth != fork_depth(); }

std::string why_absent() {
  return is_forked_child()
             ? "CUDA was started before this process was forked, and does not survive a fork"
             : census().why_none;
}

int usable_ordinal(int ordinal) {
  const auto refuse_device = [&](const auto&... why) {
    fail(ErrorCode::no_device, "device ", Device::cuda(ordinal).name(),
         " is not available: ", why...);
  };
  if (const std::string why = why_absent(); !why.empty()) {
    refuse_device(why);
  }
  const std::vector<std::string>& why_unfit = census().why_unfit;
  if (ordinal < 0) {
    check(cudaGetDevice(&ordinal), "asking for the current device");
    return why_unfit[ordinal].empty() ? ordinal : census().first_fit;
  }
  if (ordinal >= std::ssize(why_unfit)) {
    refuse_device("there are only ", why_unfit.size(), " GPU(s)");
  }
  if (!why_unfit[ordinal].empty()) {
    refuse_device(why_unfit[ordinal]);
  }
  return ordinal;
}

std::vector<DeviceInfo> describe() {
  std::vector<DeviceInfo> list;
  for (int ordinal = 0; !is_forked_child() && ordinal < std::ssize(census().why_unfit); ++ordinal) {
    if (census().why_unfit[ordinal].empty()) {
      cudaDeviceProp properties{};
      check(cudaGetDeviceProperties(&properties, ordinal), "reading the device's properties");
      list.push_back({Device::cuda(ordinal), properties.name, properties.totalGlobalMem});
    }
  }
  return list;
}

}  // namespace texwarp::detail::cuda
