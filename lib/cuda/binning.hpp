#pragma once

#include <texwarp/math/bricks.hpp>

#include "cuda/kernels.hpp"

namespace texwarp::detail::cuda {

enum class BinWhen { scattered, always };

struct Sort {
  Bricks bricks;
  Index points;
  /// Of each brick: first its count of points, then where they start.
  unsigned* starts;
  /// Of each point: first its place in its brick, then in the sorted batch.
  unsigned* place;
  int* binned;
  unsigned short* brick;
};

/// A batch whose points have been sorted by brick, if the device finds that they need it.
class BinnedBatch {
 public:
  BinnedBatch(const Task& task, BinWhen when, const Queue& queue);

  /// Launch the sampler behind both gates: with the task as given, and aimed at the sorted copy.
  [[nodiscard]] Gate if_in_order() const { return {sort_.binned, 0}; }
  [[nodiscard]] Gate if_sorted() const { return {sort_.binned, 1}; }
  void aim_at_sorted(Task& task) const;
  void put_back() const;

 private:
  const Queue& queue_;
  Array given_;
  Sort sort_;
  Buffer keys_;
  Buffer points_;
  Buffer values_;
};

}  // namespace texwarp::detail::cuda
