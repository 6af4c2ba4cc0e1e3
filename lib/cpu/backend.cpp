// The CPU's table of paths, and its memory.
#include "core/host_array.hpp"
#include "cpu/prefilter/stored.hpp"
#include "platform/memory.hpp"
#include "platform/thread_pool.hpp"

namespace texwarp::detail::cpu {
namespace {

constexpr const Path* table[] = {&separable_in_place,
                                 &frame_in_place,
                                 &discrete_in_place,
                                 &discrete,
                                 &separable,
                                 &few_in_place,
                                 &binned_gather,
                                 &linear_in_place,
                                 &gather,
                                 &binned_slopes,
                                 &slopes,
                                 &binned_general,
                                 &general,
                                 &prefilter_alone,
                                 &load_store,
                                 &queries,
                                 &probes,
                                 &derivative,
                                 &adjoint,
                                 &position_gradients};

struct HostBlock final : Block {
  HostMemory memory;
};

class CpuBackend final : public Backend {
 public:
  [[nodiscard]] Device device() const override { return Device::cpu(); }
  [[nodiscard]] std::span<const Path* const> paths() const override { return table; }

  [[nodiscard]] std::unique_ptr<Store> make_store(const Request& request,
                                                  const Queue& queue) const override {
    return std::make_unique<Stored>(request, queue);
  }

  [[nodiscard]] std::shared_ptr<Block> allocate(std::size_t bytes, Lifetime /*lifetime*/,
                                                const Queue& /*queue*/, void* lent) const override {
    auto block = std::make_shared<HostBlock>();
    if (lent == nullptr && bytes > 0) {
      block->memory = allocate_on_host(bytes);
    }
    block->data = lent != nullptr ? lent : block->memory.get();
    block->bytes = bytes;
    return block;
  }
  [[nodiscard]] std::size_t total_bytes() const override { return total_memory(); }
  /// The other half is left for the output, whose pages may not have been touched yet.
  [[nodiscard]] std::size_t spare_bytes() const override { return available_memory() / 2; }

  void fetch(const Array& from, const Array& packed, const Queue& queue) const override {
    copy_on_host(from, packed, queue.threads);
  }
  void deliver(const Array& packed, const Array& to, const Queue& queue) const override {
    copy_on_host(packed, to, queue.threads);
  }
};

}  // namespace

const Backend& backend() {
  static const CpuBackend instance;
  return instance;
}

DeviceInfo describe() {
  const int threads = thread_count(0);
  return {Device::cpu(),
          std::to_string(threads) + (threads == 1 ? " thread, " : " threads, ") + target_name(),
          total_memory()};
}

}  // namespace texwarp::detail::cpu
