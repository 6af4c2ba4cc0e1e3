#include "cuda/prefilter/stored.hpp"

#include "cuda/positions/placed.hpp"
#include "cuda/prefilter/filter_layout.hpp"
#include "cuda/runtime/block.hpp"
#include "cuda/runtime/transfers.hpp"

namespace texwarp::detail::cuda {
namespace {

void reserve_texture(Stored& stored, const Request& request, const Queue& queue) {
  const bool filtered = stored.storage == Storage::filtered;
  const TextureShape shape = filtered ? filtered_shape(request) : layered_shape(request);
  if (!shape.fits(gpu_of(queue).properties)) {
    refuse("precision hardware: with halo and channels the image needs a texture of ", shape.width,
           "x", shape.height, "x", shape.depth, ", which is past this GPU's limits");
  }
  const Texture* texture = take_texture(shape, queue);
  // A rehearsal has no texture, so use a dummy handle: 0 would mean linear memory.
  stored.texels.texture = {texture != nullptr ? texture->texture() : 1,
                           static_cast<int>(request.spec.domain.axis[2].count), shape.volume,
                           filtered ? filter_layout(request.spec).alternating : 0,
                           filtered ? stored.ranges : nullptr};
  stored.surface = texture != nullptr ? texture->surface() : 0;
  stored.half = shape.half;
}

std::string_view run_prefilter(const Request& request, const Queue& queue) {
  Stored stored = reserve(request, Storage::image, queue);
  stored.array = request.output;
  prefilter(request, {}, stored, queue);
  return {};
}

}  // namespace

const Path prefilter_alone{
    .name = "prefilter", .fit = always, .run = run_prefilter, .purpose = Purpose::prefilter};

std::string_view Stored::name() const {
  if (storage == Storage::texture || storage == Storage::filtered) {
    return half ? "half-float texture" : "texture";
  }
  return storage == Storage::linear ? "linear memory" : "";
}

Stored reserve(const Request& request, Storage storage, const Queue& queue) {
  const Spec& spec = request.spec;
  const Index images = request.images();
  Stored stored{.storage = storage, .array = request.image(), .fill = {spec.fill[0], nullptr}};
  if (spec.fill.size() > 1) {
    stored.fill.each =
        upload_list(std::ssize(spec.fill), queue, [&](Index c) { return spec.fill[c]; });
  }
  if (spec.needs_range() || storage == Storage::filtered) {
    stored.ranges = queue.scratch->take<Range>(images);
  }
  if (storage == Storage::samples) {
    stored.array = queue.scratch->take(packed_like(request.image()));
    queue.scratch->extend((images - 1) * bytes_of(stored.array));
  } else if (storage == Storage::linear) {
    // Pad the rows so that each starts on a 32-byte memory sector.
    Triple<Index> size = spec.domain.stored_size();
    size[0] = round_up(size[0], 8);
    stored.array =
        queue.scratch->take(planar_array(spec.compute_type, size, spec.domain.channels * images));
    stored.texels.linear = LinearTexels::of(stored.array);
  } else if (storage != Storage::image) {
    stored.array = {};
    reserve_texture(stored, request, queue);
  }
  return stored;
}

void load(Stored& stored, const Request& request, const Items& items, const Queue& queue) {
  if (stored.ranges != nullptr) {
    find_ranges(request.image(), items, request.images(), request.spec.range_of_fill(),
                stored.ranges, queue);
  }
  if (stored.storage == Storage::samples) {
    // A new image may have its axes in another order.
    const Array packed = packed_like(request.image());
    stored.array.stride = packed.stride;
    stored.array.channel_stride = packed.channel_stride;
    pack_on_device(request.image(), items, request.images(), stored.array.data, queue);
  } else if (stored.storage != Storage::image) {
    prefilter(request, items, stored, queue);
  }
}

Input::Input(const Request& request, Storage storage, const Queue& queue)
    : task(make_task(request)) {
  task.mapping.steps = place_steps(request, queue);
  task.items = place_items(request, queue);
  if (request.store != nullptr) {
    const auto& store = static_cast<const GpuStore&>(*request.store);
    stored = storage == Storage::filtered ? store.filtered.value_or(store.stored) : store.stored;
  } else {
    stored = reserve(request, storage, queue);
    load(stored, request, task.items, queue);
    task.items.image_pitch =
        storage == Storage::samples && !request.one_image ? stored.array.elements() : 0;
    queue.mark_loaded();
  }
  task.writer.fill = stored.fill;
  task.writer.range = stored.ranges;
}

bool can_sample_in_place(const Request& request) {
  const Spec& spec = request.spec;
  return request.store == nullptr && request.is_plain_sum() && request.is_affine_grid() &&
         spec.domain.rank == 3 && !spec.is_wide() &&
         spec.poles[0].count + spec.poles[1].count + spec.poles[2].count == 0 &&
         !request.smoothing && !request.overwrites_image;
}

}  // namespace texwarp::detail::cuda
