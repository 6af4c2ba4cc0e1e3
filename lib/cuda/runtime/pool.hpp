// The library's pool of device memory. Other libraries share the GPU, so little is kept between
// calls. But mapping a gigabyte takes longer than sampling it, so a loop of large calls keeps the
// memory that it uses, and a background thread releases that once the loop has ended.
#pragma once

#include <chrono>
#include <condition_variable>
#include <list>
#include <optional>
#include <stop_token>

#include "cuda/runtime/context.hpp"
#include "cuda/runtime/texture.hpp"

namespace texwarp::detail::cuda {

class Pool {
 public:
  Pool(const GpuContext& context, int ordinal, std::size_t total_bytes);

  /// Allocates in stream order, and returns CUDA's status.
  cudaError_t allocate(void** memory, std::size_t bytes, cudaStream_t stream);
  /// Reports that a call is about to allocate `bytes` of scratch.
  void note_call(std::size_t bytes) noexcept;
  /// Reports that `bytes` have just been freed on `stream`, which must not be capturing.
  void note_free(std::size_t bytes, cudaStream_t stream) noexcept;
  /// Reports that a texture of `bytes` will soon be idle.
  void note_texture(std::size_t bytes) noexcept;
  /// Reports memory that a long-lived object holds, which does not count as idle. `bytes` is
  /// negative when that memory is freed.
  void note_lasting(std::ptrdiff_t bytes) noexcept;

  /// `object` lives at least as long as the graph that `stream` is being captured into.
  void keep_for_graph(std::shared_ptr<void> object, cudaStream_t stream);

  [[nodiscard]] std::size_t idle_bytes() const;
  /// Waits for the device, and releases all idle memory.
  void release();

  /// The stream for freeing memory that may outlive the streams that used it.
  [[nodiscard]] cudaStream_t cleanup() const { return cleanup_.get(); }

  TextureCache textures;

 private:
  using Clock = std::chrono::steady_clock;
  using Objects = std::list<std::shared_ptr<void>>;

  // The caller of these three must hold `mutex_`.
  bool start_thread() noexcept;
  void tidy_soon() noexcept;
  void set_threshold() const noexcept;

  void tidy(const std::stop_token& stop);

  struct Destroy {
    void operator()(cudaStream_t stream) const { ignore(cudaStreamDestroy(stream)); }
    void operator()(cudaMemPool_t pool) const { ignore(cudaMemPoolDestroy(pool)); }
  };
  const GpuContext& context_;
  std::size_t total_bytes_;
  std::unique_ptr<CUstream_st, Destroy> cleanup_;
  std::unique_ptr<CUmemPoolHandle_st, Destroy> pool_;

  /// Recorded after the latest large free.
  Event freed_;

  std::mutex mutex_;
  std::condition_variable_any changed_;
  bool has_thread_ = false;
  bool in_a_loop_ = false;
  std::size_t lasting_bytes_ = 0;
  Clock::time_point latest_call_;
  std::optional<Clock::time_point> tidy_at_;
  /// Objects whose graphs have been destroyed, waiting to be freed.
  Objects retired_;
};

}  // namespace texwarp::detail::cuda
