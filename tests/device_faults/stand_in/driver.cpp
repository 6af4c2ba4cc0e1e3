// The calls that the library looks up in libcuda.so.1, and each thread's stack of contexts.
#include <cuda.h>

#include <string_view>

#include "device_faults/stand_in/machine.hpp"

namespace texwarp::test::stand_in {
namespace {

/// Entry 0 is for a thread that has pushed none.
thread_local std::array<Gpu*, 8> stack;
thread_local std::size_t top = 0;

CUresult get_current(CUcontext* context) {
  *context = current_gpu();
  return CUDA_SUCCESS;
}

CUresult get_device(CUdevice* device) { return static_cast<CUresult>(cudaGetDevice(device)); }
CUresult get_count(int* count) { return static_cast<CUresult>(cudaGetDeviceCount(count)); }

CUresult device_of(CUdevice* device, int ordinal) {
  *device = ordinal;
  return CUDA_SUCCESS;
}

CUresult get_id(CUcontext context, unsigned long long* id) {
  const std::scoped_lock lock(mutex);
  *id = (context != nullptr ? context : current_gpu())->id;
  return *id != 0 ? CUDA_SUCCESS : CUDA_ERROR_CONTEXT_IS_DESTROYED;
}

CUresult push(CUcontext context) {
  stack.at(++top) = context;
  return CUDA_SUCCESS;
}

CUresult pop(CUcontext* context) {
  require(top > 0, "a context is popped that was not pushed");
  *context = stack[top--];
  return CUDA_SUCCESS;
}

CUresult retain_primary(CUcontext* context, CUdevice device) {
  const std::scoped_lock lock(mutex);
  *context = &gpus.at(device);
  start(**context);
  return CUDA_SUCCESS;
}

/// It answers only what the library asks.
CUresult get_attributes(unsigned count, const CUpointer_attribute* which, void** values,
                        const void* address) {
  const std::scoped_lock lock(mutex);
  const auto found = allocation_at(address);
  for (unsigned i = 0; i < count && found != handles.end(); ++i) {
    const Handle& memory = found->second;
    if (which[i] == CU_POINTER_ATTRIBUTE_MEMORY_TYPE) {
      *static_cast<int*>(values[i]) =
          memory.kind == Kind::pinned ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
    } else if (which[i] == CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL) {
      *static_cast<int*>(values[i]) = static_cast<int>(memory.gpu - gpus.data());
    } else if (which[i] == CU_POINTER_ATTRIBUTE_BUFFER_ID) {
      *static_cast<unsigned long long*>(values[i]) = memory.id;
    }
  }
  return CUDA_SUCCESS;
}

template <class Function>
std::pair<std::string_view, void*> entry(std::string_view name, Function* function) {
  return {name, reinterpret_cast<void*>(function)};
}

}  // namespace

Gpu* current_gpu() { return stack[top]; }

void bind(Gpu* gpu) {
  start(*gpu);
  stack[top] = gpu;
}

extern "C" void* __wrap_dlopen(const char* name, int /*flags*/) {
  require(std::string_view(name) == "libcuda.so.1", "the stand-in is no other library");
  return &gpus;
}

extern "C" void* __wrap_dlsym(void* /*library*/, const char* name) {
  for (const auto& [known, function] :
       {entry("cuCtxGetCurrent", get_current), entry("cuCtxGetDevice", get_device),
        entry("cuCtxGetId", get_id), entry("cuCtxPushCurrent_v2", push),
        entry("cuCtxPopCurrent_v2", pop), entry("cuDeviceGet", device_of),
        entry("cuDeviceGetCount", get_count), entry("cuDevicePrimaryCtxRetain", retain_primary),
        entry("cuPointerGetAttributes", get_attributes)}) {
    if (known == name) {
      return function;
    }
  }
  require(false, "the stand-in lacks a call of the driver");
  return nullptr;
}

}  // namespace texwarp::test::stand_in
