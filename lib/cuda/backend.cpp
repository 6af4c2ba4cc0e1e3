// Offers each CUDA context as a back end.
#include "cuda/backend.hpp"

#include <algorithm>
#include <cstdint>
#include <map>
#include <mutex>

#include "cuda/choice.hpp"
#include "cuda/kernels.hpp"
#include "cuda/prefilter/filter_layout.hpp"
#include "cuda/prefilter/store.hpp"
#include "cuda/runtime/census.hpp"
#include "cuda/runtime/scoped_queue.hpp"
#include "cuda/runtime/staging.hpp"

namespace texwarp::detail::cuda {
namespace {

struct EndStream {
  void operator()(cudaStream_t stream) const {
    ignore(cudaStreamSynchronize(stream));
    ignore(cudaStreamDestroy(stream));
  }
};
using OwnedStream = std::unique_ptr<CUstream_st, EndStream>;

struct FreeMemory {
  void operator()(void* memory) const {
    // Any stream may still be reading, and cudaFree does not promise to wait.
    ignore(cudaDeviceSynchronize());
    ignore(cudaFree(memory));
  }
};
using OwnedMemory = std::unique_ptr<void, FreeMemory>;

class CudaBackend final : public Backend {
 public:
  CudaBackend(int ordinal, const GpuContext& context) : gpu_(ordinal, context) {}

  [[nodiscard]] Device device() const override { return Device::cuda(gpu_.ordinal); }

  [[nodiscard]] std::shared_ptr<Store> make_store(const Spec& spec,
                                                  const Context& context) const override {
    return cuda::make_store(spec, ScopedQueue(gpu_, context));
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
    if (job.must_be_separable()) {
      return can_average_frame(spec, image, job);
    }
    // Through a sum in float, `nearest` is bit for bit only for small integers.
    const bool is_real = image.type == ElementType::float32 || image.type == ElementType::float16;
    return !(spec.method == Method::nearest && is_real);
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
      path = batch.first_job->must_be_separable()
                 ? average_frame(frames[0], *batch.first_job->separable, queue)
                 : (filters ? filter_frames : cuda::warp_frames)(task, frames, queue);
    });
    return batch.frames.size() > 1 && !filters
               ? path + ", " + std::to_string(batch.frames.size()) + " frames in one launch"
               : path;
  }

  [[nodiscard]] std::shared_ptr<void> copy_to_keep(const Array& array,
                                                   const Context& context) const override {
    const ScopedQueue queue(gpu_, context);
    const std::shared_ptr<OwnedMemory> owner(new OwnedMemory, DeleteInContext{&gpu_});
    void* memory = nullptr;
    check(cudaMalloc(&memory, bytes_of(array)), "allocating device memory");
    owner->reset(memory);
    copy_packed(array, memory, queue);
    check(cudaStreamSynchronize(queue.stream), "copying to the device");
    return {owner, memory};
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
    const ScopedQueue queue(gpu_, context);
    const std::shared_ptr<OwnedStream> owner(new OwnedStream, DeleteInContext{&gpu_});
    cudaStream_t stream = nullptr;
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "creating a stream");
    owner->reset(stream);
    const Event so_far;
    so_far.record(queue.stream);
    so_far.precede(stream);
    return {owner, stream};
  }

  [[nodiscard]] Gpu& gpu() const { return gpu_; }

 private:
  template <class Work>
  void staged(const Context& context, const Work& work) const {
    const ScopedQueue queue(gpu_, context);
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
};

Registry& registry() {
  static auto* const instance = new Registry;
  return *instance;
}

const CudaBackend& find_backend(int ordinal) {
  ordinal = usable_ordinal(ordinal);
  const std::scoped_lock lock(registry().mutex);
  const auto backend_in = [&](const GpuContext& context) {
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

const Backend& backend(int ordinal) { return find_backend(ordinal); }

Gpu& gpu(int ordinal) { return find_backend(ordinal).gpu(); }

void release_cached_memory() {
  if (is_forked_child()) {
    return;
  }
  const std::scoped_lock lock(registry().mutex);
  for (const auto& [id, backend] : registry().backends) {
    backend.gpu().release_cached_memory();
  }
}

}  // namespace texwarp::detail::cuda
