// The back end of one CUDA context, and what it keeps between calls.
#pragma once

#include "cuda/runtime/context.hpp"
#include "cuda/runtime/pinned.hpp"
#include "cuda/runtime/pool.hpp"
#include "plan/backend.hpp"

namespace texwarp::detail::cuda {

/// Created on first use and never destroyed, because at exit the CUDA runtime may shut down first.
class Gpu final : public Backend {
 public:
  Gpu(int device, const GpuContext& home);

  [[nodiscard]] Device device() const override { return Device::cuda(ordinal); }
  [[nodiscard]] std::span<const Path* const> paths() const override;
  [[nodiscard]] std::unique_ptr<Store> make_store(const Request& request,
                                                  const Queue& queue) const override;

  void enter(FunctionRef<void()> work) const override;
  [[nodiscard]] bool is_capturing(Stream stream) const override;
  [[nodiscard]] Stream own_stream() const override { return pool->cleanup(); }
  [[nodiscard]] std::shared_ptr<CUstream_st> branch(const Queue& queue) const override;

  [[nodiscard]] std::shared_ptr<Block> allocate(std::size_t bytes, Lifetime lifetime,
                                                const Queue& queue, void* lent) const override;
  [[nodiscard]] std::size_t total_bytes() const override { return properties.totalGlobalMem; }
  [[nodiscard]] std::size_t spare_bytes() const override;
  void release_cached_memory() const;

  [[nodiscard]] bool stages(const Array& array) const override { return !array.residence.on_gpu; }
  void fetch(const Array& from, const Array& packed, const Queue& queue) const override;
  void deliver(const Array& packed, const Array& to, const Queue& queue) const override;

  int ordinal;
  GpuContext context;
  cudaDeviceProp properties{};
  mutable std::optional<Pool> pool;
  mutable PinnedCache pinned;
};

inline const Gpu& gpu_of(const Backend& backend) { return static_cast<const Gpu&>(backend); }
inline const Gpu& gpu_of(const Queue& queue) { return gpu_of(queue.backend); }

}  // namespace texwarp::detail::cuda
