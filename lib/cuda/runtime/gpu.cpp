#include "cuda/runtime/gpu.hpp"

#include <map>
#include <mutex>

#include "cuda/runtime/census.hpp"

namespace texwarp::detail::cuda {
namespace {

struct Registry {
  std::mutex mutex;
  /// By the id of the context.
  std::map<unsigned long long, Gpu> gpus;
  /// By ordinal.
  std::map<int, const Gpu*> primaries;
};

Registry& registry() {
  static auto* const instance = new Registry;
  return *instance;
}

}  // namespace

Gpu::Gpu(int device, const GpuContext& home) : ordinal(device), context(home) {
  const DeviceScope scope(context);
  check(cudaGetDeviceProperties(&properties, ordinal), "reading the device's properties");
  // This throws if the device's memory is full. Each later call then tries again.
  pool.emplace(context, ordinal, properties.totalGlobalMem);
  context.watch();
}

void Gpu::enter(FunctionRef<void()> work) const {
  const DeviceScope scope(context);
  work();
}

bool Gpu::is_capturing(Stream stream) const {
  cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
  const cudaError_t status = cudaStreamIsCapturing(stream, &capture);
  if (status == cudaErrorStreamCaptureImplicit) {
    ignore(status);
    refuse("the default stream cannot be used while a blocking stream is being captured");
  }
  check(status, "looking at the stream");
  return capture != cudaStreamCaptureStatusNone;
}

std::shared_ptr<CUstream_st> Gpu::branch(const Queue& queue) const {
  queue.refuse_capture("tiles that copy from the host");
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "creating a stream");
  std::shared_ptr<CUstream_st> owner(stream, [](cudaStream_t own) {
    ignore(cudaStreamSynchronize(own));
    ignore(cudaStreamDestroy(own));
  });
  const Event so_far;
  so_far.record(queue.stream);
  so_far.precede(stream);
  return owner;
}

std::size_t Gpu::spare_bytes() const {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "asking for the free memory");
  free += pool->idle_bytes();
  // Keep an eighth back, because loading kernels takes memory and the pool is fragmented.
  return free - free / 8;
}

void Gpu::release_cached_memory() const {
  pool->release();
  if (context.is_alive()) {
    enter([&] { pinned.clear(); });
  }
}

// Uses the calling thread's context if that is on the device, and otherwise the primary context.
const Backend& backend(int ordinal) {
  ordinal = usable_ordinal(ordinal);
  const std::scoped_lock lock(registry().mutex);
  const auto gpu_in = [&](const GpuContext& context) {
    return &registry().gpus.try_emplace(context.id(), ordinal, context).first->second;
  };
  if (const auto context = GpuContext::current_on(ordinal)) {
    return *gpu_in(*context);
  }
  const Gpu*& primary = registry().primaries[ordinal];
  if (primary == nullptr || !primary->context.is_alive()) {
    primary = gpu_in(GpuContext::primary(ordinal));
  }
  return *primary;
}

void release_cached_memory() {
  if (is_forked_child()) {
    return;
  }
  const std::scoped_lock lock(registry().mutex);
  for (const auto& [id, gpu] : registry().gpus) {
    gpu.release_cached_memory();
  }
}

}  // namespace texwarp::detail::cuda
