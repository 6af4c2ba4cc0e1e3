// The free functions, which do one job each.
#include "api/one_call.hpp"

#include <chrono>
#include <cstdint>
#include <texwarp/resample.hpp>

#include "api/call.hpp"
#include "api/jobs.hpp"
#include "api/placement.hpp"
#include "core/affine_map.hpp"
#include "core/arrays.hpp"

namespace texwarp {
namespace detail {
namespace {

std::string& latest_path() {
  thread_local std::string path;
  return path;
}

thread_local std::chrono::steady_clock::duration load_time{};

/// An image and the job to do on it, both checked.
struct Call {
  Call(const ImageView& image, const ImageView& output, const Options& options, Use use,
       const Conventions& conventions)
      : source{input_array(image, "image"), {}},
        spec(make_spec(
            {image.size(), image.channels, image.type, {}},
            output.type == ElementType::float64 ? output.type : compute_type_for(image.type),
            options, use)),
        to_index(point_to_index(image.geometry, "image")) {
    spec.area = conventions.area;
    spec.domain.always_a_sample = conventions.always_a_sample;
    for (int a = 0; conventions.inside && a < image.rank(); ++a) {
      spec.domain.inside[a] = (*conventions.inside)[a];
    }
  }

  void take(Job checked, const Conventions& conventions) {
    job = std::move(checked);
    if (conventions.repeats) {
      MapStep step{.kind = MapStep::Kind::repeat, .after = identity_map};
      for (int a = 0; a < max_rank; ++a) {
        step.numbers[a] = static_cast<double>(spec.domain.axis[a].size - 1);
      }
      job.steps.push_back(step);
      ++job.mapping.step_count;
      job.separable.reset();
    }
  }

  Source source;
  Spec spec;
  AffineMap to_index;
  Job job;
};

Call frame_call(const Frame& frame, const Options& options, const Conventions& conventions) {
  Call call(frame.image, frame.output, options, Use::one_grid, conventions);
  call.take(grid_job(call.spec, call.to_index, frame.transform, frame.output), conventions);
  return call;
}

const Backend& backend_for(std::span<const Call> calls, const Options& options, Workload workload) {
  std::vector<Array> arrays;
  for (const Call& call : calls) {
    const std::vector<Array> of_job = arrays_of(call.job);
    arrays.insert(arrays.end(), of_job.begin(), of_job.end());
    arrays.push_back(call.source.array);
    workload.cpu_seconds += workload_of(call.spec, call.job.output.pixels()).cpu_seconds;
  }
  return choose_backend(options, workload, arrays);
}

void run_through_store(const Backend& backend, const Call& call, const Context& context) {
  std::shared_ptr<Store> store;
  if (call.job.output.elements() > 0) {
    const auto start = std::chrono::steady_clock::now();
    store = backend.make_store(call.spec, context);
    const bool shared = overlap(call.source.array, call.job.output);
    store->load(call.source, shared ? Store::Hold::copy : Store::Hold::borrow, context);
    load_time += std::chrono::steady_clock::now() - start;
  }
  run_job(backend, call.spec, store.get(), call.job, context);
}

void run_calls(std::span<const Call> calls, const Options& options) {
  const Context context = make_context(options);
  const Backend& backend = backend_for(calls, options, {});
  load_time = {};
  FrameBatch batch;
  const auto flush = [&] {
    if (!batch.frames.empty()) {
      const std::string ran = backend.warp_frames(batch, context);
      record_path(backend.device(), kernel_names(*batch.spec) + ", " + ran);
      batch = {};
    }
  };
  for (const Call& call : calls) {
    const Array& image = call.source.array;
    if (!can_read_in_place(call.spec, image, call.job) ||
        !backend.takes_frame(call.spec, image, call.job)) {
      flush();
      run_through_store(backend, call, context);
    } else if (!batch.add(call.spec, image, call.job)) {
      flush();
      batch.add(call.spec, image, call.job);
    }
  }
  flush();
}

}  // namespace

const std::string& record_path(const Device& device, const std::string& what) {
  return latest_path() = device.name() + ": " + what;
}

double latest_load_ms() { return std::chrono::duration<double, std::milli>(load_time).count(); }

void resample_frames(std::span<const Frame> frames, const Options& options,
                     const Conventions& conventions) {
  guarded([&] {
    std::vector<Call> calls;
    calls.reserve(frames.size());
    for (const Frame& frame : frames) {
      calls.push_back(frame_call(frame, options, conventions));
    }
    run_calls(calls, options);
  });
}

void sample_points(const ImageView& image, const Points& points, const ImageView& values,
                   const Options& options, const Conventions& conventions) {
  guarded([&] {
    Call call(image, values, options, Use::one_batch, conventions);
    call.take(batch_job(call.spec, call.to_index, points, {values}), conventions);
    run_calls({&call, 1}, options);
  });
}

Device device_for_many(const Frame& frame, const Options& options) {
  return guarded([&] {
    const Call call = frame_call(frame, options, {});
    return backend_for({&call, 1}, options, {.ignores_start = true}).device();
  });
}

ResidentCopy::ResidentCopy(const ImageView& view, const Device& device) : view_(view) {
  guarded([&] {
    const Array array = input_array(view, "array");
    const Array packed = packed_like(array);
    memory_ =
        choose_backend({.device = device}, {}, {&array, 1}).copy_to_keep(array, make_context({}));
    view_ = view.with_strides({packed.stride[0], packed.stride[1], packed.stride[2]},
                              packed.channel_stride);
    view_.data = memory_.get();
  });
}

Stream per_thread_stream() {
  constexpr std::uintptr_t handle = 2;      // CUDA's ABI
  return reinterpret_cast<Stream>(handle);  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace detail

void resample(const ImageView& image, const Transform& transform, const ImageView& output,
              const Options& options) {
  detail::guarded([&] {
    const detail::Frame frame{image, transform, output};
    detail::resample_frames({&frame, 1}, options);
  });
}

void sample(const ImageView& image, const Points& points, const ImageView& values,
            const Options& options) {
  detail::sample_points(image, points, values, options);
}

void transform_points(const Transform& transform, const Points& points, const ImageView& moved,
                      const Options& options) {
  detail::guarded([&] {
    constexpr double cpu_seconds_a_step = 3e-8;
    const detail::Context context = detail::make_context(options);
    const detail::Job job = detail::transform_job(transform, points, moved);
    const double steps = static_cast<double>(points.count) * static_cast<double>(job.steps.size());
    const detail::Backend& backend =
        detail::choose_backend({.device = options.device, .threads = options.threads},
                               {steps * cpu_seconds_a_step}, detail::arrays_of(job));
    if (points.count > 0) {
      backend.transform_points(job, context);
    }
    detail::record_path(backend.device(), "transform of points");
  });
}

std::string path() { return detail::latest_path(); }

}  // namespace texwarp
