#include "cuda/runtime/pool.hpp"

#include <cstdint>
#include <thread>
#include <utility>

#include "cuda/runtime/census.hpp"

namespace texwarp::detail::cuda {
namespace {

/// Of the pool, and again of textures.
constexpr std::size_t bytes_kept_at_rest = std::size_t{64} << 20U;
/// Large calls that follow each other within this time are a loop.
constexpr std::chrono::seconds rest{1};

/// Made after the CUDA runtime has started, and so stopped before that ends.
class TidyingThreads {
 public:
  TidyingThreads() = default;
  TidyingThreads(const TidyingThreads&) = delete;
  TidyingThreads& operator=(const TidyingThreads&) = delete;
  ~TidyingThreads() {
    if (is_forked_child()) {
      // They exist only in the parent, and cannot be joined.
      [[maybe_unused]] const auto* const abandoned = threads_.release();
    }
  }

  template <class Work>
  void start(Work work) {
    const std::scoped_lock lock(mutex_);
    threads_->emplace_back(work);
  }

 private:
  std::mutex mutex_;
  std::unique_ptr<std::list<std::jthread>> threads_ = std::make_unique<std::list<std::jthread>>();
};

}  // namespace

Pool::Pool(const GpuContext& context, int ordinal, std::size_t total_bytes)
    : context_(context), total_bytes_(total_bytes) {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "starting the device");
  cleanup_.reset(stream);
  cudaMemPoolProps settings{};
  settings.allocType = cudaMemAllocationTypePinned;
  settings.location = {cudaMemLocationTypeDevice, ordinal};
  cudaMemPool_t pool = nullptr;
  check(cudaMemPoolCreate(&pool, &settings), "creating a memory pool");
  pool_.reset(pool);
  set_threshold();
  textures.keep_at_most(total_bytes / 8);
}

cudaError_t Pool::allocate(void** memory, std::size_t bytes, cudaStream_t stream) {
  return bytes > total_bytes_ ? cudaErrorMemoryAllocation
                              : cudaMallocFromPoolAsync(memory, bytes, pool_.get(), stream);
}

void Pool::note_call(std::size_t bytes) noexcept {
  if (bytes < bytes_kept_at_rest / 2) {
    return;
  }
  const std::scoped_lock lock(mutex_);
  const Clock::time_point before = std::exchange(latest_call_, Clock::now());
  tidy_soon();
  if (has_thread_ && !in_a_loop_ && latest_call_ - before < rest) {
    in_a_loop_ = true;
    set_threshold();
  }
}

void Pool::note_texture(std::size_t bytes) noexcept {
  if (bytes >= bytes_kept_at_rest / 16) {
    const std::scoped_lock lock(mutex_);
    tidy_soon();
  }
}

void Pool::note_lasting(std::ptrdiff_t bytes) noexcept {
  const std::scoped_lock lock(mutex_);
  lasting_bytes_ += bytes;
  set_threshold();
  if (-bytes > static_cast<std::ptrdiff_t>(bytes_kept_at_rest / 2)) {
    tidy_soon();
  }
}

void Pool::keep_for_graph(std::shared_ptr<void> object, cudaStream_t stream) {
  struct Kept {
    Pool& pool;
    Objects objects;
  };
  {
    const std::scoped_lock lock(mutex_);
    start_thread();
  }
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  cudaGraph_t graph = nullptr;
  check(cudaStreamGetCaptureInfo(stream, &status, nullptr, &graph), "looking at the capture");
  auto kept = std::make_unique<Kept>(*this, Objects{std::move(object)});
  // CUDA calls this on a thread of its own, which must not call CUDA.
  const auto retire = [](void* address) {
    const std::unique_ptr<Kept> own(static_cast<Kept*>(address));
    const std::scoped_lock lock(own->pool.mutex_);
    own->pool.retired_.splice(own->pool.retired_.end(), own->objects);
    own->pool.changed_.notify_one();
  };
  cudaUserObject_t handle = nullptr;
  check(cudaUserObjectCreate(&handle, kept.get(), retire, 1, cudaUserObjectNoDestructorSync),
        "capturing a call");
  [[maybe_unused]] const Kept* const owned_by_handle = kept.release();
  const cudaError_t retained = cudaGraphRetainUserObject(graph, handle);
  ignore(cudaUserObjectRelease(handle));
  check(retained, "capturing a call");
}

