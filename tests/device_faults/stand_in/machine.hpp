// A stand-in for the CUDA runtime and driver, to test the back end's host code without a GPU.
// Memory is the host's and copies are real, but KERNELS DO NOT RUN, so no value can be checked. It
// aborts the program on what CUDA leaves undefined: a handle that is stale or of another context, a
// copy out of range, a launch past the device's limits. It does not know a kernel's static shared
// memory, nor whether two streams are ordered.
#pragma once

#include <cuda_runtime_api.h>

#include <array>
#include <cstddef>
#include <map>
#include <memory_resource>
#include <mutex>

/// A GPU and its primary context, which is the only one that it has.
struct CUctx_st {
  /// In KB. The first is of a multiprocessor, and the second what CUDA keeps of it for each block.
  std::size_t shared = 228;
  std::size_t reserved_shared = 1;
  /// By default later than any that the library may have been built for.
  int architecture = 990;
  bool has_pools = true;
  std::size_t memory = std::size_t{256} << 20U;

  std::size_t used = 0;
  /// Of the context; 0 until it starts, and after a reset.
  unsigned long long id = 0;
  /// What every call returns after a kernel has faulted.
  cudaError_t fault = cudaSuccess;
  long launches = 0;
};

namespace texwarp::test::stand_in {

using Gpu = CUctx_st;

/// A test may change one before the library first looks at it.
inline std::array<Gpu, 8> gpus;

/// Null for a thread that has no context.
Gpu* current_gpu();

// The rest is for the stand-in's own files.

enum class Kind { memory, pooled, pinned, array, texture, surface, event, stream, pool };

struct Handle {
  Kind kind;
  Gpu* gpu;
  unsigned long long id;
  /// For a pool, what it holds of the GPU's memory.
  std::size_t bytes = 0;
  /// Of a pool.
  std::size_t lent = 0;
  /// The pool of pooled memory, or the array of a texture or surface.
  Handle* parent = nullptr;
  int children = 0;
  /// Of the latest work on a stream, or before an event.
  long time = 0;
  /// Whether the default stream waits for this one.
  bool blocking = false;
};

inline std::mutex mutex;
/// By address. A polymorphic allocator is out of the reach of a `Shortage`.
inline std::pmr::map<const void*, Handle> handles;
inline thread_local cudaError_t last_error = cudaSuccess;

void require(bool condition, const char* otherwise);
/// Starts the GPU's context if need be, and gives it to the thread in place of the one it had.
void bind(Gpu* gpu);
void start(Gpu& gpu);

/// Runs `body(gpu)` as a call of the runtime, which gives a thread with no context that of GPU 0.
template <class Body>
cudaError_t call(const Body& body) {
  const std::scoped_lock lock(mutex);
  bind(current_gpu() != nullptr ? current_gpu() : gpus.data());
  Gpu& gpu = *current_gpu();
  cudaError_t status = gpu.fault;
  if constexpr (std::is_void_v<decltype(body(gpu))>) {
    status == cudaSuccess ? body(gpu) : void();
  } else {
    status = status == cudaSuccess ? body(gpu) : status;
  }
  last_error = status != cudaSuccess ? status : last_error;
  return status;
}

void* create(Kind kind, std::size_t bytes = 0, Handle* parent = nullptr);
Handle& find(const void* handle, Kind kind);
void destroy(const void* handle, Kind kind);
/// The allocation that holds `address`, or the end.
decltype(handles)::iterator allocation_at(const void* address);

/// Notes that there is new work on `stream`, which is pending until something waits for it.
void enqueue(cudaStream_t stream);

}  // namespace texwarp::test::stand_in
