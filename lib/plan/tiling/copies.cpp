#include "plan/tiling/copies.hpp"

#include "plan/tiling/box.hpp"

namespace texwarp::detail {
namespace {

/// Whether the host needs a copy to read the array. A job on the CPU reads managed memory directly.
bool is_remote(const Array& array, const Queue& queue) {
  return array.elements() > 0 && array.residence.on_gpu && queue.backend.is_gpu();
}

/// Calls `visit(crop)` for each part of at most `bytes`; `crop` cuts that part out of an array.
template <class Visit>
void for_each_slab(const Array& array, std::size_t bytes, const Visit& visit) {
  const Index elements = std::max<Index>(static_cast<Index>(bytes / size_of(array.type)), 1);
  const Index channels = std::min(elements, array.channels);
  const Boxes slabs = Boxes::slabs({{}, array.size}, elements / channels);
  for (Index first = 0; first < array.channels; first += channels) {
    for (Index i = 0; i < slabs.count(); ++i) {
      visit([&](const Array& whole) {
        return crop(crop_channels(whole, first, std::min(channels, array.channels - first)),
                    slabs[i]);
      });
    }
  }
}

constexpr std::size_t slab_bytes = std::size_t{16} << 20U;

}  // namespace

void copy_array(const Array& from, const Array& to, const Queue& queue) {
  if (!is_remote(from, queue) && !is_remote(to, queue)) {
    copy_on_host(from, to, queue.threads);
    return;
  }
  queue.refuse_capture("tiles that are planned from the data");
  const std::size_t most = is_remote(to, queue) ? most_direct_bytes : slab_bytes;
  for_each_slab(from, std::min(most, queue.scratch->capacity()), [&](const auto& crop) {
    const Scratch::Scope scope(*queue.scratch);
    const Array packed = queue.scratch->take(packed_like(crop(from)));
    queue.backend.fetch(crop(from), packed, queue);
    queue.backend.deliver(packed, crop(to), queue);
  });
}

HostArray host_copy(const Array& array, const Queue& queue) {
  HostArray copy(packed_like(array));
  copy_array(array, copy.array(), queue);
  return copy;
}

Range range_of(const Array& array, Range start, const Queue& queue) {
  if (!is_remote(array, queue)) {
    return cpu::range_of(array, start, queue.threads);
  }
  for_each_slab(array, slab_bytes, [&](const auto& crop) {
    start = cpu::range_of(host_copy(crop(array), queue).array(), start, queue.threads);
  });
  return start;
}

ReadableRequest::ReadableRequest(Request request, const Queue& queue)
    : request_(std::move(request)) {
  const auto fetch = [&](Triple<Array>& arrays) {
    for (Array& array : arrays.at) {
      if (is_remote(array, queue)) {
        array = copies_.emplace_back(host_copy(array, queue)).array();
      }
    }
  };
  fetch(request_.mapping.points);
  for (MapStep& step : request_.steps) {
    fetch(step.arrays);
  }
}

}  // namespace texwarp::detail
