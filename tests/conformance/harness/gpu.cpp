#include "conformance/harness/gpu.hpp"

#include <stdexcept>
#include <string>
#include <thread>

#ifdef TEXWARP_TEST_CUDA
#include <cuda_runtime_api.h>
#define TEXWARP_CUDA_CALL(call)                                                     \
  if (const cudaError_t status = (call); status != cudaSuccess) {                   \
    throw std::runtime_error(std::string(#call ": ") + cudaGetErrorString(status)); \
  }
#define TEXWARP_CUDA_RELEASE(call) static_cast<void>(call)
#else
#pragma GCC diagnostic ignored "-Wunused-parameter"
#define TEXWARP_CUDA_CALL(call) throw std::logic_error("the tests were built without CUDA")
#define TEXWARP_CUDA_RELEASE(call)
#endif

namespace texwarp::test {

OwnedStream make_stream() {
  Stream stream = nullptr;
  TEXWARP_CUDA_CALL(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return {stream, [](Stream owned) { TEXWARP_CUDA_RELEASE(cudaStreamDestroy(owned)); }};
}

void synchronize(Stream stream) { TEXWARP_CUDA_CALL(cudaStreamSynchronize(stream)); }

std::size_t free_device_bytes() {
  std::size_t free = 0;
  [[maybe_unused]] std::size_t total = 0;
  TEXWARP_CUDA_CALL(cudaMemGetInfo(&free, &total));
  return free;
}

int shared_bytes_a_multiprocessor() {
  int bytes = 0;
  TEXWARP_CUDA_CALL(cudaDeviceGetAttribute(&bytes, cudaDevAttrMaxSharedMemoryPerMultiprocessor, 0));
  return bytes;
}

std::shared_ptr<unsigned char> allocate_on_device(std::size_t bytes) {
  // The driver returns a block to the system, slowly, whenever its last small allocation is freed.
  [[maybe_unused]] static void* const anchor = [] {
    void* byte = nullptr;
    TEXWARP_CUDA_CALL(cudaMalloc(&byte, 1));
    return byte;
  }();
  void* memory = nullptr;
  TEXWARP_CUDA_CALL(cudaMalloc(&memory, bytes));
  return {static_cast<unsigned char*>(memory),
          [](unsigned char* owned) { TEXWARP_CUDA_RELEASE(cudaFree(owned)); }};
}

std::shared_ptr<unsigned char> allocate_pinned(std::size_t bytes) {
  void* memory = nullptr;
  TEXWARP_CUDA_CALL(cudaMallocHost(&memory, bytes));
  return {static_cast<unsigned char*>(memory),
          [](unsigned char* owned) { TEXWARP_CUDA_RELEASE(cudaFreeHost(owned)); }};
}

void copy_bytes(void* to, const void* from, std::size_t bytes, Stream stream) {
  TEXWARP_CUDA_CALL(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream));
}

void set_bytes(void* device, unsigned char value, std::size_t bytes, Stream stream) {
  TEXWARP_CUDA_CALL(cudaMemsetAsync(device, value, bytes, stream));
}

DeviceArray::DeviceArray(const Array& host, Stream stream)
    : host_(host), memory_(allocate_on_device(host.bytes().size())), view_(host.view) {
  view_.data = memory_.get() + (static_cast<unsigned char*>(host.view.data) - host.bytes().data());
  copy_bytes(memory_.get(), host.bytes().data(), host.bytes().size(), stream);
}

void DeviceArray::copy_from(const DeviceArray& other, Stream stream) const {
  copy_bytes(memory_.get(), other.memory_.get(), host_.bytes().size(), stream);
}

void DeviceArray::download(Stream stream) const {
  copy_bytes(host_.bytes().data(), memory_.get(), host_.bytes().size(), stream);
  synchronize(stream);
}

Gate::Gate(Stream stream, std::chrono::milliseconds limit) : limit_(limit) {
  TEXWARP_CUDA_CALL(cudaLaunchHostFunc(stream, hold, this));
}

Gate::~Gate() {
  open_ = true;
  // A stream that has failed never gets to the gate.
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(20);
  while (!passed_ && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::yield();
  }
}

void Gate::hold(void* gate) {
  Gate& self = *static_cast<Gate*>(gate);
  const auto deadline = std::chrono::steady_clock::now() + self.limit_;
  while (!self.open_ && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  self.passed_ = true;
}

}  // namespace texwarp::test
