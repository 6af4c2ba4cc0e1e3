// The linker sends each call of NAME to __wrap_NAME; CMakeLists.txt lists the names.
#include "device_faults/ledger.hpp"

#include <cuda_runtime_api.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <new>

namespace texwarp::test {
namespace {

enum Kind { memory, pooled, pinned, array, texture, surface, event, stream, pool, kinds };
constexpr const char* names[kinds] = {"memory", "pooled memory", "pinned memory",
                                      "array",  "texture",       "surface",
                                      "event",  "stream",        "pool"};
std::array<std::atomic<long>, kinds> held;
std::atomic<long> allocated;
std::atomic<long> waited;
std::array<std::atomic<cudaMemPool_t>, 8> pools;

std::atomic<bool> is_short;
std::atomic<Shortage::Of> short_of;
/// Until the first failure; negative after it.
std::atomic<long> allocations_left;

bool fails(bool on_the_heap) {
  if (!is_short || on_the_heap != (short_of == Shortage::Of::one_on_the_heap)) {
    return false;
  }
  const long left = allocations_left--;
  return short_of == Shortage::Of::all_in_cuda ? left <= 0 : left == 0;
}

cudaError_t count(Kind kind, long change, cudaError_t status) {
  held[kind] += status == cudaSuccess ? change : 0;
  allocated += kind <= array && change > 0 ? 1 : 0;
  return status;
}

}  // namespace

std::map<std::string, long> holdings() {
  std::map<std::string, long> counts;
  for (int kind = 0; kind < kinds; ++kind) {
    counts[names[kind]] = held[kind];
  }
  return counts;
}

long allocations() { return allocated; }
long waits() { return waited; }

std::size_t bytes_in_pools() {
  std::size_t sum = 0;
  for (cudaMemPool_t each : pools) {
    std::uint64_t bytes = 0;
    if (each != nullptr) {
      cudaMemPoolGetAttribute(each, cudaMemPoolAttrReservedMemCurrent, &bytes);
    }
    sum += bytes;
  }
  return sum;
}

Shortage::Shortage(Of what, long first) {
  short_of = what;
  allocations_left = first;
  is_short = true;
}

Shortage::~Shortage() { is_short = false; }

bool Shortage::struck() { return allocations_left < 0; }

// NOLINTBEGIN(bugprone-macro-parentheses)
#define TEXWARP_MAKES(kind, name, parameters, arguments)                                       \
  decltype(name) __real_##name;                                                                \
  cudaError_t __wrap_##name parameters {                                                       \
    return fails(false) ? cudaErrorMemoryAllocation : count(kind, 1, __real_##name arguments); \
  }
#define TEXWARP_FREES(kind, name, Handle)                       \
  decltype(name) __real_##name;                                 \
  cudaError_t __wrap_##name(Handle handle) {                    \
    return count(kind, handle ? -1 : 0, __real_##name(handle)); \
  }
#define TEXWARP_WAITS(name, parameters, arguments) \
  decltype(name) __real_##name;                    \
  cudaError_t __wrap_##name parameters {           \
    ++waited;                                      \
    return __real_##name arguments;                \
  }
// NOLINTEND(bugprone-macro-parentheses)

extern "C" {

TEXWARP_MAKES(memory, cudaMalloc, (void** a, std::size_t b), (a, b))
TEXWARP_FREES(memory, cudaFree, void*)
TEXWARP_MAKES(pinned, cudaMallocHost, (void** a, std::size_t b), (a, b))
TEXWARP_FREES(pinned, cudaFreeHost, void*)
TEXWARP_MAKES(array, cudaMalloc3DArray,
              (cudaArray_t * a, const cudaChannelFormatDesc* b, cudaExtent c, unsigned d),
              (a, b, c, d))
TEXWARP_FREES(array, cudaFreeArray, cudaArray_t)
TEXWARP_MAKES(array, cudaMallocMipmappedArray,
              (cudaMipmappedArray_t * a, const cudaChannelFormatDesc* b, cudaExtent c, unsigned d,
               unsigned e),
              (a, b, c, d, e))
TEXWARP_FREES(array, cudaFreeMipmappedArray, cudaMipmappedArray_t)
TEXWARP_MAKES(texture, cudaCreateTextureObject,
              (cudaTextureObject_t * a, const cudaResourceDesc* b, const cudaTextureDesc* c,
               const cudaResourceViewDesc* d),
              (a, b, c, d))
TEXWARP_FREES(texture, cudaDestroyTextureObject, cudaTextureObject_t)
TEXWARP_MAKES(surface, cudaCreateSurfaceObject,
              (cudaSurfaceObject_t * a, const cudaResourceDesc* b), (a, b))
TEXWARP_FREES(surface, cudaDestroySurfaceObject, cudaSurfaceObject_t)
TEXWARP_MAKES(event, cudaEventCreateWithFlags, (cudaEvent_t * a, unsigned b), (a, b))
TEXWARP_FREES(event, cudaEventDestroy, cudaEvent_t)
TEXWARP_MAKES(stream, cudaStreamCreateWithFlags, (cudaStream_t * a, unsigned b), (a, b))
TEXWARP_FREES(stream, cudaStreamDestroy, cudaStream_t)
TEXWARP_FREES(pool, cudaMemPoolDestroy, cudaMemPool_t)
TEXWARP_MAKES(pooled, cudaMallocFromPoolAsync,
              (void** a, std::size_t b, cudaMemPool_t c, cudaStream_t d), (a, b, c, d))

TEXWARP_WAITS(cudaStreamSynchronize, (cudaStream_t a), (a))
TEXWARP_WAITS(cudaEventSynchronize, (cudaEvent_t a), (a))
TEXWARP_WAITS(cudaDeviceSynchronize, (), ())

decltype(cudaMemPoolCreate) __real_cudaMemPoolCreate;
cudaError_t __wrap_cudaMemPoolCreate(cudaMemPool_t* made, const cudaMemPoolProps* settings) {
  const cudaError_t status =
      fails(false) ? cudaErrorMemoryAllocation : __real_cudaMemPoolCreate(made, settings);
  pools[held[pool] % pools.size()] = status == cudaSuccess ? *made : nullptr;
  return count(pool, 1, status);
}

decltype(cudaFreeAsync) __real_cudaFreeAsync;
cudaError_t __wrap_cudaFreeAsync(void* address, cudaStream_t on) {
  return count(pooled, -1, __real_cudaFreeAsync(address, on));
}

// This is `operator new`.
void* __real__Znwm(std::size_t bytes);
void* __wrap__Znwm(std::size_t bytes) {
  return fails(true) ? throw std::bad_alloc() : __real__Znwm(bytes);
}
}

}  // namespace texwarp::test
