// Owns the coefficients of an image on a GPU, and runs jobs on them.
#include "cuda/prefilter/store.hpp"

#include <mutex>

#include "core/arrays.hpp"
#include "core/fail.hpp"
#include "core/sampler_value.hpp"
#include "cuda/choice.hpp"
#include "cuda/runtime/scoped_queue.hpp"
#include "cuda/runtime/staging.hpp"
#include "cuda/runtime/timeline.hpp"

namespace texwarp::detail::cuda {
namespace {

/// Runs `after` at the end of a scope, even one that fails once its work is partly queued.
template <class Work, class After>
void then_always(const Work& work, const After& after) {
  try {
    work();
  } catch (...) {
    after();
    throw;
  }
  after();
}

TextureCache::Lease take_texture(const TextureShape& shape, const Queue& queue) {
  try {
    return queue.gpu.textures.take(shape, queue.stream);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::out_of_memory) {
      throw;
    }
  }
  queue.gpu.release_cached_memory();
  return queue.gpu.textures.take(shape, queue.stream);
}

DeviceArray linear_storage(const Spec& spec, const Queue& queue) {
  // Rows start on sectors.
  Triple<Index> size = spec.domain.stored_size();
  size[0] = round_up(size[0], 8);
  return {planar_array(spec.compute_type, size, spec.domain.channels), queue};
}

class GpuStore final : public Store {
 public:
  GpuStore(const Spec& spec, const Queue& queue)
      : spec_(spec),
        gpu_(queue.gpu),
        holds_samples_(spec.method != Method::spline || may_sample_in_place(spec)),
        plan_(choose_storage(spec, gpu_)),
        fill_(spec, queue) {
    if (spec.needs_range()) {
      range_ = Buffer(sizeof(Range), queue);
    }
    if (plan_.texture) {
      texture_ = take_texture(*plan_.texture, queue);
      texels_.texture = {texture_->texture(), static_cast<int>(spec.domain.axis[2].count),
                         plan_.texture->volume, plan_.alternating,
                         plan_.is_filtered() ? range_.get<Range>() : nullptr};
    } else if (!holds_samples_) {
      linear_ = linear_storage(spec, queue);
      texels_.linear = LinearTexels::of(linear_.array);
    }
    // The store of a single call lives and dies on that call's stream.
    if (spec.use == Use::many_calls) {
      timeline_ = std::make_unique<Timeline>();
    }
  }
  GpuStore(const GpuStore&) = delete;
  GpuStore& operator=(const GpuStore&) = delete;

  ~GpuStore() override {
    if (resident_.get() != nullptr) {
      // The timeline knows nothing of users' kernels.
      ignore(cudaDeviceSynchronize());
      resident_.free_on(gpu_.cleanup);
    }
    if (timeline_) {
      timeline_->before_write(gpu_.cleanup);
      fill_.free_on(gpu_.cleanup);
      range_.free_on(gpu_.cleanup);
      linear_.buffer.free_on(gpu_.cleanup);
      texture_.get_deleter().stream = gpu_.cleanup;
    }
  }

  void load(const Source& source, Hold hold, const Context& context) override {
    const ScopedQueue queue(gpu_, context);
    if (timeline_) {
      timeline_->before_write(queue.stream);
    }
    then_always(
        [&] {
          if (holds_samples_) {
            load_samples(source.array, hold, queue);
            measure(linear_.array, queue);
          } else {
            load_coefficients(source, queue);
          }
        },
        [&] {
          if (timeline_) {
            timeline_->after_write(queue.stream);
          }
        });
  }

  [[nodiscard]] std::string run(const Job& job, const Context& context) const override {
    const ScopedQueue queue(gpu_, context);
    Staging staging(queue);
    const Outside outside = spec_.domain.outside;
    Task task = task_of(job);
    task.mapping = staging.mapping(job);
    task.writer.array = staging.output(job.output, outside);

    Job staged = job;
    staged.derivatives.gradients = staging.output(job.derivatives.gradients, outside);
    staged.derivatives.hessians = staging.output(job.derivatives.hessians, outside);

    if (timeline_) {
      timeline_->before_read(queue.stream);
    }
    std::string path;
    then_always([&] { path = sample(task, staged, queue); },
                [&] {
                  if (timeline_) {
                    timeline_->after_read(queue.stream);
                  }
                });
    staging.finish();
    return path;
  }

  [[nodiscard]] std::vector<std::byte> sampler(const Context& context) const override {
    // The stream that the coefficients were made on may have gone.
    const ScopedQueue queue(gpu_, {context.threads, gpu_.cleanup});
    const std::scoped_lock lock(resident_mutex_);
    if (resident_.get() == nullptr) {
      const Task task = task_of({});
      const auto upload = [&](const auto& whole) {
        resident_ = upload_bytes(&whole, sizeof whole, queue);
      };
      if (spec_.method != Method::spline) {
        upload(discrete_task(spec_, task, linear_.array));
      } else if (spec_.is_wide()) {
        upload(sampling_of<double>(task));
      } else {
        upload(sampling_of<float>(task));
      }
    }
    timeline_->before_read(queue.stream);
    check(cudaStreamSynchronize(queue.stream), "preparing the sampler");
    return sampler_bytes(spec_, texels_, resident_.get());
  }

