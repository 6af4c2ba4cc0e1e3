#include "cuda/runtime/gpu.hpp"

#include <cstdint>

#include "core/arrays.hpp"
#include "core/fail.hpp"

namespace texwarp::detail::cuda {

Gpu::Gpu(int device, const GpuContext& home) : ordinal(device), context(home) {
  const DeviceScope scope(context);
  check(cudaGetDeviceProperties(&properties, ordinal), "reading the device's properties");
  check(cudaStreamCreateWithFlags(&cleanup, cudaStreamNonBlocking), "starting the device");
  // On a full device the start fails, and every later call tries it again.
  std::unique_ptr<CUstream_st, decltype(&cudaStreamDestroy)> new_stream(cleanup, cudaStreamDestroy);
  cudaMemPoolProps settings{};
  settings.allocType = cudaMemAllocationTypePinned;
  settings.location = {cudaMemLocationTypeDevice, ordinal};
  check(cudaMemPoolCreate(&pool, &settings), "creating a memory pool");
  std::unique_ptr<CUmemPoolHandle_st, decltype(&cudaMemPoolDestroy)> new_pool(pool,
                                                                              cudaMemPoolDestroy);
  // Keeping freed memory makes warm calls allocate nothing; the limit leaves room for others.
  std::uint64_t kept = properties.totalGlobalMem / 4;
  check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &kept),
        "creating a memory pool");
  textures.keep_at_most(properties.totalGlobalMem / 8);
  context.watch();
  cleanup = new_stream.release();
  pool = new_pool.release();
}

void Gpu::release_cached_memory() {
  if (!context.is_alive()) {
    // A pool belongs to the device, and is all that outlives the context.
    ignore(cudaMemPoolTrimTo(pool, 0));
    return;
  }
  const DeviceScope scope(context);
  // The pool gives back only what it has seen to be freed.
  check(cudaDeviceSynchronize(), "waiting for the device");
  textures.clear();
  pinned.clear();
  check(cudaMemPoolTrimTo(pool, 0), "releasing memory");
}

Buffer::Buffer(std::size_t bytes, const Queue& queue) : memory_(nullptr, Free{queue.stream}) {
  void* memory = nullptr;
  const auto allocate = [&] {
    return bytes > queue.gpu.properties.totalGlobalMem
               ? cudaErrorMemoryAllocation
               : cudaMallocFromPoolAsync(&memory, bytes, queue.gpu.pool, queue.stream);
  };
  cudaError_t status = allocate();
  if (status == cudaErrorMemoryAllocation) {
    ignore(status);
    queue.gpu.release_cached_memory();
    status = allocate();
  }
  if (status != cudaSuccess) {
    check(status, "allocating " + std::to_string(bytes) + " bytes of device memory");
  }
  memory_.reset(memory);
}

DeviceArray::DeviceArray(const Array& shape, const Queue& queue)
    : buffer(bytes_of(shape), queue), array(shape) {
  array.data = buffer.get();
}

}  // namespace texwarp::detail::cuda
