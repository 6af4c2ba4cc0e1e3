// The coefficients of an Interpolant on a GPU.
#include <cmath>
#include <mutex>
#include <texwarp/device/antialias_sampler.hpp>

#include "core/sampler_value.hpp"
#include "cuda/prefilter/filter_layout.hpp"
#include "cuda/prefilter/stored.hpp"
#include "cuda/runtime/transfers.hpp"
#include "plan/budget.hpp"
#include "plan/engine.hpp"

namespace texwarp::detail::cuda {
namespace {

/// Creating a texture is too slow for a single call, but worthwhile for an Interpolant, which is
/// sampled many times.
Storage storage_for(const Request& request, const Queue& queue) {
  const Spec& spec = request.spec;
  if (spec.precision == Precision::hardware && !spec.antialias) {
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

/// A second copy for the hardware filter doubles the memory. So it is kept only if there is no
/// memory budget, and it takes at most a sixteenth of the device's memory.
bool keeps_filtered_copy(const Request& request, const Queue& queue) {
  if (!filter_may_pay(request.spec) || std::isfinite(memory_budget(queue.options))) {
    return false;
  }
  const TextureShape shape = filtered_shape(request);
  return shape.fits(gpu_of(queue).properties) && shape.bytes() <= queue.backend.total_bytes() / 16;
}

/// A store that can also lend its coefficients to samplers in users' kernels.
class LendingStore final : public GpuStore {
 public:
  LendingStore(const Request& request, const Queue& queue) : spec_(request.spec) {
    stored = reserve(request, storage_for(request, queue), queue);
    const bool may_filter = spec_.antialias && spec_.precision != Precision::exact;
    if (may_filter &&
        (spec_.precision == Precision::hardware || why_no_mips(request, gpu_of(queue)).empty())) {
      mips = take_mips(request, queue);
    }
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
    if (mips) {
      load_mips(*mips, request, {}, queue);
    }
    Stored rehearsed = stored;
    load(queue.is_rehearsal() ? rehearsed : stored, request, {}, queue);
    // If users hold samplers, rebuild their pyramid, or tell them the new image's axis order.
    if (resident_ && (stored.storage == Storage::samples || spec_.antialias)) {
      describe_to_samplers(*resident_, queue);
    }
  }

  [[nodiscard]] std::vector<std::byte> sampler(const Queue& queue) override {
    const std::scoped_lock lock(mutex_);
    if (!resident_) {
      Scratch counting(queue.backend.residence());
      take_resident(queue.with(counting));
      const auto made = queue.backend.allocate(counting.peak(), Lifetime::lasting, queue);
      made->use(queue, Access::write, [&] {
        block->use(queue, Access::read, [&] {
          with_scratch(queue, [&](const Queue& own) { describe_to_samplers(*made, own); });
        });
      });
      made->lend();
      resident_ = made;
    }
    block->lend();
    return sampler_bytes(spec_, stored.texels, resident_->data);
  }

 private:
  /// The device memory behind users' samplers. They point at `head`, which may be followed by a
  /// pyramid's levels and the list of those levels.
  struct Resident {
    void* head;
    Request request;
    std::vector<Array> levels;
    Level* list;
  };

  Resident take_resident(const Queue& queue) const {
    Resident resident{
        queue.scratch->take(std::max(sizeof(Antialiasing<double>), sizeof(DiscreteTask))),
        {.spec = spec_}};
    if (spec_.antialias && spec_.method == Method::spline && !mips) {
      resident.request.pyramid = plan_pyramid(spec_);
      resident.levels = take_levels(resident.request, queue);
    }
    resident.list = spec_.antialias ? take_list(resident.levels, queue) : nullptr;
    return resident;
  }

  void describe_to_samplers(Block& memory, const Queue& queue) const {
    Scratch parts(memory);
    const Resident resident = take_resident(queue.with(parts));
    Task task = make_task({.spec = spec_});
    task.writer.fill = stored.fill;
    task.writer.range = stored.ranges;
    const auto upload = [&](const auto& whole) {
      if (!queue.is_rehearsal()) {
        upload_directly(resident.head, &whole, sizeof whole, queue);
      }
    };
    const auto upload_spline = [&]<class T>(const Sampling<T>& sampling) {
      if (!spec_.antialias) {
        upload(sampling);
      } else {
        upload(Antialiasing<T>{
            sampling,
            make_levels(sampling, resident.request, resident.levels, resident.list, queue),
            mips ? mips->texels : MipTexels{}});
      }
    };
    if (spec_.method != Method::spline) {
      upload(discrete_task(spec_, task, stored.array));
    } else if (spec_.is_wide()) {
      upload_spline(Sampling<double>{spline_task<double>(task, spec_, queue), stored.texels});
    } else {
      upload_spline(Sampling<float>{spline_task<float>(task, spec_, queue), stored.texels});
    }
  }

  Spec spec_;
  /// The block that holds the `Resident` data. Null until the first sampler is requested.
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