std::size_t Pool::idle_bytes() const {
  const auto pooled = [&](cudaMemPoolAttr what) {
    std::uint64_t bytes = 0;
    check(cudaMemPoolGetAttribute(pool_.get(), what, &bytes), "asking for the free memory");
    return bytes;
  };
  const std::uint64_t used = pooled(cudaMemPoolAttrUsedMemCurrent);
  return std::max(pooled(cudaMemPoolAttrReservedMemCurrent), used) - used;
}

void Pool::release() {
  if (!context_.is_alive()) {
    // A pool belongs to the device, and is all that outlives the context.
    ignore(cudaMemPoolTrimTo(pool_.get(), 0));
    return;
  }
  const DeviceScope scope(context_);
  Objects retired;
  {
    const std::scoped_lock lock(mutex_);
    retired.swap(retired_);
    latest_call_ = {};
    in_a_loop_ = false;
    set_threshold();
  }
  retired.clear();
  // The pool gives back only what it has seen to be freed.
  check(cudaDeviceSynchronize(), "waiting for the device");
  textures.trim(0);
  check(cudaMemPoolTrimTo(pool_.get(), 0), "releasing memory");
}

bool Pool::start_thread() noexcept {
  try {
    static TidyingThreads threads;
    if (!has_thread_) {
      threads.start([this](const std::stop_token& stop) { tidy(stop); });
    }
    has_thread_ = true;
  } catch (const std::exception&) {
    has_thread_ = false;  // Then loops keep no more than single calls do.
  }
  return has_thread_;
}

void Pool::tidy_soon() noexcept {
  const bool was_waiting = tidy_at_.has_value();
  tidy_at_ = Clock::now() + rest;
  if (start_thread() && !was_waiting) {
    changed_.notify_one();
  }
}

void Pool::set_threshold() const noexcept {
  // At each wait for the device, CUDA frees what the pool has past this.
  std::uint64_t kept = lasting_bytes_ + (in_a_loop_ ? total_bytes_ / 4 : bytes_kept_at_rest);
  ignore(cudaMemPoolSetAttribute(pool_.get(), cudaMemPoolAttrReleaseThreshold, &kept));
}

void Pool::tidy(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [&] { return tidy_at_ || !retired_.empty(); })) {
    if (tidy_at_) {
      changed_.wait_until(lock, stop, Clock::time_point(*tidy_at_),
                          [&] { return !retired_.empty(); });
    }
    if (stop.stop_requested()) {
      return;
    }
    const bool at_rest = tidy_at_ && Clock::now() >= *tidy_at_;
    if (!at_rest && retired_.empty()) {
      continue;
    }
    tidy_at_ = at_rest ? std::nullopt : tidy_at_;
    in_a_loop_ = in_a_loop_ && !at_rest;
    Objects retired = std::exchange(retired_, {});
    const std::size_t kept = lasting_bytes_ + bytes_kept_at_rest;
    try {
      const DeviceScope scope(context_);
      set_threshold();
      lock.unlock();
      retired.clear();
      if (at_rest) {
        // Asking lets the pool see what has been freed there.
        ignore(cudaStreamQuery(cleanup()));
        ignore(cudaMemPoolTrimTo(pool_.get(), kept));
        textures.trim(bytes_kept_at_rest);
      }
      lock.lock();
    } catch (const std::exception&) {
      // The context has gone, so their handles must not be touched.
      retired_.swap(retired);
      return;
    }
  }
}

}  // namespace texwarp::detail::cuda
