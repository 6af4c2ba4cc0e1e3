#pragma once

#include <texwarp/math/bricks.hpp>

#include "cuda/kernels.hpp"

namespace texwarp::detail::cuda {

/// A sorted point is padded to this many coordinates, so that it is written in whole vectors.
constexpr int padded_rank = 4;

enum class BinWhen { scattered, always };

struct Sort {
  Bricks bricks;
  Index points;
  /// Of each brick: first its count of points, then the place of its next one.
  unsigned* next;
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

  [[nodiscard]] Gate if_in_order() const { return {sort_.binned, 0}; }
  [[nodiscard]] Gate if_sorted() const { return {sort_.binned, 1}; }
  [[nodiscard]] const Sort& sort() const { return sort_; }

 protected:
  const Queue& queue_;
  Sort sort_;

 private:
  Buffer counts_;
};

/// A sorted copy of the points, with room for their values. Launch the sampler behind both gates:
/// with the task as given, and aimed at the copy.
class BinnedBatch : public Binner {
 public:
  BinnedBatch(const Task& task, const Bricks& bricks, BinWhen when, const Queue& queue);

  void aim_at_sorted(Task& task) const;
  void put_back() const;

 private:
  Array given_;
  /// Of each point, in the sorted batch.
  Buffer places_;
  Buffer points_;
  Buffer values_;
};

/// The numbers of the points in sorted order, for a sampler that reads and writes them at random.
class BinnedOrder : public Binner {
 public:
  BinnedOrder(const Task& task, const Bricks& bricks, BinWhen when, const Queue& queue);

  [[nodiscard]] Gate gate() const { return {sort_.binned, 1, numbers_.get<unsigned>()}; }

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
                const Queue& queue);

}  // namespace texwarp::detail::cuda
