// The free functions, which do one job each.
#include "api/one_call.hpp"

#include <texwarp/resample.hpp>

#include "api/inquiries.hpp"
#include "core/affine_map.hpp"
#include "core/guarded.hpp"
#include "plan/engine.hpp"
#include "plan/placement.hpp"
#include "plan/tiling/reach.hpp"

namespace texwarp {
namespace detail {
namespace {

Request request_for(std::span<const Frame> frames, const Options& options,
                    const Conventions& conventions) {
  return precise_enough(frames[0].output.type, [&](ElementType result) {
    Signal first = signal_of(frames[0].image, result, options, conventions);
    Request request{
        .spec = std::move(first.spec), .source = {first.image, {}}, .one_transform = false};
    request.items.reserve(frames.size());
    for (const auto& [image, transform, output] : frames) {
      if (image.size().count() == 0) {
        reject("image has size ", image.size(), ", so it is empty");
      }
      differs_by_item(transform, 1);
      add_item(request, input_array(image, "image"), grid_output(request.spec, output), transform,
               0, ends_of(output.geometry, point_to_index(image.geometry, "image"), image.rank()));
    }
    close_batch(request);
    if (conventions.repeats) {
      make_repeat(request);
    }
    return request;
  });
}

/// Splits the frames into batches. The items of a batch run at once, so a frame whose image or
/// output overlaps an earlier frame's output starts a new batch.
std::vector<Request> batches_of(std::span<const Frame> frames, const Options& options,
                                const Conventions& conventions) {
  std::vector<Array> arrays(frames.size());
  std::ranges::transform(frames, arrays.begin(),
                         [](const Frame& frame) { return output_array(frame.output, "output"); });
  const ArraySet outputs(arrays);
  const auto kind = [&](std::size_t i) {
    const Frame& frame = frames[i];
    return std::tuple(frame.image.type, frame.image.channels, frame.image.rank(), frame.output.type,
                      arrays[i].elements() == 0);
  };
  std::vector<Request> batches;
  for (std::size_t first = 0, end = 0; first < frames.size(); first = end) {
    do {
      ++end;
    } while (end < frames.size() && !conventions.repeats && kind(end) == kind(first) &&
             !outputs.overlaps(arrays[end], end) &&
             !outputs.overlaps(input_array(frames[end].image, "image"), end));
    batches.push_back(request_for(frames.subspan(first, end - first), options, conventions));
  }
  return batches;
}

}  // namespace

double latest_load_ms() {
  return std::chrono::duration<double, std::milli>(latest_report().load_time).count();
}

void resample_frames(std::span<const Frame> frames, const Options& options,
                     const Conventions& conventions) {
  guarded([&] {
    if (frames.size() == 1) {
      execute(request_for(frames, options, conventions), {options});
      return;
    }
    for (const Request& batch : batches_of(frames, options, conventions)) {
      execute(batch, {options});
    }
  });
}

void sample_points(const ImageView& image, const Points& points, const ImageView& values,
                   const Options& options, const Conventions& conventions) {
  guarded([&] {
    Request request =
        point_request(signal_of(image, values.type, options, conventions), points, {values});
    if (conventions.repeats) {
      make_repeat(request);
    }
    execute(request, {options});
  });
}

Device device_for_many(const Frame& frame, const Options& options) {
  return guarded(
      [&] { return backend_for_many(request_for({&frame, 1}, options, {}), options).device(); });
}

ResidentCopy::ResidentCopy(const ImageView& view, const Device& device) : view_(view) {
  guarded([&] {
    const Array array = input_array(view, "array");
    const Options options{.device = device};
    on_device(choose_backend(options, {}, {&array, 1}), options, {}, [&](const Queue& queue) {
      const std::shared_ptr<Block> block = lasting_copy(array, queue);
      block->lend();
      const Array packed = packed_like(array);
      view_ = view.with_strides({packed.stride[0], packed.stride[1], packed.stride[2]},
                                packed.channel_stride);
      view_.data = block->data;
      memory_ = block;
    });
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
    detail::execute(detail::resample_request(image, transform, output, options), {options});
  });
}

void sample(const ImageView& image, const Points& points, const ImageView& values,
            const Options& options) {
  detail::sample_points(image, points, values, options);
}

std::string path() { return detail::latest_report().path; }

}  // namespace texwarp
