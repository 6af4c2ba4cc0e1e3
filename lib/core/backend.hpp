// What the CPU and CUDA back ends offer. Their arguments have been checked.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/separable.hpp"
#include "core/spec.hpp"

namespace texwarp::detail {

struct Context {
  int threads;
  Stream stream;
};

/// One call's work. Its arrays are the caller's, in any memory that the back end takes.
struct Job {
  /// Without `steps`, which each back end places in its own memory.
  Mapping mapping{};
  std::vector<MapStep> steps;
  Array output{};
  Derivatives derivatives{};
  /// Set for an axis-aligned grid.
  std::optional<Separable> separable;
  std::optional<Smoothing> smoothing;

  [[nodiscard]] bool is_batch() const { return mapping.point_rank > 0; }
  [[nodiscard]] bool is_affine_grid() const { return !is_batch() && steps.empty(); }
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
};

class Backend {
 public:
  virtual ~Backend() = default;

  [[nodiscard]] virtual Device device() const = 0;
  [[nodiscard]] virtual std::unique_ptr<Store> make_store(const Spec& spec,
                                                          const Context& context) const = 0;
  /// Writes the stored part of the spec's lattice to `to`, which may overlap the source.
  virtual void prefilter(const Spec& spec, const Source& source, const Array& to,
                         const Context& context) const = 0;
  /// Writes the job's positions to its output, which has the size {rank, points}.
  virtual void transform_points(const Job& job, const Context& context) const = 0;
};

/// The task of a job, but for what lives in the back end's memory: steps, fills and the range.
inline Task make_task(const Spec& spec, const Job& job) {
  return {
      spec.domain, job.mapping,
      Writer{job.output, {spec.fill[0], nullptr}, nullptr, spec.rounding, spec.clip, spec.argmax}};
}

}  // namespace texwarp::detail
