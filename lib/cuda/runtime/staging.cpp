// The bus moves pageable memory at a fraction of its rate. So threads copy through small pinned
// chunks, while other chunks are on the bus. Only the caller's thread talks to CUDA, since a stream
// may belong to it.
#include "cuda/runtime/staging.hpp"

#include <array>
#include <atomic>
#include <deque>
#include <optional>

#include "core/bulk_copy.hpp"
#include "cuda/backend.hpp"
#include "cuda/kernels.hpp"
#include "platform/awake.hpp"
#include "platform/thread_pool.hpp"

namespace texwarp::detail::cuda {
namespace {

constexpr Index chunk_bytes = Index{2} << 20;
/// What a thread copies at a time.
constexpr Index piece_bytes = Index{256} << 10;
/// Waking the threads takes about as long as a chunk on the bus, so they get several at once.
constexpr Index chunks_a_round = 8;

/// An array on the host, as the bytes of its packed form.
struct Chunks {
  const Array& host;
  Index total = static_cast<Index>(bytes_of(host));

  [[nodiscard]] Index count() const { return divide_up(total, chunk_bytes); }
  [[nodiscard]] Index bytes(Index chunk) const {
    return min_of(chunk_bytes, total - chunk * chunk_bytes);
  }

  /// Calls `copy(chunk, offset in it, first element, end, worker)` for the pieces of some chunks.
  template <class Copy>
  void share(Index begin, Index end, int threads, const Copy& copy) const {
    const auto size = static_cast<Index>(size_of(host.type));
    const Index last = min_of(end * chunk_bytes, total);
    parallel_for(divide_up(last - begin * chunk_bytes, piece_bytes), threads,
                 [&](Index piece, int worker) {
                   const Index from = begin * chunk_bytes + piece * piece_bytes;
                   copy(from / chunk_bytes, from % chunk_bytes, from / size,
                        min_of(from + piece_bytes, last) / size, worker);
                 });
  }
};

/// Whether the bus can take the array where it lies, and it is large enough to be worth asking.
bool is_pinned_block(const Array& host) {
  const auto is_pinned = [](const void* address) {
    cudaPointerAttributes attributes{};
    ignore(cudaPointerGetAttributes(&attributes, address));
    return attributes.type == cudaMemoryTypeHost;
  };
  const Runs runs = runs_of(host);
  return static_cast<Index>(bytes_of(host)) >= piece_bytes && runs.stride[0] == 1 &&
         runs.size[0] == host.elements() && is_pinned(host.data) &&
         is_pinned(address_of(host, host.elements() - 1));
}

bool is_idle(cudaStream_t stream) {
  const cudaError_t status = cudaStreamQuery(stream);
  ignore(status);
  return status == cudaSuccess;
}

/// False if CUDA will not have it, as when the memory was pinned in several parts.
bool copy_and_wait(void* to, const void* from, std::size_t bytes, const Queue& queue) {
  const cudaError_t status = cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, queue.stream);
  ignore(status);
  if (status == cudaSuccess) {
    check(cudaStreamSynchronize(queue.stream), "running the job");
  }
  return status == cudaSuccess;
}

void download(const void* device, const Array& host, const Queue& queue) {
  if (is_pinned_block(host) && copy_and_wait(host.data, device, bytes_of(host), queue)) {
    return;
  }
  const KeepThreadsAwake awake;
  const Chunks chunks{host};
  // All are taken first, so that a lack of memory leaves the output untouched.
  std::deque<PinnedCache::Lease> ring;
  while (std::ssize(ring) < min_of(chunks.count(), 2 * chunks_a_round)) {
    ring.emplace_back(queue.gpu.pinned, chunks.bytes(0));
  }
  const auto slot = [&](Index chunk) -> const auto& { return ring[chunk % ring.size()]; };
  for (Index done = 0, queued = 0; done < chunks.count();) {
    for (; queued < min_of<Index>(chunks.count(), done + std::ssize(ring)); ++queued) {
      check(cudaMemcpyAsync(slot(queued)->bytes.get(),
                            static_cast<const std::byte*>(device) + queued * chunk_bytes,
                            chunks.bytes(queued), cudaMemcpyDeviceToHost, queue.stream),
            "copying from the device");
      slot(queued)->copied.record(queue.stream);
    }
    // A round takes what has arrived, so the slower the threads, the larger the rounds.
    Index arrived = done + 1;
    slot(done)->copied.wait();
    while (arrived < min_of(queued, done + chunks_a_round) && slot(arrived)->copied.is_done()) {
      ++arrived;
    }
    // `is_done` is also true after a fault, which this reports.
    slot(arrived - 1)->copied.wait();
    chunks.share(done, arrived, queue.threads,
                 [&](Index chunk, Index offset, Index begin, Index end, int /*worker*/) {
                   unpack_in_bulk(slot(chunk)->bytes.get() + offset, begin, end, host);
                 });
    done = arrived;
  }
}

/// The caller sends each chunk as soon as it is full, between its own pieces.
void upload_round(const Chunks& chunks, Index first, void* device, const Queue& queue) {
  const Index count = min_of(chunks_a_round, chunks.count() - first);
  std::array<std::optional<PinnedCache::Lease>, chunks_a_round> slots;
  std::array<std::atomic<Index>, chunks_a_round> packed{};
  for (Index i = 0; i < count; ++i) {
    slots[i].emplace(queue.gpu.pinned, chunks.bytes(0));
  }
  Index sent = 0;
  const auto send_full_chunks = [&] {
    for (; sent < count && packed[sent] == divide_up(chunks.bytes(first + sent), piece_bytes);
         ++sent) {
      check(cudaMemcpyAsync(static_cast<std::byte*>(device) + (first + sent) * chunk_bytes,
                            (*slots[sent])->bytes.get(), chunks.bytes(first + sent),
                            cudaMemcpyHostToDevice, queue.stream),
            "copying to the device");
      (*slots[sent])->copied.record(queue.stream);
      slots[sent].reset();
    }
  };
  chunks.share(first, first + count, queue.threads,
               [&](Index chunk, Index offset, Index begin, Index end, int worker) {
                 pack_in_bulk(chunks.host, begin, end,
                              (*slots[chunk - first])->bytes.get() + offset);
                 ++packed[chunk - first];
                 if (worker == 0) {
                   send_full_chunks();
                 }
               });
  send_full_chunks();
}

void upload(const Array& host, void* device, const Queue& queue) {
  // The array may change once the call returns, and the call must not wait for earlier work.
  if (is_pinned_block(host) && is_idle(queue.stream) &&
      copy_and_wait(device, host.data, bytes_of(host), queue)) {
    return;
  }
  const KeepThreadsAwake awake;
  const Chunks chunks{host};
  for (Index first = 0; first < chunks.count(); first += chunks_a_round) {
    upload_round(chunks, first, device, queue);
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
  // An axis with a stride of 0 repeats its elements, and goes on doing so on the device.
  Array distinct = array;
  for (int a = 0; a < max_rank; ++a) {
    distinct.size[a] = array.stride[a] == 0 ? 1 : array.size[a];
  }
  distinct.channels = array.channel_stride == 0 ? 1 : array.channels;
  Array packed = allocate(distinct);
  upload(distinct, packed.data, queue_);
  for (int a = 0; a < max_rank; ++a) {
    packed.stride[a] = distinct.size[a] < array.size[a] ? 0 : packed.stride[a];
  }
  packed.channel_stride = distinct.channels < array.channels ? 0 : packed.channel_stride;
  packed.size = array.size;
  packed.channels = array.channels;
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
