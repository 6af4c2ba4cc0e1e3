// The coefficients of an Interpolant on a GPU.
#include <cmath>
#include <mutex>

#include "core/sampler_value.hpp"
#include "cuda/prefilter/filter_layout.hpp"
#include "cuda/prefilter/stored.hpp"
#include "cuda/runtime/transfers.hpp"
#include "plan/budget.hpp"

namespace texwarp::detail::cuda {
namespace {

/// Unlike one call, an Interpolant repays the making of a texture.
Storage storage_for(const Request& request, const Queue& queue) {
  const Spec& spec = request.spec;
  if (spec.precision == Precision::hardware) {
    return Storage::filtered;
  }
  if (spec.method != Method::spline) {
    return Storage::samples;
  }
  const bool possible = !spec.is_wide() && spec.domain.rank > 1 &&
                        layered_shape(request).fits(gpu_of(queue).properties);
  return possible && queue.favours("linear memory") != Favour::prefer &&
                 queue.favours("texture") != Favour::avoid
             ? Storage::texture
             : Storage::linear;
}

/// It doubles the memory, so only a modest image with no budget gets it, and only if there is room.
bool keeps_filtered_copy(const Request& request, const Queue& queue) {
  if (!filter_may_pay(request.spec) || std::isfinite(memory_budget(queue.options))) {
    return false;
  }
  const TextureShape shape = filtered_shape(request);
  return shape.fits(gpu_of(queue).properties) && shape.bytes() <= queue.backend.total_bytes() / 16;
}

class LendingStore final : public GpuStore {
 public:
  LendingStore(const Request& request, const Queue& queue) : spec_(request.spec) {
    stored = reserve(request, storage_for(request, queue), queue);
    try {
      if (keeps_filtered_copy(request, queue)) {
        filtered = reserve(request, Storage::filtered, queue);
      }
    } catch (const Error& error) {
      if (error.code() != ErrorCode::out_of_memory) {
        throw;
      }
    }
  }

  void update(const Request& request, const Queue& queue) {
    if (std::optional<Stored> copy = filtered) {
      const Scratch::Scope scope(*queue.scratch);
      load(*copy, request, {}, queue);
    }
    if (queue.is_rehearsal()) {
      Stored copy = stored;
      load(copy, request, {}, queue);
      return;
    }
    load(stored, request, {}, queue);
    if (resident_ && stored.storage == Storage::samples) {
      // The new image may have its axes in another order, which samplers must learn.
      describe_to_samplers(*resident_, queue);
    }
  }

  [[nodiscard]] std::vector<std::byte> sampler(const Queue& queue) override {
    const std::scoped_lock lock(mutex_);
    if (!resident_) {
      const auto made = queue.backend.allocate(
          std::max(sizeof(Sampling<double>), sizeof(DiscreteTask)), Lifetime::lasting, queue);
      Scratch scratch(*made);
      made->use(queue, Access::write, [&] { describe_to_samplers(*made, queue.with(scratch)); });
      made->lend();
      resident_ = made;
    }
    block->lend();
    return sampler_bytes(spec_, stored.texels, resident_->data);
  }

 private:
  void describe_to_samplers(const Block& resident, const Queue& queue) const {
    Task task = make_task({.spec = spec_});
    task.writer.fill = stored.fill;
    task.writer.range = stored.ranges;
    const auto upload = [&](const auto& whole) {
      upload_directly(resident.data, &whole, sizeof whole, queue);
    };
    if (spec_.method != Method::spline) {
      upload(discrete_task(spec_, task, stored.array));
    } else if (spec_.is_wide()) {
      upload(Sampling<double>{spline_task<double>(task, spec_, queue), stored.texels});
    } else {
      upload(Sampling<float>{spline_task<float>(task, spec_, queue), stored.texels});
    }
  }

  Spec spec_;
  /// What samplers in users' kernels point at, once there are any.
  std::shared_ptr<Block> resident_;
  std::mutex mutex_;
};

std::string_view run(const Request& request, const Queue& queue) {
  static_cast<LendingStore*>(request.store)->update(request, queue);
  return {};
}

}  // namespace

const Path load_store{.name = "prefilter", .fit = always, .run = run, .purpose = Purpose::load};

std::unique_ptr<Store> Gpu::make_store(const Request& request, const Queue& queue) const {
  return std::make_unique<LendingStore>(request, queue);
}

}  // namespace texwarp::detail::cuda
