// The adjoint takes a job's stages backward: the sampler, the low-pass, the prefilter and the halo.
// A back end provides each step, and this puts them in order.
#pragma once

#include "plan/backend.hpp"

namespace texwarp::detail {

/// Where a step puts its sums.
struct Destination {
  Array array;
  /// The entry of the sums that is the array's first.
  Triple<Index> skip{};
  /// It is the request's image, one for each item. Any other has the items as channels.
  bool is_image = false;
  /// The sums are added to what it holds.
  bool adds = false;
};

/// Arrays of sums are planar and dense, and of the request's compute type.
class AdjointSteps {
 public:
  virtual ~AdjointSteps() = default;

  /// Sums each value, times its taps' weights, on the levels' axes. Each level has a destination.
  virtual void scatter(std::span<const Level> levels, std::span<const Destination> to) = 0;
  /// The transpose of one pass, but for its outputs that are not `inside`. With `is_values`, `from`
  /// is the first item's values.
  virtual void spread(const Array& from, bool is_values, const Pass& pass, const Interval& inside,
                      int axis, const Destination& to) = 0;
  virtual void mend(const Array& sums, int a, const Axis& axis, Mending how) = 0;
  virtual void filter(const Spec& spec, const Array& from, const Array& to) = 0;
  virtual void deliver(const Array& from, const Destination& to) = 0;
};

/// The part of each axis's lattice that has sums of its own. `stored_at` takes any tap there.
Triple<Axis> summed_axes(const Spec& spec);

/// Whether the adjoint is a pass an axis, with no scatter.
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
