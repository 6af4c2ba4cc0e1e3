// A stand-in for the CUDA runtime and driver, to test the back end's host code without a GPU.
// Memory is the host's and copies are real, but KERNELS DO NOT RUN, so no value can be checked. It
// aborts the program on what CUDA leaves undefined: a handle that is stale or of another context, a
// copy out of range, a launch past the device's limits. It does not know a kernel's arguments or
// static shared memory, nor whether two streams are ordered.
#pragma once

#include <cuda_runtime_api.h>

#include <array>
#include <cstddef>
#include <functional>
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
  std::size_t memory = std::size_t{2} << 30U;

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
  /// Of a pool: what it keeps through a wait.
  std::size_t threshold = 0;
  /// The pool of pooled memory, or the array of a texture or surface.
  Handle* parent = nullptr;
  int children = 0;
  /// Of the latest work on a stream, or before an event.
  long time = 0;
  /// Whether the default stream waits for this one.
  bool blocking = false;
  /// Whether an event was last recorded in a capture, or memory allocated in one.
  bool captured = false;
  /// What the host allocated for it; the handle is the first multiple of 256 in that.
  void* block = nullptr;
};

inline std::mutex mutex;
/// By address. A polymorphic allocator is out of the reach of a `Shortage`. It is never destroyed,
/// since the library's own thread may call while the program ends.
using Handles = std::pmr::map<const void*, Handle>;
inline Handles& handles = *new Handles;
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
Handles::iterator allocation_at(const void* address);

/// Notes that there is new work on `stream`, which is pending until something waits for it.
void enqueue(cudaStream_t stream);
/// Gives back what each pool holds unused past its threshold, as a wait does.
void trim_pools();

/// The default streams are all one here.
Handle& stream_of(cudaStream_t stream);
bool is_captured(cudaStream_t stream);
bool any_is_captured();
/// For a call that CUDA forbids while any stream is being captured in the global mode.
void require_no_capture_to_end();
void add_node(cudaGraphNodeType type, std::function<void()> work);
/// It lasts as long as the graph that is being captured, and is not counted against the GPU.
void* allocate_for_graph(std::size_t bytes);
/// Keeps the graph from being launched once the allocation that holds `address` has gone.
void add_need(const void* address);

/// Does `work` now or, if `stream` is being captured, each time that the graph is launched.
void submit(cudaStream_t stream, cudaGraphNodeType type, const auto& work) {
  if (is_captured(stream)) {
    add_node(type, work);
  } else {
    enqueue(stream);
    work();
  }
}

}  // namespace texwarp::test::stand_in
