// Finds the GPUs, and offers each as a back end.
#include "cuda/backend.hpp"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>

#include "core/fail.hpp"
#include "cuda/choice.hpp"
#include "cuda/filter_layout.hpp"
#include "cuda/kernels.hpp"
#include "cuda/staging.hpp"
#include "cuda/store.hpp"

namespace texwarp::detail::cuda {
namespace {

struct EndStream {
  void operator()(cudaStream_t stream) const {
    ignore(cudaStreamSynchronize(stream));
    ignore(cudaStreamDestroy(stream));
  }
};
using OwnedStream = std::unique_ptr<CUstream_st, EndStream>;

class CudaBackend final : public Backend {
 public:
  CudaBackend(int ordinal, const GpuContext& context) : gpu_(ordinal, context) {}

  [[nodiscard]] Device device() const override { return Device::cuda(gpu_.ordinal); }

  [[nodiscard]] std::shared_ptr<Store> make_store(const Spec& spec,
                                                  const Context& context) const override {
    const DeviceScope scope(gpu_.context);
    return cuda::make_store(spec, {gpu_, context.stream, context.threads});
  }

  void prefilter(const Spec& spec, const Source& source, const Array& to,
                 const Context& context) const override {
    staged(context, [&](Staging& staging, const Queue& queue) {
      const DeviceFill fill(spec, queue);
      cuda::prefilter(spec, {staging.input(source.array), source.halo}, fill.values(),
                      {staging.output(to)}, queue);
    });
  }

  void transform_points(const Job& job, const Context& context) const override {
    staged(context, [&](Staging& staging, const Queue& queue) {
      cuda::transform_points(staging.mapping(job), staging.output(job.output), queue);
    });
  }

  [[nodiscard]] bool takes_frame(const Spec& spec, const Array& image,
                                 const Job& job) const override {
    if (spec.precision == Precision::hardware) {
      return can_filter_frame(spec, image, job.output, gpu_);
    }
    // Through a sum in float, `nearest` is bit for bit only for small integers.
    const bool is_real = image.type == ElementType::float32 || image.type == ElementType::float16;
    return !job.must_be_separable() && !(spec.method == Method::nearest && is_real);
  }

  [[nodiscard]] std::string warp_frames(const FrameBatch& batch,
                                        const Context& context) const override {
    const bool filters = batch.spec->precision == Precision::hardware;
    std::string path;
    staged(context, [&](Staging& staging, const Queue& queue) {
      const std::vector<MapStep> steps = staging.fields(batch.steps);
      FrameTask task = make_frame_task(*batch.spec, steps);
      task.steps = task.step_count > 0 ? staging.list(steps) : nullptr;
      std::vector<FramePair> frames = batch.frames;
      for (FramePair& frame : frames) {
        frame.image = staging.input(frame.image);
        frame.output = staging.output(frame.output, task.outside);
      }
      path = (filters ? filter_frames : cuda::warp_frames)(task, frames, queue);
    });
    return batch.frames.size() > 1 && !filters
               ? path + ", " + std::to_string(batch.frames.size()) + " frames in one launch"
               : path;
  }

  [[nodiscard]] std::shared_ptr<void> copy_to_keep(const Array& array,
                                                   const Context& context) const override {
    const DeviceScope scope(gpu_.context);
    const Queue queue{gpu_, context.stream, context.threads};
    void* memory = nullptr;
    check(cudaMalloc(&memory, bytes_of(array)), "allocating device memory");
    // cudaFree waits for whatever may still be reading it.
    std::shared_ptr<void> owner(memory, [this](void* kept) {
      if (gpu_.context.is_alive()) {
        ignore(cudaFree(kept));
      }
    });
    copy_packed(array, memory, queue);
    check(cudaStreamSynchronize(queue.stream), "copying to the device");
    return owner;
  }

  [[nodiscard]] std::size_t total_bytes() const override { return gpu_.properties.totalGlobalMem; }

  [[nodiscard]] std::size_t spare_bytes() const override {
    const DeviceScope scope(gpu_.context);
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total), "asking for the free memory");
    const auto pooled = [&](cudaMemPoolAttr what) {
      std::uint64_t bytes = 0;
      check(cudaMemPoolGetAttribute(gpu_.pool, what, &bytes), "asking for the free memory");
      return bytes;
    };
    const std::uint64_t used = pooled(cudaMemPoolAttrUsedMemCurrent);
    free += std::max(pooled(cudaMemPoolAttrReservedMemCurrent), used) - used;
    // Kernels take memory as they load, and the pool has gaps.
    return free - free / 8;
  }

  [[nodiscard]] bool can_store(const Spec& spec) const override {
    // Any other reason to refuse the filter is for `make_store` to give.
    if (spec.precision != Precision::hardware || !filter_layout(spec).why_not.empty()) {
      return true;
    }
    try {
      return choose_storage(spec, gpu_).is_filtered();
    } catch (const Error&) {
      return false;
    }
  }

