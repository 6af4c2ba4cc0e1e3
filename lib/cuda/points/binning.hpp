// Sorts scattered points by brick (a small box of the image) before they are sampled. binning.cu
// describes the algorithm.
#pragma once

#include "core/math/bricks.hpp"
#include "cuda/grid/tile_plan.hpp"
#include "cuda/positions/float_points.hpp"

namespace texwarp::detail::cuda {

/// Aligned so that it is loaded and stored as 16-byte vectors.
template <class E>
struct alignas(16) SortedPoint {
  E at[max_rank];
  int brick;

  [[nodiscard]] TEXWARP_INLINE Triple<E> point() const { return {{at[0], at[1], at[2]}}; }
};

inline Index stored_texels(const Domain& domain) {
  return domain.axis[0].count * domain.axis[1].count * domain.axis[2].count * domain.channels;
}

Fit fit_binning(const Request& request);

/// The default bricks, for samplers that do not need a particular brick size.
inline Bricks usual_bricks(const Domain& domain) {
  constexpr int most_bricks = 1 << 16;
  return Bricks::covering(domain, most_bricks);
}

struct Sort {
  Bricks bricks;
  Index points;
  /// For each brick: at first its number of points, and later the sorted index for its next point.
  unsigned* next;
  /// The next sorted index for each group of 2^group_shift bricks.
  unsigned* next_in_group;
  int group_shift;
  int* binned;
  FloatPoints floats;

#if defined(__CUDACC__)
  // Every pass finds a point's brick through these, so that all passes agree. Rounding may put a
  // point in a neighbouring brick, which is harmless.

  [[nodiscard]] __device__ int brick_of(const Task& task, const Triple<double>& point) const {
    return bricks.number(bricks.of(task.domain, task.mapping.affine(point)));
  }
  [[nodiscard]] __device__ int brick_of(const Task& task, const Triple<float>& point) const {
    Triple<int> brick{};
    bool within = floats.serves();
#pragma unroll
    for (int a = 0; a < max_rank; ++a) {
      const float x = floats.roughly(point, a);
      const int sample = __float2int_rz(x);
      within &= x > -1 && sample < task.domain.axis[a].size;
      brick[a] = sample >> bricks.shift[a];
    }
    return within ? bricks.number(brick)
                  : brick_of(task, Triple<double>{{point[0], point[1], point[2]}});
  }
  [[nodiscard]] __device__ int brick_of(const Task& task, Index point) const {
    return task.mapping.points[0].type == ElementType::float32
               ? brick_of(task, FloatPoints::read<max_rank>(task.mapping, point))
               : brick_of(task, task.mapping.point(point));
  }
#endif
};

/// Finds where each brick starts in the sorted order. It does so only if the device finds the
/// points scattered, or if `queue.insists`. Its arrays are in scratch memory.
class Binner {
 public:
  Binner(const Task& task, const Bricks& bricks, const Queue& queue);

  [[nodiscard]] const Sort& sort() const { return sort_; }

 protected:
  const Queue& queue_;
  Sort sort_;
};

/// A copy of the points, sorted by group, with room for their values. Launch the sampler twice:
/// with the original task and `if_in_order()`, and after `aim_at_sorted` with `if_sorted()`. Only
/// one launch does any work. Then call `put_back`.
class BinnedPoints : public Binner {
 public:
  BinnedPoints(const Task& task, const Bricks& bricks, const Queue& queue);

  [[nodiscard]] Gate if_in_order() const { return {sort_.binned, Gate::Runs::in_order}; }
  [[nodiscard]] Gate if_sorted() const { return {sort_.binned, Gate::Runs::binned, order_}; }
  void aim_at_sorted(Task& task) const;
  void put_back() const;

 private:
  Array given_;
  /// The index of each point in the copy.
  unsigned* places_;
  /// Indices into the copy, sorted by brick.
  unsigned* order_;
  std::byte* points_;
  std::byte* values_;
};

/// The points' indices in sorted order, with no copy. The sampler then reads points and writes
/// values at scattered addresses.
class BinnedOrder : public Binner {
 public:
  BinnedOrder(const Task& task, const Queue& queue);

  [[nodiscard]] Gate gate() const { return {sort_.binned, Gate::Runs::always, numbers_}; }

 private:
  unsigned* numbers_;
};

template <class T>
using Sampler = void (*)(const Sampling<T>&, Index items, const Gate&, const Queue&);

/// Runs a sampler that has one thread per output, on a sorted copy of the points if they are
/// scattered.
template <class T>
void run_binned(Sampler<T> run, Sampling<T> sampling, const Queue& queue) {
  const BinnedPoints points(sampling.task, usual_bricks(sampling.task.domain), queue);
  run(sampling, 1, points.if_in_order(), queue);
  points.aim_at_sorted(sampling.task);
  run(sampling, 1, points.if_sorted(), queue);
  points.put_back();
}

/// The bricks and the shared-memory tile with which bricks.cu samples dense points.
struct BrickPlan {
  Bricks bricks;
  TilePlan tile;
};

/// Returns nothing if bricks.cu cannot do the job.
std::optional<BrickPlan> plan_bricks(const Spec& spec, const Gpu& gpu);
bool bricks_pay(const BrickPlan& plan, Index points);

/// The task must point at the sorted copy (`aim_at_sorted`). Does nothing unless the points were
/// sorted.
void run_bricks(const Sampling<float>& sampling, const TilePlan& tile, const Sort& sort,
                const unsigned* order, const Queue& queue);

}  // namespace texwarp::detail::cuda
