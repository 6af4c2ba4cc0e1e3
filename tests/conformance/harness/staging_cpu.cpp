#include "conformance/harness/staging_cpu.hpp"

#include <atomic>

#include "plan/backend.hpp"

// The linker sends the library's calls of `cpu::backend()` to the second of these.
const texwarp::detail::Backend& real_cpu() asm("__real__ZN7texwarp6detail3cpu7backendEv");
const texwarp::detail::Backend& wrapped_cpu() asm("__wrap__ZN7texwarp6detail3cpu7backendEv");

namespace texwarp::test {
namespace {

std::atomic<int> staging_scopes{0};

class StagingCpu final : public detail::Backend {
 public:
  [[nodiscard]] Device device() const override { return Device::cpu(); }
  [[nodiscard]] std::span<const detail::Path* const> paths() const override {
    return real_cpu().paths();
  }
  [[nodiscard]] std::unique_ptr<detail::Store> make_store(
      const detail::Request& request, const detail::Queue& queue) const override {
    return real_cpu().make_store(request, queue);
  }
  [[nodiscard]] std::shared_ptr<detail::Block> allocate(std::size_t bytes,
                                                        detail::Lifetime lifetime,
                                                        const detail::Queue& queue,
                                                        void* lent) const override {
    return real_cpu().allocate(bytes, lifetime, queue, lent);
  }
  [[nodiscard]] std::size_t total_bytes() const override { return real_cpu().total_bytes(); }
  [[nodiscard]] std::size_t spare_bytes() const override { return real_cpu().spare_bytes(); }

  [[nodiscard]] bool stages(const detail::Array& /*array*/) const override { return true; }
  void fetch(const detail::Array& from, const detail::Array& packed,
             const detail::Queue& queue) const override {
    real_cpu().fetch(from, packed, queue);
  }
  void deliver(const detail::Array& packed, const detail::Array& to,
               const detail::Queue& queue) const override {
    real_cpu().deliver(packed, to, queue);
  }
};

}  // namespace

StagesAsAGpu::StagesAsAGpu() { ++staging_scopes; }
StagesAsAGpu::~StagesAsAGpu() { --staging_scopes; }

}  // namespace texwarp::test

const texwarp::detail::Backend& wrapped_cpu() {
  static const texwarp::test::StagingCpu staging;
  return texwarp::test::staging_scopes > 0 ? staging : real_cpu();
}
