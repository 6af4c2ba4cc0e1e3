#pragma once

#include <texwarp/math/bricks.hpp>

#include "cuda/kernels.hpp"

namespace texwarp::detail::cuda {

/// Moved in whole vectors.
template <class E>
struct alignas(16) SortedPoint {
  E at[max_rank];
  int brick;

  [[nodiscard]] TEXWARP_INLINE Triple<double> point() const { return {{at[0], at[1], at[2]}}; }
};

enum class BinWhen { scattered, always };

struct Sort {
  Bricks bricks;
  Index points;
  /// Of each brick: first its count of points, then the place of its next one.
  unsigned* next;
  /// The same for each group of 2^group_shift bricks.
  unsigned* next_in_group;
  int group_shift;
  int* binned;

  /// Every pass finds the brick through this, so that all agree.
  [[nodiscard]] TEXWARP_INLINE int brick_of(const Task& task, const Triple<double>& point) const {
    return bricks.number(bricks.of(task.domain, task.mapping.affine(point)));
  }
};

/// Where each brick starts when a batch is sorted, if the device finds that they need it.
class Binner {
 public:
  Binner(const Task& task, const Bricks& bricks, BinWhen when, const Queue& queue);

  [[nodiscard]] const Sort& sort() const { return sort_; }

 protected:
  const Queue& queue_;
  Sort sort_;

 private:
  Buffer counts_;
};

/// A copy of the points that is sorted by group, with room for their values. Launch the sampler
/// behind both gates: with the task as given, and aimed at the copy.
class BinnedBatch : public Binner {
 public:
  BinnedBatch(const Task& task, const Bricks& bricks, BinWhen when, const Queue& queue);

  [[nodiscard]] Gate if_in_order() const { return {sort_.binned, Gate::Runs::in_order}; }
  [[nodiscard]] Gate if_sorted() const {
    return {sort_.binned, Gate::Runs::binned, order_.get<unsigned>()};
  }
  void aim_at_sorted(Task& task) const;
  void put_back() const;

 private:
  Array given_;
  /// Of each point, in the copy.
  Buffer places_;
  /// The points of the copy, by brick.
  Buffer order_;
  Buffer points_;
  Buffer values_;
};

/// The numbers of the points in sorted order, for a sampler that reads and writes them at random.
class BinnedOrder : public Binner {
 public:
  BinnedOrder(const Task& task, const Bricks& bricks, BinWhen when, const Queue& queue);

  [[nodiscard]] Gate gate() const {
    return {sort_.binned, Gate::Runs::always, numbers_.get<unsigned>()};
  }

 private:
  Buffer numbers_;
};

/// How a dense batch goes through shared memory.
struct BrickPlan {
  Bricks bricks;
  TilePlan tile;
};

/// Nothing if bricks cannot do the job.
std::optional<BrickPlan> plan_bricks(const SplineTask<float>& task, const Gpu& gpu);
bool bricks_pay(const BrickPlan& plan, Index points);

/// The task has been aimed at the sorted copy. It does nothing unless the batch was sorted.
void run_bricks(const Sampling<float>& sampling, const TilePlan& tile, const Sort& sort,
                const unsigned* order, const Queue& queue);

}  // namespace texwarp::detail::cuda
