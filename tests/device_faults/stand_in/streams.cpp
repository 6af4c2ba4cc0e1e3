// Streams, events and launches. Work counts as pending until something waits for it or for later
// work, until a few more pieces have been queued, or until it has been asked about many times.
#include <algorithm>
#include <tuple>

#include "device_faults/stand_in/machine.hpp"

using namespace texwarp::test::stand_in;

namespace {

constexpr long most_pending = 64;
constexpr long most_queries = 100;
long queries = 0;
long now = 0;
long done = 0;

Handle& working(cudaStream_t stream) {
  require(!is_captured(stream), "a stream is used while it is being captured");
  return stream_of(stream);
}

cudaError_t query(const Handle& handle) {
  require_no_capture_to_end();
  require(!handle.captured, "an event of a capture is queried");
  done = ++queries > most_queries ? now : done;
  return handle.time <= done ? cudaSuccess : cudaErrorNotReady;
}
void wait_for(const Handle& handle) {
  require_no_capture_to_end();
  require(!handle.captured, "an event of a capture is waited for");
  done = std::max(done, handle.time);
  trim_pools();
}

/// What has been asked for a kernel in a context; without that it may have 48 KB.
std::pmr::map<std::pair<unsigned long long, const void*>, std::size_t> most_shared;
thread_local std::tuple<dim3, dim3, std::size_t, cudaStream_t> configuration;

}  // namespace

Handle& texwarp::test::stand_in::stream_of(cudaStream_t stream) {
  static Handle standard{};
  return stream == nullptr || stream == cudaStreamPerThread ? standard : find(stream, Kind::stream);
}

void texwarp::test::stand_in::enqueue(cudaStream_t stream) {
  working(stream).time = ++now;
  queries = 0;
  done = std::max(done, now - most_pending);
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return call([&](Gpu&) {
    *stream = static_cast<cudaStream_t>(create(Kind::stream));
    stream_of(*stream).blocking = flags == cudaStreamDefault;
  });
}
cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return call([&](Gpu&) { destroy(stream, Kind::stream); });
}
cudaError_t cudaStreamQuery(cudaStream_t stream) {
  return call([&](Gpu&) { return query(working(stream)); });
}
cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return call([&](Gpu&) { wait_for(working(stream)); });
}
cudaError_t cudaDeviceSynchronize() {
  return call([](Gpu&) {
    require(!any_is_captured(), "a wait for the device ends a capture");
    done = now;
    trim_pools();
  });
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned /*flags*/) {
  return call([&](Gpu&) { *event = static_cast<cudaEvent_t>(create(Kind::event)); });
}
cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return call([&](Gpu&) { destroy(event, Kind::event); });
}
cudaError_t cudaEventQuery(cudaEvent_t event) {
  return call([&](Gpu&) { return query(find(event, Kind::event)); });
}
cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return call([&](Gpu&) { wait_for(find(event, Kind::event)); });
}
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return call([&](Gpu&) {
    Handle& found = find(event, Kind::event);
    found.time = stream_of(stream).time;
    found.captured = is_captured(stream);
  });
}
cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
  return call([&](Gpu&) {
    const Handle& found = find(event, Kind::event);
    require(found.captured == is_captured(stream) || flags == cudaEventWaitExternal,
            "a wait for an event crosses the edge of a capture");
    stream_of(stream).time = std::max(stream_of(stream).time, found.time);
  });
}

cudaError_t cudaFuncSetAttribute(const void* kernel, cudaFuncAttribute /*which*/, int bytes) {
  return call([&](Gpu& gpu) {
    require(static_cast<std::size_t>(bytes) <= (gpu.shared - gpu.reserved_shared) << 10U,
            "a kernel asks for more shared memory than the GPU has");
    most_shared[{gpu.id, kernel}] = bytes;
  });
}

cudaError_t cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** /*arguments*/,
                             std::size_t shared, cudaStream_t stream) {
  return call([&](Gpu& gpu) {
    require(std::min({grid.x, grid.y, grid.z, block.x, block.y, block.z}) > 0, "a launch is empty");
    require(grid.x < 1U << 31U && grid.y <= 65535 && grid.z <= 65535, "a grid is too large");
    require(block.x * block.y * block.z <= 1024 && block.z <= 64, "a block is too large");
    require(shared <= most_shared.try_emplace({gpu.id, kernel}, 48 << 10).first->second,
            "a launch takes more shared memory than its kernel may");
    submit(stream, cudaGraphNodeTypeKernel, [&gpu] { ++gpu.launches; });
  });
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)

// What nvcc makes of kernels and of <<<...>>>. Those that do nothing need not name their
// parameters.
extern "C" {

void** __cudaRegisterFatBinary() { return nullptr; }
void __cudaRegisterFatBinaryEnd() {}
void __cudaUnregisterFatBinary() {}
void __cudaRegisterFunction() {}
void __cudaRegisterVar() {}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, std::size_t shared,
                                     cudaStream_t stream) {
  configuration = {grid, block, shared, stream};
  return 0;
}
cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, std::size_t* shared,
                                       cudaStream_t* stream) {
  std::tie(*grid, *block, *shared, *stream) = configuration;
  return cudaSuccess;
}
cudaError_t __cudaGetKernel(const void** handle, const void* kernel) {
  *handle = kernel;
  return cudaSuccess;
}
cudaError_t __cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                               std::size_t shared, cudaStream_t stream) {
  return cudaLaunchKernel(kernel, grid, block, arguments, shared, stream);
}
}
