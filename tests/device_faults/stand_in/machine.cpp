// Handles, devices and errors.
#include "device_faults/stand_in/machine.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <utility>

#include "device_faults/stage.hpp"

bool texwarp::test::kernels_run() { return false; }

namespace texwarp::test::stand_in {
namespace {

unsigned long long ids = 0;

}  // namespace

void require(bool condition, const char* otherwise) {
  if (!condition) {
    std::fprintf(stderr, "CUDA was misused: %s\n", otherwise);
    std::abort();
  }
}

void start(Gpu& gpu) { gpu.id = gpu.id != 0 ? gpu.id : ++ids; }

void* create(Kind kind, std::size_t bytes, Handle* parent) {
  constexpr std::size_t alignment = 256;
  std::size_t room = bytes + alignment;
  void* const block = std::calloc(room, 1);
  void* address = block;
  std::align(alignment, bytes, address, room);
  handles[address] = {.kind = kind,
                      .gpu = current_gpu(),
                      .id = ++ids,
                      .bytes = bytes,
                      .parent = parent,
                      .block = block};
  if (parent != nullptr) {
    ++parent->children;
  }
  return address;
}

Handle& find(const void* handle, Kind kind) {
  const auto found = handles.find(handle);
  require(found != handles.end() && found->second.kind == kind, "a handle is stale");
  require(found->second.gpu == current_gpu(), "a handle is of another context");
  return found->second;
}

void destroy(const void* handle, Kind kind) {
  const Handle& found = find(handle, kind);
  require(found.children == 0, "a handle is destroyed while others depend on it");
  if (found.parent != nullptr) {
    --found.parent->children;
  }
  std::free(found.block);
  handles.erase(handle);
}

Handles::iterator allocation_at(const void* address) {
  auto found = handles.upper_bound(address);
  if (found == handles.begin()) {
    return handles.end();
  }
  --found;
  const bool holds = found->second.kind <= Kind::pinned &&
                     address < static_cast<const char*>(found->first) + found->second.bytes;
  return holds ? found : handles.end();
}

}  // namespace texwarp::test::stand_in

using namespace texwarp::test::stand_in;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

cudaError_t cudaGetLastError() { return std::exchange(last_error, cudaSuccess); }

const char* cudaGetErrorString(cudaError_t status) {
  return status == cudaErrorMemoryAllocation ? "out of memory" : "an error of the stand-in";
}

cudaError_t cudaDriverGetVersion(int* version) {
  *version = CUDART_VERSION;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int* count) {
  *count = gpus.size();
  return cudaSuccess;
}

cudaError_t cudaGetDevice(int* ordinal) {
  *ordinal = current_gpu() != nullptr ? current_gpu() - gpus.data() : 0;
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int ordinal) {
  const std::scoped_lock lock(mutex);
  bind(&gpus.at(ordinal));
  return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr which, int ordinal) {
  const Gpu& gpu = gpus.at(ordinal);
  *value = which == cudaDevAttrComputeCapabilityMajor ? gpu.architecture / 10
           : which == cudaDevAttrComputeCapabilityMinor
               ? gpu.architecture % 10
               : which == cudaDevAttrMemoryPoolsSupported && gpu.has_pools;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int ordinal) {
  const Gpu& gpu = gpus.at(ordinal);
  cudaDeviceProp& p = *properties = {.name = "stand-in"};
  p.totalGlobalMem = gpu.memory;
  p.multiProcessorCount = 40;
  p.sharedMemPerBlock = 48 << 10;
  p.sharedMemPerMultiprocessor = gpu.shared << 10U;
  p.reservedSharedMemPerBlock = gpu.reserved_shared << 10U;
  p.sharedMemPerBlockOptin = p.sharedMemPerMultiprocessor - p.reservedSharedMemPerBlock;
  for (int a = 0; a < 3; ++a) {
    p.maxTexture3D[a] = p.maxSurface3D[a] = 16384;
    p.maxTexture2DLayered[a] = p.maxSurface2DLayered[a] = a < 2 ? 32768 : 2048;
  }
  return cudaSuccess;
}

/// Pools and their memory belong to the device, and stay.
cudaError_t cudaDeviceReset() {
  const std::scoped_lock lock(mutex);
  Gpu& gpu = *current_gpu();
  std::erase_if(handles, [&](const auto& entry) {
    const Handle& handle = entry.second;
    const bool goes =
        handle.gpu == &gpu && handle.kind != Kind::pool && handle.kind != Kind::pooled;
    if (goes) {
      gpu.used -= handle.kind == Kind::pinned ? 0 : handle.bytes;
      std::free(handle.block);
    }
    return goes;
  });
  gpu.id = 0;
  gpu.fault = cudaSuccess;
  return cudaSuccess;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
