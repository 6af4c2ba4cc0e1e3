// The free functions, which do one job each.
#include "api/one_call.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <texwarp/detail/load_time.hpp>
#include <texwarp/resample.hpp>

#include "api/call.hpp"
#include "api/jobs.hpp"
#include "core/affine_map.hpp"
#include "core/arrays.hpp"
#include "plan/placement.hpp"
#include "plan/tiling/tiling.hpp"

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
  /// With `result` float64 it is computed in double, whatever the image.
  Call(const ImageView& image, ElementType result, const Options& options, Use use,
       const Conventions& conventions)
      : source{input_array(image, "image"), {}},
        spec(make_spec({image.size(), image.channels, image.type, {}},
                       result == ElementType::float64 ? result : compute_type_for(image.type),
                       options, use)),
        to_index(point_to_index(image.geometry, "image")) {
    spec.area = conventions.area;
    spec.rim_width = conventions.rim_width;
    spec.method = conventions.rim_width > 0 ? Method::rim : spec.method;
    spec.domain.always_a_sample = conventions.always_a_sample;
    for (int a = 0; conventions.inside && a < image.rank(); ++a) {
      spec.domain.inside[a] = (*conventions.inside)[a];
    }
  }

  void take(Job checked, const Conventions& conventions) {
    job = std::move(checked);
    if (conventions.repeats) {
      make_repeat(job, spec.domain);
    }
  }

  Source source;
  Spec spec;
  AffineMap to_index;
  Job job;
};

Call frame_call(const Frame& frame, const Options& options, const Conventions& conventions) {
  const auto call_for = [&](ElementType result) {
    Call call(frame.image, result, options, Use::one_grid, conventions);
    call.take(grid_job(call.spec, call.to_index, frame.transform, frame.output), conventions);
    return call;
  };
  Call call = call_for(frame.output.type);
  if (needs_double(call.spec, call.job) && options.precision != Precision::hardware) {
    return call_for(ElementType::float64);
  }
  return call;
}

const Backend& backend_for(std::span<const Call> calls, const Options& options, Workload workload) {
  std::vector<Array> arrays;
  for (const Call& call : calls) {
    const std::vector<Array> of_job = arrays_of(call.job);
    arrays.insert(arrays.end(), of_job.begin(), of_job.end());
    arrays.push_back(call.source.array);
    const double share = call.job.separable ? 0.5 : 1;
    workload.cpu_seconds += share * workload_of(call.spec, call.job.output.pixels()).cpu_seconds;
  }
  return choose_backend(options, workload, arrays);
}

void run_through_store(const Call& call, const Options& options, const Place& place) {
  Spec spec = call.spec;
  if (spec.precision == Precision::fast && !call.job.smoothing &&
      place.backend.filter_is_quicker(spec, call.job)) {
    spec.precision = Precision::hardware;
    spec.precision = place.backend.can_store(spec) ? Precision::hardware : Precision::fast;
  }
  run_within_memory({spec, call.job, &call.source.array, nullptr}, options, place, &load_time);
}

/// Runs calls in turn, those that can read their images in place as batches.
class Calls {
 public:
  Calls(const Options& options, const Place& place)
      : options_(options), place_(place), budget_(memory_budget(options)) {}

  /// Each call follows the last in one array.
  void take(const Call& call) {
    const Array& image = call.source.array;
    // Only a store's texture is counted against a budget.
    const bool uncounted = call.spec.precision == Precision::hardware && std::isfinite(budget_);
    if (uncounted || !can_read_in_place(call.spec, image, call.job) ||
        !place_.backend.takes_frame(call.spec, image, call.job)) {
      flush();
      run_through_store(call, options_, place_);
      return;
    }
    const double image_bytes = staged_bytes(image, place_);
    const double output_bytes = staged_bytes(call.job.output, place_);
    // The frames of a batch share their maps, and often their image.
    const bool again = !batch_.frames.empty() && same_array(image, batch_.frames.back().image);
    bytes_ += output_bytes + (again ? 0 : image_bytes);
    const double most = std::min(budget_, static_cast<double>(place_.backend.total_bytes()) / 8);
    if (!batch_.frames.empty() && bytes_ <= most && batch_.add(call.spec, image, call.job)) {
      return;
    }
    flush();
    bytes_ = image_bytes + output_bytes + staged_field_bytes(call.job, place_);
    if (bytes_ <= allowance(place_.backend, budget_, bytes_)) {
      first_ = &call;
      batch_.add(call.spec, image, call.job);
    } else {
      run_through_store(call, options_, place_);
    }
  }

  void flush() {
    if (batch_.frames.empty()) {
      return;
    }
    try {
      const std::string ran = place_.backend.warp_frames(batch_, place_.context);
      record_path(place_.backend.device(), kernel_names(*batch_.spec) + ", " + ran);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::out_of_memory) {
        throw;
      }
      for (const Call& call : std::span(first_, batch_.frames.size())) {
        run_through_store(call, options_, place_);
      }
    }
    batch_ = {};
  }

 private:
  const Options& options_;
  Place place_;
  double budget_;
  FrameBatch batch_;
  /// The call of the batch's first frame, and what the batch takes of the device.
  const Call* first_ = nullptr;
  double bytes_ = 0;
};

void run_calls(std::span<const Call> calls, const Options& options) {
  const Context context = make_context(options);
  Calls queue(options, {backend_for(calls, options, {}), context});
  load_time = {};
  for (const Call& call : calls) {
    queue.take(call);
  }
  queue.flush();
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
    Call call(image, values.type, options, Use::one_batch, conventions);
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
    const Options relevant{.device = options.device, .threads = options.threads};
    const std::vector<detail::Array> arrays = detail::arrays_of(job);
    const auto& chosen = detail::choose_backend(relevant, {steps * cpu_seconds_a_step}, arrays);
    detail::with_cpu_in_reserve(relevant, chosen, arrays, [&](const detail::Backend& backend) {
      double bytes = 0;
      for (const detail::Array& array : arrays) {
        bytes += detail::staged_bytes(array, {backend, context});
      }
      detail::check_budget(backend, options, bytes, "transform_points");
      if (points.count > 0) {
        backend.transform_points(job, context);
      }
      detail::record_path(backend.device(), "transform of points");
    });
  });
}

std::string path() { return detail::latest_path(); }

}  // namespace texwarp
