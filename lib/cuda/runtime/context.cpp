#include "cuda/runtime/context.hpp"

#include <cuda.h>

#include "core/fail.hpp"
#include "cuda/runtime/runtime.hpp"
#include "platform/gpu_driver.hpp"

namespace texwarp::detail::cuda {
namespace {

/// A driver function that is looked up by name, because the library must load on machines without a
/// driver. The CUDA runtime has already loaded the driver by then.
template <class... Arguments>
class DriverCall {
 public:
  explicit DriverCall(const char* name) noexcept
      : function_(reinterpret_cast<Function>(driver_function(name))) {}

  CUresult operator()(Arguments... arguments) const {
    return function_ != nullptr ? function_(arguments...) : CUDA_ERROR_NOT_SUPPORTED;
  }

 private:
  using Function = CUresult (*)(Arguments...);
  Function function_;
};

struct Driver {
  DriverCall<CUcontext*> current{"cuCtxGetCurrent"};
  DriverCall<CUdevice*> current_device{"cuCtxGetDevice"};
  DriverCall<CUcontext, unsigned long long*> context_id{"cuCtxGetId"};
  DriverCall<CUcontext> push{"cuCtxPushCurrent_v2"};
  DriverCall<CUcontext*> pop{"cuCtxPopCurrent_v2"};
  DriverCall<CUdevice*, int> device{"cuDeviceGet"};
  DriverCall<CUcontext*, CUdevice> retain_primary{"cuDevicePrimaryCtxRetain"};
  DriverCall<unsigned, CUpointer_attribute*, void**, CUdeviceptr> pointer_attributes{
      "cuPointerGetAttributes"};
};

const Driver& driver() {
  static const Driver calls;
  return calls;
}

/// The runtime and the driver use the same error numbers.
void check_driver(CUresult status, std::string_view doing) {
  check(static_cast<cudaError_t>(status), doing);
}

CUdevice device_of(int ordinal) {
  CUdevice device = 0;
  check_driver(driver().device(&device, ordinal), "finding the device");
  return device;
}

/// Returns 0 for memory that has been freed. This uses `cuPointerGetAttributes` because the call
/// for a single attribute fails on such memory, and memcheck reports the failure.
unsigned long long allocation_id(const void* memory) {
  unsigned long long id = 0;
  CUpointer_attribute which = CU_POINTER_ATTRIBUTE_BUFFER_ID;
  void* value = &id;
  driver().pointer_attributes(1, &which, &value, reinterpret_cast<CUdeviceptr>(memory));
  return id;
}

}  // namespace

std::optional<GpuContext> GpuContext::current_on(int ordinal) {
  GpuContext context;
  CUdevice device = 0;
  const bool found = driver().current(&context.handle_) == CUDA_SUCCESS &&
                     context.handle_ != nullptr &&
                     driver().context_id(nullptr, &context.id_) == CUDA_SUCCESS &&
                     driver().current_device(&device) == CUDA_SUCCESS;
  return found && device == device_of(ordinal) ? std::optional(context) : std::nullopt;
}

GpuContext GpuContext::primary(int ordinal) {
  GpuContext context;
  check_driver(driver().retain_primary(&context.handle_, device_of(ordinal)),
               "starting the device");
  check_driver(driver().context_id(context.handle_, &context.id_), "starting the device");
  return context;
}

void GpuContext::watch() {
  check(cudaMalloc(&marker_, 1), "starting the device");
  marker_id_ = allocation_id(marker_);
}

bool GpuContext::is_alive() const {
  return marker_ == nullptr || allocation_id(marker_) == marker_id_;
}

DeviceScope::DeviceScope(const GpuContext& context) {
  if (!context.is_alive()) {
    fail(ErrorCode::device_failure,
         "the CUDA context that holds this object's data has been destroyed, or its device reset");
  }
  if (CUcontext current = nullptr;
      driver().current(&current) != CUDA_SUCCESS || current != context.handle_) {
    check_driver(driver().push(context.handle_), "entering the CUDA context");
    pushed_ = true;
  }
  ignore(cudaThreadExchangeStreamCaptureMode(&capture_mode_));
}

DeviceScope::~DeviceScope() {
  ignore(cudaThreadExchangeStreamCaptureMode(&capture_mode_));
  if (CUcontext left = nullptr; pushed_) {
    driver().pop(&left);
  }
}

}  // namespace texwarp::detail::cuda
