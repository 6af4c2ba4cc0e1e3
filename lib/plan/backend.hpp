// What the CPU and CUDA back ends offer. Their arguments have been checked.
#pragma once

#include <memory>
#include <string>
#include <texwarp/math/discrete_sampler.hpp>

#include "core/fail.hpp"
#include "core/job.hpp"
#include "plan/frames.hpp"

namespace texwarp::detail {

struct Context {
  int threads;
  Stream stream;
};

/// The coefficients of one image, on one device.
class Store {
 public:
  virtual ~Store() = default;

  /// With `borrow`, the source outlives the store and no output overlaps it.
  enum class Hold { copy, borrow };
  virtual void load(const Source& source, Hold hold, const Context& context) = 0;

  /// Returns what ran, for `path()`.
  [[nodiscard]] virtual std::string run(const Job& job, const Context& context) const = 0;

  /// The bytes of the sampler for users' kernels, once the coefficients are complete.
  [[nodiscard]] virtual std::vector<std::byte> sampler(const Context& /*context*/) const {
    refuse(
        "a sampler is for CUDA kernels, but this Interpolant is on the cpu; set its device to "
        "cuda");
  }
};

class Backend {
 public:
  virtual ~Backend() = default;

  [[nodiscard]] virtual Device device() const = 0;
  [[nodiscard]] virtual std::shared_ptr<Store> make_store(const Spec& spec,
                                                          const Context& context) const = 0;
  /// Writes the stored part of the spec's lattice to `to`, which may overlap the source.
  virtual void prefilter(const Spec& spec, const Source& source, const Array& to,
                         const Context& context) const = 0;
  /// Writes the job's positions to its output, which has the size {rank, points}.
  virtual void transform_points(const Job& job, const Context& context) const = 0;

  /// Of a job that can read its image in place: whether to give it to `warp_frames`.
  [[nodiscard]] virtual bool takes_frame(const Spec& spec, const Array& image,
                                         const Job& job) const = 0;
  /// Returns what ran, for `path()`.
  [[nodiscard]] virtual std::string warp_frames(const FrameBatch& batch,
                                                const Context& context) const = 0;

  /// The data of `packed_like(array)`, in this back end's memory. It is complete on return.
  [[nodiscard]] virtual std::shared_ptr<void> copy_to_keep(const Array& array,
                                                           const Context& context) const = 0;

  /// The size of the device's memory. Asking costs nothing.
  [[nodiscard]] virtual std::size_t total_bytes() const = 0;
  /// How much of it a job may take now. Asking is too slow for small jobs.
  [[nodiscard]] virtual std::size_t spare_bytes() const = 0;
  /// False if the spec needs a texture that is past the device's limits.
  [[nodiscard]] virtual bool can_store(const Spec& /*spec*/) const { return true; }
  /// For `Precision::fast`: whether one call of this job is quicker through the hardware filter.
  [[nodiscard]] virtual bool filter_is_quicker(const Spec& /*spec*/, const Job& /*job*/) const {
    return false;
  }
  /// Frees the textures that are kept for later jobs.
  virtual void drop_textures() const {}
  /// A stream whose work follows what is on the context's so far. Its destructor waits for it.
  [[nodiscard]] virtual std::shared_ptr<CUstream_st> branch(const Context& /*context*/) const {
    return {};
  }
};

/// The task of a job, but for what lives in the back end's memory: steps, fills and the range.
inline Task make_task(const Spec& spec, const Job& job) {
  return {
      spec.domain, job.mapping,
      Writer{job.output, {spec.fill[0], nullptr}, nullptr, spec.rounding, spec.clip, spec.argmax}};
}

inline DiscreteTask discrete_task(const Spec& spec, const Task& task, const Array& image) {
  DiscreteTask discrete{task,       image,         spec.method, {}, spec.kernel[0].ties(),
                        spec.width, spec.rim_width};
  for (int a = 0; a < max_rank; ++a) {
    const Kernel& kernel = spec.kernel[a < spec.domain.rank ? a : 0];
    discrete.gaussian[a] = {kernel.sigma(), kernel.sigma() * kernel.alpha()};
  }
  return discrete;
}

}  // namespace texwarp::detail