  [[nodiscard]] bool filter_is_quicker(const Spec& spec, const Job& job) const override {
    return cuda::filter_is_quicker(spec, job);
  }

  void drop_textures() const override {
    const DeviceScope scope(gpu_.context);
    gpu_.textures.clear();
  }

  [[nodiscard]] std::shared_ptr<CUstream_st> branch(const Context& context) const override {
    const DeviceScope scope(gpu_.context);
    cudaStream_t stream = nullptr;
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "creating a stream");
    const std::shared_ptr<OwnedStream> owner(new OwnedStream{stream}, DeleteInContext{&gpu_});
    const Event so_far;
    so_far.record(context.stream);
    so_far.precede(stream);
    return {owner, stream};
  }

  [[nodiscard]] Gpu& gpu() const { return gpu_; }

 private:
  template <class Work>
  void staged(const Context& context, const Work& work) const {
    const DeviceScope scope(gpu_.context);
    const Queue queue{gpu_, context.stream, context.threads};
    Staging staging(queue);
    work(staging, queue);
    staging.finish();
  }

  mutable Gpu gpu_;
};

struct Registry {
  std::mutex mutex;
  /// By the id of the context.
  std::map<unsigned long long, CudaBackend> backends;
  /// By ordinal.
  std::map<int, const CudaBackend*> primaries;
  std::atomic<bool> forked{false};
};

Registry& registry() {
  static Registry* const instance = [] {
    pthread_atfork(nullptr, nullptr, [] { instance->forked = true; });
    return new Registry;
  }();
  return *instance;
}

struct Census {
  int devices = 0;
  std::string why_none;
};

/// Empty if the GPU can run the library's kernels.
std::string why_too_old(int ordinal) {
  int major = 0;
  int minor = 0;
  ignore(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, ordinal));
  ignore(cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, ordinal));
  const std::string own = std::to_string(10 * major + minor);
  return 10 * major + minor >= oldest_architecture()
             ? ""
             : "the GPU's architecture is " + own + ", but texwarp was built for " +
                   std::to_string(oldest_architecture()) +
                   " and later; build it with CUDAARCHS=" + own;
}

Census take_census() {
  Census census;
  int driver = 0;
  const cudaError_t status = cudaGetDeviceCount(&census.devices);
  ignore(status);
  ignore(cudaDriverGetVersion(&driver));
  if (status != cudaSuccess || census.devices == 0) {
    return {0, driver == 0 ? "no NVIDIA driver is installed" : cudaGetErrorString(status)};
  }
  // The first GPU is the one that `auto` takes.
  census.why_none = why_too_old(0);
  return census;
}

const Census& census() {
  static const Census counted = take_census();
  return counted;
}

const CudaBackend& find_backend(int ordinal) {
  if (const std::string why = why_absent(); !why.empty()) {
    fail(ErrorCode::no_device, "device ", Device::cuda(ordinal).name(), " is not available: ", why);
  }
  if (ordinal >= census().devices) {
    fail(ErrorCode::no_device, "device cuda:", ordinal, " is not available: there are only ",
         census().devices, " GPU(s)");
  }
  if (ordinal < 0) {
    check(cudaGetDevice(&ordinal), "asking for the current device");
  }
  const std::scoped_lock lock(registry().mutex);
  const auto backend_in = [&](const GpuContext& context) {
    if (!registry().backends.contains(context.id()) && !why_too_old(ordinal).empty()) {
      fail(ErrorCode::no_device, "device cuda:", ordinal,
           " is not available: ", why_too_old(ordinal));
    }
    return &registry().backends.try_emplace(context.id(), ordinal, context).first->second;
  };
  if (const auto context = GpuContext::current_on(ordinal)) {
    return *backend_in(*context);
  }
  const CudaBackend*& primary = registry().primaries[ordinal];
  if (primary == nullptr || !primary->gpu().context.is_alive()) {
    primary = backend_in(GpuContext::primary(ordinal));
  }
  return *primary;
}

}  // namespace

std::string why_absent() {
  if (registry().forked && census().devices > 0) {
    return "CUDA was started before this process was forked, and does not survive a fork";
  }
  return census().why_none;
}

std::vector<DeviceInfo> describe() {
  std::vector<DeviceInfo> list;
  for (int ordinal = 0; why_absent().empty() && ordinal < census().devices; ++ordinal) {
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, ordinal), "reading the device's properties");
    list.push_back({Device::cuda(ordinal), properties.name, properties.totalGlobalMem});
  }
  return list;
}

const Backend& backend(int ordinal) { return find_backend(ordinal); }

Gpu& gpu(int ordinal) { return find_backend(ordinal).gpu(); }

void release_cached_memory() {
  if (registry().forked) {
    return;
  }
  const std::scoped_lock lock(registry().mutex);
  for (const auto& [id, backend] : registry().backends) {
    if (backend.gpu().context.is_alive()) {
      backend.gpu().release_cached_memory();
    }
  }
}

}  // namespace texwarp::detail::cuda