 private:
  [[nodiscard]] Task task_of(const Job& job) const {
    Task task = make_task(spec_, job);
    task.writer.fill = fill_.values();
    task.writer.range = range_.get<Range>();
    return task;
  }

  void measure(const Array& image, const Queue& queue) const {
    if (spec_.needs_range()) {
      find_range(image, spec_.range_of_fill(), range_.get<Range>(), queue);
    }
  }

  void load_coefficients(const Source& source, const Queue& queue) const {
    Staging staging(queue);
    const Source staged{staging.input(source.array), source.halo};
    measure(staged.array, queue);
    const Sink sink = texture_ ? Sink{{}, texture_->surface(), texels_.texture, plan_.texture->half}
                               : Sink{linear_.array};
    prefilter(spec_, staged, fill_.values(), sink, queue);
  }

  void load_samples(const Array& image, Hold hold, const Queue& queue) {
    if (hold == Hold::borrow && !is_on_host(image)) {
      linear_.array = image;
      return;
    }
    if (linear_.buffer.get() == nullptr) {
      linear_.buffer = Buffer(bytes_of(image), queue);
    }
    linear_.array = packed_like(image);
    linear_.array.data = linear_.buffer.get();
    copy_packed(image, linear_.array.data, queue);
    if (resident_.get() != nullptr) {
      // The new image may have its axes in another order, which samplers must learn.
      const DiscreteTask task = discrete_task(spec_, task_of({}), linear_.array);
      check(cudaMemcpyAsync(resident_.get(), &task, sizeof task, cudaMemcpyHostToDevice,
                            queue.stream),
            "updating the sampler");
    }
  }

  std::string sample(const Task& task, const Job& job, const Queue& queue) const {
    if (spec_.method != Method::spline) {
      run_discrete(discrete_task(spec_, task, linear_.array), queue);
      return "discrete";
    }
    if (plan_.is_filtered()) {
      return sample_filtered(sampling_of<float>(task), job, queue) +
             (plan_.texture->half ? ", half-float texture" : ", texture");
    }
    return spec_.is_wide() ? sample_as<double>(task, job, queue)
                           : sample_as<float>(task, job, queue);
  }

  template <class T>
  [[nodiscard]] Sampling<T> sampling_of(const Task& task) const {
    return {{task, spec_.width, polynomials_of<T>(spec_)}, texels_};
  }

  template <class T>
  std::string sample_as(const Task& task, const Job& job, const Queue& queue) const {
    Sampling<T> sampling = sampling_of<T>(task);
    DeviceArray coefficients;
    if constexpr (is_same<T, float>) {
      if (holds_samples_) {
        const ImageTexels samples{linear_.array, spec_.domain.axis, fill_.values()};
        if (std::string path = sample_in_place({sampling.task, samples}, spec_, job, queue);
            !path.empty()) {
          return path;
        }
        coefficients = linear_storage(spec_, queue);
        prefilter(spec_, {linear_.array}, fill_.values(), {coefficients.array}, queue);
        sampling.texels = {LinearTexels::of(coefficients.array)};
      }
    }
    DeviceArray smoothed;
    if (job.smoothing) {
      smoothed = {job.smoothing->shape(spec_), queue};
      Sampling<T> passes = sampling;
      aim_at_smoothed(passes.task, smoothed.array);
      run_passes(passes, spec_, job.smoothing->passes, queue);
      sampling.task.domain = job.smoothing->domain;
      sampling.texels = {LinearTexels::of(smoothed.array)};
    }
    return (job.smoothing ? "smoothed, " : "") + sample_exact(sampling, spec_, job, queue) +
           (texture_ ? ", texture" : ", linear memory");
  }

  Spec spec_;
  Gpu& gpu_;
  bool holds_samples_;
  StoragePlan plan_;
  DeviceFill fill_;
  Buffer range_;
  TextureCache::Lease texture_;
  /// Coefficients that are not in a texture, or the samples.
  DeviceArray linear_;
  Texels texels_{};
  std::unique_ptr<Timeline> timeline_;
  /// What samplers in users' kernels point at, once there are any.
  mutable Buffer resident_;
  mutable std::mutex resident_mutex_;
};

}  // namespace

DeviceFill::DeviceFill(const Spec& spec, const Queue& queue) : all_(spec.fill[0]) {
  if (spec.fill.size() > 1) {
    each_ = upload_bytes(spec.fill.data(), spec.fill.size() * sizeof(double), queue);
  }
}

std::shared_ptr<Store> make_store(const Spec& spec, const Queue& queue) {
  return {new GpuStore(spec, queue), DeleteInContext{&queue.gpu}};
}

}  // namespace texwarp::detail::cuda
