#include "cuda/runtime/pool.hpp"

#include <cstdint>
#include <cstdlib>
#include <thread>
#include <utility>

#include "cuda/runtime/census.hpp"

namespace texwarp::detail::cuda {
namespace {

/// The idle memory kept between calls. The limit applies separately to the pool and to textures.
constexpr std::size_t bytes_kept_at_rest = std::size_t{64} << 20U;
/// Large calls that come within this time of each other count as a loop.
constexpr std::chrono::seconds rest{1};

/// The background threads that release idle memory. They are stopped at exit, before the CUDA
/// runtime shuts down. This object is never destroyed, because a static destructor that runs later
/// may still ask for a thread.
class TidyingThreads {
 public:
  /// Returns false, and starts nothing, once the process is exiting.
  template <class Work>
  static bool start(Work work) {
    static auto* const all = new TidyingThreads;
    [[maybe_unused]] static const int registered = std::atexit([] { all->stop(); });
    const std::scoped_lock lock(all->mutex_);
    if (!all->stopped_) {
      all->threads_.emplace_back(work);
    }
    return !all->stopped_;
  }

 private:
  void stop() {
    // A forked child does not inherit the threads, so it must not join them.
    if (!is_forked_child()) {
      const std::scoped_lock lock(mutex_);
      stopped_ = true;
      threads_.clear();
    }
  }

  std::mutex mutex_;
  bool stopped_ = false;
  std::list<std::jthread> threads_;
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

void Pool::note_free(std::size_t bytes, cudaStream_t stream) noexcept {
  if (bytes < bytes_kept_at_rest / 2) {
    return;
  }
  const std::scoped_lock lock(mutex_);
  // CUDA's pool releases freed memory only after a synchronisation has observed the free. After a
  // call with a host output, the caller may never synchronise again.
  if (!in_a_loop_ && is_idle(stream)) {
    ignore(cudaStreamSynchronize(stream));
    ignore(cudaMemPoolTrimTo(pool_.get(), lasting_bytes_ + bytes_kept_at_rest));
  }
  ignore(cudaEventRecord(freed_.get(), stream));
  tidy_soon();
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
  // CUDA calls this on an internal thread, where CUDA calls are forbidden. So it leaves the objects
  // for the background thread to destroy.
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
    // A memory pool belongs to the device, so it is the only thing that outlives the context.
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
  // CUDA's pool releases freed memory only after a synchronisation has observed the free.
  check(cudaDeviceSynchronize(), "waiting for the device");
  textures.trim(0);
  check(cudaMemPoolTrimTo(pool_.get(), 0), "releasing memory");
}

bool Pool::start_thread() noexcept {
  try {
    has_thread_ =
        has_thread_ || TidyingThreads::start([this](const std::stop_token& stop) { tidy(stop); });
  } catch (const std::exception&) {
    has_thread_ = false;  // Without the thread, a loop keeps no more memory than one call.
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
  // At each synchronisation, CUDA releases whatever the pool holds beyond this threshold.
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
      const bool all_freed = at_rest && freed_.is_done() && is_idle(cleanup());
      if (at_rest && !all_freed) {
        tidy_soon();
      }
      lock.unlock();
      retired.clear();
      // The pool learns of frees only through a synchronisation. These two do not block, because
      // the work is already done.
      if (all_freed) {
        ignore(cudaEventSynchronize(freed_.get()));
        ignore(cudaStreamSynchronize(cleanup()));
      }
      if (at_rest) {
        ignore(cudaMemPoolTrimTo(pool_.get(), kept));
        textures.trim(bytes_kept_at_rest);
      }
      lock.lock();
    } catch (const std::exception&) {
      // The context has been destroyed, so keep the retired objects: their handles must not be
      // touched.
      retired_.swap(retired);
      ignore(cudaMemPoolTrimTo(pool_.get(), 0));
      return;
    }
  }
}

}  // namespace texwarp::detail::cuda
