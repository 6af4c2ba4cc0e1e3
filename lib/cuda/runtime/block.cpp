// Blocks of device memory, and the order of their uses on streams and in graphs.
#include "cuda/runtime/block.hpp"

#include <array>
#include <atomic>

#include "cuda/runtime/timeline.hpp"

namespace texwarp::detail::cuda {
namespace {

/// Calls `take`. If that runs out of memory, releases the library's cached memory and tries once
/// more.
template <class Take>
auto making_room(const Queue& queue, const Take& take) {
  try {
    return take();
  } catch (const Error& error) {
    // Releasing memory synchronises the device, which would invalidate a graph capture.
    if (error.code() != ErrorCode::out_of_memory || queue.capturing) {
      throw;
    }
  }
  gpu_of(queue).release_cached_memory();
  return take();
}

class GpuBlock final : public Block, public std::enable_shared_from_this<GpuBlock> {
 public:
  GpuBlock(std::size_t size, Lifetime lifetime, const Queue& queue, void* lent)
      : pool_(*gpu_of(queue).pool),
        home_(lifetime == Lifetime::call ? queue.stream : pool_.cleanup()) {
    bytes = size;
    residence = queue.backend.residence();
    if (lifetime == Lifetime::lasting) {
      timeline_.emplace();
    }
    if (lent == nullptr && size > 0) {
      making_room(queue, [&] { allocate(queue); });
    }
    data = lent != nullptr ? lent : memory_.get();
    if (timeline_) {
      if (!queue.capturing) {
        timeline_->after_write(queue.stream);
      }
      pool_.note_lasting(static_cast<std::ptrdiff_t>(bytes));
    }
  }
  GpuBlock(const GpuBlock&) = delete;
  GpuBlock& operator=(const GpuBlock&) = delete;

  ~GpuBlock() override {
    if (timeline_) {
      timeline_->before_write(home_);
      pool_.note_lasting(-static_cast<std::ptrdiff_t>(bytes));
    }
    for (const std::shared_ptr<Texture>& own : textures_[0]) {
      pool_.note_texture(own ? own->shape().bytes() : 0);
    }
  }

  void use(const Queue& queue, Access access, FunctionRef<void()> work) override {
    if (!timeline_) {
      work();
    } else if (queue.capturing) {
      // Events cannot order the launches of a graph, so the caller must order them.
      timeline_->wait_until_written();
      pool_.keep_for_graph(shared_from_this(), queue.stream);
      work();
    } else {
      in_turn(queue.stream, access, work);
    }
  }

  void lend() override {
    timeline_->wait_until_written();
    is_lent_ = true;
  }

  /// The timeline does not track users' kernels, so wait for the whole device if they may be
  /// reading this block.
  void end_loans() const {
    if (is_lent_) {
      ignore(cudaDeviceSynchronize());
    }
  }

  const Texture* texture(const TextureShape& shape, const Queue& queue) {
    std::shared_ptr<Texture>& own =
        textures_.at(queue.scratch->lane()).at(shape.mipmapped ? 2 : (shape.filtered ? 1 : 0));
    if (own && own->shape() != shape && !queue.capturing && own.use_count() == 1) {
      // Free the old texture instead of caching it. Otherwise the textures of earlier tiles would
      // pile up in the cache and exceed the memory budget.
      *std::get_deleter<TextureCache::GiveBack>(own) = {nullptr, queue.stream};
    }
    if (!own || own->shape() != shape) {
      own.reset();
      own = making_room(queue, [&] { return pool_.textures.take(shape, outside_capture(queue)); });
      std::get_deleter<TextureCache::GiveBack>(own)->stream =
          queue.capturing ? pool_.cleanup() : home_;
      finish_outside_capture(queue);
    }
    if (queue.capturing) {
      pool_.keep_for_graph(own, queue.stream);
    }
    return own.get();
  }

