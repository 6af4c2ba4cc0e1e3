// Copies between the host and a GPU. Pageable memory crosses the bus at a fraction of its full
// rate, so worker threads copy through small pinned chunks while other chunks are in flight. Only
// the calling thread makes CUDA calls, because the stream may be specific to that thread.
#include "cuda/runtime/transfers.hpp"

#include <array>
#include <atomic>
#include <optional>

#include "core/bulk_copy.hpp"
#include "platform/thread_pool.hpp"

namespace texwarp::detail::cuda {
namespace {

constexpr Index chunk_bytes = PinnedCache::slot_bytes;
/// The bytes that one thread copies at a time.
constexpr Index piece_bytes = Index{256} << 10;
/// Waking the threads takes about as long as transferring a chunk, so each round gives them
/// several.
constexpr Index chunks_a_round = 8;

/// A host array, viewed as the bytes of its packed form and divided into chunks.
struct Chunks {
  const Array& host;
  Index total = static_cast<Index>(bytes_of(host));

  [[nodiscard]] Index count() const { return divide_up(total, chunk_bytes); }
  [[nodiscard]] Index bytes(Index chunk) const {
    return min_of(chunk_bytes, total - chunk * chunk_bytes);
  }

  /// Splits chunks [begin, end) into pieces, and calls `copy(chunk, byte offset in the chunk, first
  /// element, end element, worker)` on them in parallel.
  template <class Copy>
  void share(Index begin, Index end, const Threads& threads, const Copy& copy) const {
    const auto size = static_cast<Index>(size_of(host.type));
    const Index last = min_of(end * chunk_bytes, total);
    parallel_for(divide_up(last - begin * chunk_bytes, piece_bytes),
                 threads.during(static_cast<double>(begin) / static_cast<double>(count()),
                                static_cast<double>(end) / static_cast<double>(count())),
                 [&](Index piece, int worker) {
                   const Index from = begin * chunk_bytes + piece * piece_bytes;
                   copy(from / chunk_bytes, from % chunk_bytes, from / size,
                        min_of(from + piece_bytes, last) / size, worker);
                 });
  }
};

/// Whether the array is contiguous and pinned, and so needs no staging. False for small arrays, for
/// which the query is not worth its time.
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

/// If the job's progress is being watched, polls until `done()`, so that the job can be cancelled
/// while its kernels run.
template <class Done>
void watch_until(const Queue& queue, const Done& done) {
  while (queue.threads.are_watched() && !done()) {
    queue.threads.report();
  }
}

/// Returns false if CUDA rejects the copy, as it does when the memory was pinned in several parts.
bool copy_and_wait(void* to, const void* from, std::size_t bytes, const Queue& queue) {
  // A queued copy cannot be cancelled, so a large one is made in parts.
  constexpr std::size_t part_bytes = std::size_t{1} << 30U;
  for (std::size_t done = 0; done < bytes; done += part_bytes) {
    watch_until(queue, [&] { return is_idle(queue.stream); });
    queue.threads.report(static_cast<double>(done) / static_cast<double>(bytes));
    const cudaError_t status = cudaMemcpyAsync(
        static_cast<std::byte*>(to) + done, static_cast<const std::byte*>(from) + done,
        std::min(part_bytes, bytes - done), cudaMemcpyDefault, queue.stream);
    if (status != cudaSuccess) {
      ignore(status);
      return false;
    }
    check(cudaStreamSynchronize(queue.stream), "running the job");
  }
  return true;
}

void download(const void* device, const Array& host, const Queue& queue) {
  if (is_pinned_block(host) && copy_and_wait(host.data, device, bytes_of(host), queue)) {
    return;
  }
  const Chunks chunks{host};
  // Take all the slots first, so that running out of memory leaves the output untouched.
  std::array<std::optional<PinnedCache::Lease>, 2 * chunks_a_round> ring;
  const Index slots = min_of(chunks.count(), 2 * chunks_a_round);
  for (Index i = 0; i < slots; ++i) {
    ring[i].emplace(gpu_of(queue).pinned);
  }
  const auto slot = [&](Index chunk) -> const auto& { return *ring[chunk % slots]; };
  for (Index done = 0, queued = 0; done < chunks.count();) {
    for (; queued < min_of<Index>(chunks.count(), done + slots); ++queued) {
      check(cudaMemcpyAsync(slot(queued)->bytes.get(),
                            static_cast<const std::byte*>(device) + queued * chunk_bytes,
                            chunks.bytes(queued), cudaMemcpyDeviceToHost, queue.stream),
            "copying from the device");
      slot(queued)->copied.record(queue.stream);
    }
    // Each round unpacks the chunks that have arrived, so slower threads get larger rounds.
    Index arrived = done + 1;
    watch_until(queue, [&] { return slot(done)->copied.is_done(); });
    slot(done)->copied.wait();
    while (arrived < min_of(queued, done + chunks_a_round) && slot(arrived)->copied.is_done()) {
      ++arrived;
    }
    // `is_done` is also true after a device fault. Waiting reports the fault.
    slot(arrived - 1)->copied.wait();
    chunks.share(done, arrived, queue.threads,
                 [&](Index chunk, Index offset, Index begin, Index end, int /*worker*/) {
                   unpack_in_bulk(slot(chunk)->bytes.get() + offset, begin, end, host);
                 });
    done = arrived;
  }
}

/// Packs and uploads one round of chunks. The calling thread (worker 0) packs pieces too, and
/// between them queues the copy of each chunk that is full.
void upload_round(const Chunks& chunks, Index first, void* device, const Queue& queue) {
  const Index count = min_of(chunks_a_round, chunks.count() - first);
  std::array<std::optional<PinnedCache::Lease>, chunks_a_round> slots;
  std::array<std::atomic<Index>, chunks_a_round> packed{};
  for (Index i = 0; i < count; ++i) {
    slots[i].emplace(gpu_of(queue).pinned);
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
  // A direct copy must finish before returning, because the caller may then change the array. It is
  // used only on an idle stream, so that the call does not wait for earlier work.
  if (is_pinned_block(host) && is_idle(queue.stream) &&
      copy_and_wait(device, host.data, bytes_of(host), queue)) {
    return;
  }
  const Chunks chunks{host};
  for (Index first = 0; first < chunks.count(); first += chunks_a_round) {
    upload_round(chunks, first, device, queue);
  }
}

}  // namespace

void upload_directly(void* device, const void* host, std::size_t bytes, const Queue& queue) {
  if (queue.capturing) {
    write_bytes(device, host, bytes, queue);
    return;
  }
  // The driver embeds a copy of up to this size in the stream's commands.
  for (std::size_t done = 0; done < bytes; done += most_direct_bytes) {
    check(cudaMemcpyAsync(static_cast<std::byte*>(device) + done,
                          static_cast<const std::byte*>(host) + done,
                          std::min<std::size_t>(most_direct_bytes, bytes - done),
                          cudaMemcpyHostToDevice, queue.stream),
          "copying to the device");
  }
}

void Gpu::fetch(const Array& from, const Array& packed, const Queue& queue) const {
  if (from.residence.on_gpu) {
    pack_on_device(from, {}, 1, packed.data, queue);
  } else if (bytes_of(from) <= most_direct_bytes) {
    // Go through a local buffer even if the array is pinned, because the stream would read pinned
    // memory after this call has returned.
    std::byte bytes[most_direct_bytes];
    pack(from, 0, from.elements(), bytes);
    upload_directly(packed.data, bytes, bytes_of(from), queue);
  } else if (queue.capturing) {
    // During a capture, the only large host arrays that reach here are slice positions, which are
    // contiguous.
    upload_directly(packed.data, from.data, bytes_of(from), queue);
  } else {
    upload(from, packed.data, queue);
  }
}

void Gpu::deliver(const Array& packed, const Array& to, const Queue& queue) const {
  if (to.residence.on_gpu) {
    unpack_on_device(packed.data, to, queue);
  } else {
    download(packed.data, to, queue);
  }
}

}  // namespace texwarp::detail::cuda
