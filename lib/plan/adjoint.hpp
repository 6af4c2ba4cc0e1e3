// The adjoint (transpose) of resampling. It applies the transpose of each stage of a job in reverse
// order: the sampler, the low-pass, the prefilter and the halo. Each back end implements those
// steps, and `run_adjoint` calls them in order.
#pragma once

#include "plan/backend.hpp"

namespace texwarp::detail {

/// Where a step puts its sums.
struct Destination {
  Array array;
  /// The index, within the sums, of the array's first element. The sums before it are dropped.
  Triple<Index> skip{};
  /// True if `array` is the request's image, of which each item has its own. Any other array holds
  /// the items as channels.
  bool is_image = false;
  /// The sums are added to the array's contents instead of replacing them.
  bool adds = false;
};

/// Arrays of sums are planar and dense, and of the request's compute type.
class AdjointSteps {
 public:
  virtual ~AdjointSteps() = default;

  /// Adds each value, times the weights of its taps, to the sums of the pyramid level that it was
  /// sampled from. `to` has one destination for each level.
  virtual void scatter(std::span<const Level> levels, std::span<const Destination> to) = 0;
  /// Applies the transpose of one separable pass, skipping outputs whose position is not `inside`.
  /// With `is_values`, `from` is the first item's values, and not an intermediate array of sums.
  virtual void spread(const Array& from, bool is_values, const Pass& pass, const Interval& inside,
                      int axis, const Destination& to) = 0;
  virtual void mend(const Array& sums, int a, const Axis& axis, Mending how) = 0;
  virtual void filter(const Spec& spec, const Array& from, const Array& to) = 0;
  virtual void deliver(const Array& from, const Destination& to) = 0;
};

/// The range of indices on each axis for which a sum is kept. `stored_at` maps any tap into it.
Triple<Axis> summed_axes(const Spec& spec);

/// Whether the adjoint runs as one transposed pass per axis, instead of scattering each value.
bool spreads(const Request& request);

template <class T>
ScatterTask<T> scatter_task(const Request& request, Task task, std::span<const Level> levels,
                            const Level* placed) {
  const Spec& spec = request.spec;
  task.domain.axis = levels[0].axis;
  const bool is_gaussian = spec.method == Method::gaussian;
  return {{task, spec.width, is_gaussian ? Triple<AxisKernel<T>>{} : polynomials_of<T>(spec)},
          probing_of<T>(spec, placed, levels.size() > 1 ? levels.size() : 0),
          is_gaussian,
          discrete_task(spec, task, {}).gaussian};
}

void run_adjoint(const Request& request, const Queue& queue, AdjointSteps& steps);

}  // namespace texwarp::detail
