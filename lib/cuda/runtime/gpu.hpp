// What the library keeps for each CUDA context, and stream-ordered memory from it.
#pragma once

#include <texwarp/math/array.hpp>

#include "cuda/runtime/context.hpp"
#include "cuda/runtime/pinned.hpp"
#include "cuda/runtime/texture.hpp"

namespace texwarp::detail::cuda {

/// Made on first use and never destroyed, since the CUDA runtime may go first at exit.
struct Gpu {
  Gpu(int device, const GpuContext& home);

  int ordinal;
  GpuContext context;
  cudaDeviceProp properties{};
  cudaMemPool_t pool = nullptr;
  /// Frees what outlives the streams that used it.
  cudaStream_t cleanup = nullptr;
  TextureCache textures;
  PinnedCache pinned;

  void release_cached_memory();
};

/// For the calling thread's context if that is on the device, and otherwise for the primary one.
/// -1 is the thread's current device. Throws if there is no such device.
Gpu& gpu(int ordinal);

/// Deletes an object that holds CUDA handles, in their context. If that has gone they have gone
/// with it, and must not be touched.
struct DeleteInContext {
  const Gpu* gpu;

  template <class T>
  void operator()(T* object) const noexcept {
    try {
      const DeviceScope scope(gpu->context);
      delete object;
    } catch (...) {  // NOLINT(bugprone-empty-catch)
    }
  }
};

/// Where a call's work goes.
struct Queue {
  Gpu& gpu;
  cudaStream_t stream;
  /// For staging.
  int threads;
};

/// Memory that is allocated, and freed, in the order of a stream.
class Buffer {
 public:
  Buffer() = default;
  Buffer(std::size_t bytes, const Queue& queue);

  template <class T = void>
  [[nodiscard]] T* get() const {
    return static_cast<T*>(memory_.get());
  }
  void free_on(cudaStream_t stream) { memory_.get_deleter().stream = stream; }

 private:
  struct Free {
    cudaStream_t stream;
    void operator()(void* memory) const { ignore(cudaFreeAsync(memory, stream)); }
  };
  std::unique_ptr<void, Free> memory_;
};

/// An array with no gaps, in a buffer of its own.
struct DeviceArray {
  DeviceArray() = default;
  DeviceArray(const Array& shape, const Queue& queue);

  Buffer buffer;
  Array array{};
};

}  // namespace texwarp::detail::cuda
