#include "plan/tiling/copies.hpp"

#include <tuple>

#include "core/affine_map.hpp"
#include "core/overrides.hpp"
#include "cpu/rows.hpp"
#include "cuda/backend.hpp"
#include "plan/tiling/box.hpp"
#include "platform/thread_pool.hpp"

namespace texwarp::detail {
namespace {

/// Small enough that their staging takes little of the device.
Boxes slabs_of(const Array& array) {
  constexpr Index elements = Index{1} << 20;
  return Boxes::slabs({{}, array.size}, elements / array.channels);
}

void copy_on_host(const Array& from, const Array& to, int threads) {
  constexpr Index piece = 4096;
  constexpr Index item = 32 * piece;
  parallel_for(divide_up(from.elements(), item), threads, [&](Index i, int /*worker*/) {
    std::byte packed[piece * sizeof(double)];
    const Index end = min_of((i + 1) * item, from.elements());
    for (Index begin = i * item; begin < end; begin += piece) {
      pack(from, begin, min_of(begin + piece, end), packed);
      unpack(packed, begin, min_of(begin + piece, end), to);
    }
  });
}

/// `nearest` carries values bit for bit, between any two kinds of memory.
void copy_as_job(const Array& from, const Array& to, const Place& place) {
  const Spec spec =
      make_spec({{from.size[0], from.size[1], from.size[2]}, from.channels, from.type, {}},
                compute_type_for(from.type), {.kernel = Kernel::nearest()}, Use::one_grid);
  const auto store = place.backend.make_store(spec, place.context);
  store->load({from, {}}, Store::Hold::borrow, place.context);
  std::ignore = store->run({.mapping = {.affine = identity_map}, .output = to}, place.context);
}

}  // namespace

bool Place::holds_on_gpu(const Array& array) const {
  return backend.device().kind == Device::Kind::cuda && array.elements() > 0 &&
         cuda::memory_of(array.data).device >= 0;
}

bool Place::stages(const Array& array) const {
  return backend.device().kind == Device::Kind::cuda ? !holds_on_gpu(array)
                                                     : overrides().tiles_as_on_gpu;
}

void copy_array(const Array& from, const Array& to, const Place& place) {
  if (!place.holds_on_gpu(from) && !place.holds_on_gpu(to)) {
    copy_on_host(from, to, place.context.threads);
    return;
  }
  const Boxes slabs = slabs_of(from);
  for (Index i = 0; i < slabs.count(); ++i) {
    copy_as_job(crop(from, slabs[i]), crop(to, slabs[i]), place);
  }
}

cpu::HostArray host_copy(const Array& array, const Place& place) {
  cpu::HostArray copy(packed_like(array));
  copy_array(array, copy.array(), place);
  return copy;
}

Range range_of(const Array& array, Range start, const Place& place) {
  if (!place.holds_on_gpu(array)) {
    return cpu::range_of(array, start, place.context.threads);
  }
  const Boxes slabs = slabs_of(array);
  for (Index i = 0; i < slabs.count(); ++i) {
    const cpu::HostArray slab = host_copy(crop(array, slabs[i]), place);
    start = cpu::range_of(slab.array(), start, place.context.threads);
  }
  return start;
}

ReadableJob::ReadableJob(Job job, const Place& place) : job_(std::move(job)) {
  const auto fetch = [&](Triple<Array>& arrays) {
    for (Array& array : arrays.at) {
      if (place.holds_on_gpu(array)) {
        array = copies_.emplace_back(host_copy(array, place)).array();
      }
    }
  };
  fetch(job_.mapping.points);
  for (MapStep& step : job_.steps) {
    fetch(step.arrays);
  }
}

}  // namespace texwarp::detail
