// The bus moves pageable memory at a fraction of its rate. So threads copy through pinned chunks,
// each while the one before it is on the bus.
#include "cuda/staging.hpp"

#include <deque>

#include "core/arrays.hpp"
#include "core/thread_pool.hpp"
#include "cuda/backend.hpp"
#include "cuda/kernels.hpp"

namespace texwarp::detail::cuda {
namespace {

constexpr Index chunk_bytes = Index{16} << 20;
constexpr Index bytes_a_thread = Index{512} << 10;
constexpr std::size_t downloads_in_flight = 3;

/// Calls `copy(first element, end, address in the chunk)` for shares of a chunk, on many threads.
template <class Copy>
void share_chunk(const Array& host, Index begin, Index bytes, std::byte* chunk, int threads,
                 const Copy& copy) {
  const auto size = static_cast<Index>(size_of(host.type));
  parallel_for(divide_up(bytes, bytes_a_thread), threads, [&](Index item, int /*worker*/) {
    const Index from = item * bytes_a_thread;
    const Index to = min_of(from + bytes_a_thread, bytes);
    copy((begin + from) / size, (begin + to) / size, chunk + from);
  });
}

void download(const void* device, const Array& host, const Queue& queue) {
  const auto total = static_cast<Index>(bytes_of(host));
  const auto bytes_at = [&](Index begin) { return min_of(chunk_bytes, total - begin); };
  std::deque<PinnedCache::Lease> slots;
  for (Index done = 0, queued = 0; done < total; done += chunk_bytes) {
    for (; queued < total && slots.size() < downloads_in_flight; queued += chunk_bytes) {
      const auto& slot = slots.emplace_back(queue.gpu.pinned, bytes_at(0));
      check(cudaMemcpyAsync(slot->bytes.get(), static_cast<const std::byte*>(device) + queued,
                            bytes_at(queued), cudaMemcpyDeviceToHost, queue.stream),
            "copying from the device");
      slot->copied.record(queue.stream);
    }
    slots.front()->copied.wait();
    share_chunk(host, done, bytes_at(done), slots.front()->bytes.get(), queue.threads,
                [&](Index begin, Index end, std::byte* from) { unpack(from, begin, end, host); });
    slots.pop_front();
  }
}

void upload(const Array& host, void* device, const Queue& queue) {
  const auto total = static_cast<Index>(bytes_of(host));
  for (Index done = 0; done < total; done += chunk_bytes) {
    const Index bytes = min_of(chunk_bytes, total - done);
    const PinnedCache::Lease slot(queue.gpu.pinned, min_of(chunk_bytes, total));
    share_chunk(host, done, bytes, slot->bytes.get(), queue.threads,
                [&](Index begin, Index end, std::byte* to) { pack(host, begin, end, to); });
    check(cudaMemcpyAsync(static_cast<std::byte*>(device) + done, slot->bytes.get(), bytes,
                          cudaMemcpyHostToDevice, queue.stream),
          "copying to the device");
    slot->copied.record(queue.stream);
  }
}

}  // namespace

bool is_on_host(const Array& array) {
  return array.elements() > 0 && memory_of(array.data).device < 0;
}

void copy_packed(const Array& array, void* device, const Queue& queue) {
  if (is_on_host(array)) {
    upload(array, device, queue);
  } else {
    pack_on_device(array, device, queue);
  }
}

Buffer upload_bytes(const void* host, std::size_t bytes, const Queue& queue) {
  Array array = planar_array(ElementType::uint8, {{static_cast<Index>(bytes), 1, 1}}, 1);
  array.data = const_cast<void*>(host);
  Buffer buffer(bytes, queue);
  upload(array, buffer.get(), queue);
  return buffer;
}

Array Staging::allocate(const Array& array) {
  Array packed = packed_like(array);
  packed.data = buffers_.emplace_back(bytes_of(array), queue_).get();
  return packed;
}

Array Staging::input(const Array& array) {
  if (!is_on_host(array)) {
    return array;
  }
  for (const auto& [host, copy] : inputs_) {
    if (same_array(host, array)) {
      return copy;
    }
  }
  const Array packed = allocate(array);
  upload(array, packed.data, queue_);
  return inputs_.emplace_back(array, packed).second;
}

Array Staging::output(const Array& array, Outside outside) {
  if (!is_on_host(array)) {
    return array;
  }
  const Array packed = outside == Outside::keep ? input(array) : allocate(array);
  outputs_.emplace_back(packed.data, array);
  return packed;
}

Mapping Staging::mapping(const Job& job) {
  Mapping mapping = job.mapping;
  for (int a = 0; a < mapping.point_rank; ++a) {
    mapping.points[a] = input(mapping.points[a]);
  }
  mapping.steps = job.steps.empty() ? nullptr : list(fields(job.steps));
  return mapping;
}

std::vector<MapStep> Staging::fields(std::vector<MapStep> steps) {
  for (MapStep& step : steps) {
    for (Array& array : step.arrays.at) {
      array = input(array);
    }
  }
  return steps;
}

const MapStep* Staging::list(const std::vector<MapStep>& steps) {
  return buffers_.emplace_back(upload_bytes(steps.data(), steps.size() * sizeof(MapStep), queue_))
      .get<MapStep>();
}

void Staging::finish() const {
  for (const auto& [device, host] : outputs_) {
    download(device, host, queue_);
  }
}

}  // namespace texwarp::detail::cuda