 private:
  /// The stream for allocations that must not be captured, because they must exist before a graph
  /// is launched and outlive it.
  [[nodiscard]] cudaStream_t outside_capture(const Queue& queue) const {
    return queue.capturing ? pool_.cleanup() : queue.stream;
  }
  void finish_outside_capture(const Queue& queue) const {
    if (queue.capturing) {
      check(cudaStreamSynchronize(pool_.cleanup()), "allocating for a graph");
    }
  }

  void allocate(const Queue& queue) {
    const auto what = [&] {
      return "allocating " + std::to_string(bytes) + " bytes of device memory";
    };
    // In a capture, the scratch of a call becomes the graph's own memory.
    if (queue.options.allocator && !timeline_ && !queue.capturing) {
      memory_ = queue.options.allocator(bytes, queue.backend.device(), queue.stream);
      if (!memory_) {
        fail(ErrorCode::out_of_memory, "the allocator is out of memory while ", what());
      }
      if (reinterpret_cast<std::uintptr_t>(memory_.get()) % block_alignment != 0) {
        reject("the allocator's memory at ", memory_.get(), " is not aligned to ", block_alignment,
               " bytes");
      }
      return;
    }
    void* memory = nullptr;
    const std::size_t noted = timeline_ || queue.capturing ? 0 : bytes;
    pool_.note_call(noted);
    const cudaStream_t stream = timeline_ ? outside_capture(queue) : queue.stream;
    if (const cudaError_t status = pool_.allocate(&memory, bytes, stream); status != cudaSuccess) {
      check(status, what());
    }
    // If the constructor throws, `home_` has not been ordered after the allocation. So until `data`
    // is set, the memory is freed on the stream that allocated it.
    memory_.reset(memory, [this, stream, noted](void* own) {
      ignore(cudaFreeAsync(own, data == own ? home_ : stream));
      pool_.note_free(noted, stream);
    });
    if (timeline_) {
      finish_outside_capture(queue);
    }
  }

  /// Queues `work` after the uses that it must follow. The use is recorded even if `work` throws,
  /// because part of it may already be queued.
  void in_turn(cudaStream_t stream, Access access, FunctionRef<void()> work) {
    const bool reads = access == Access::read;
    const auto mark = [&] {
      reads ? timeline_->after_read(stream) : timeline_->after_write(stream);
    };
    reads ? timeline_->before_read(stream) : timeline_->before_write(stream);
    try {
      work();
    } catch (...) {
      mark();
      throw;
    }
    mark();
  }

  Pool& pool_;
  /// The stream on which the block is freed.
  cudaStream_t home_;
  std::optional<Timeline> timeline_;
  std::atomic<bool> is_lent_ = false;
  std::shared_ptr<void> memory_;
  /// For each lane of the scratch: a plain texture, a filtered one and a mipmapped one.
  std::array<std::array<std::shared_ptr<Texture>, 3>, most_gpu_lanes> textures_;
};

}  // namespace

std::shared_ptr<Block> Gpu::allocate(std::size_t bytes, Lifetime lifetime, const Queue& queue,
                                     void* lent) const {
  if (lifetime == Lifetime::call) {
    return std::make_shared<GpuBlock>(bytes, lifetime, queue, lent);
  }
  // If the context has gone, the block's handles have gone with it and must not be touched.
  const auto if_alive = [this](const auto& work) noexcept {
    try {
      enter(work);
    } catch (...) {  // NOLINT(bugprone-empty-catch)
    }
  };
  const std::shared_ptr<GpuBlock> shared(new GpuBlock(bytes, lifetime, queue, lent),
                                         [=](GpuBlock* block) { if_alive([&] { delete block; }); });
  // Captured graphs may keep the block alive after its owner lets go. Only the owner's release
  // waits for the device, because that wait would invalidate any capture in progress.
  return {shared.get(), [=](Block* /*block*/) { if_alive([&] { shared->end_loans(); }); }};
}

const Texture* take_texture(const TextureShape& shape, const Queue& queue) {
  queue.scratch->count_texture(shape.bytes());
  return queue.is_rehearsal()
             ? nullptr
             : static_cast<GpuBlock&>(queue.scratch->block()).texture(shape, queue);
}

}  // namespace texwarp::detail::cuda
