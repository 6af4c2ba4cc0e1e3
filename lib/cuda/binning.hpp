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

/// The place of each point of a batch when sorted by brick, if the device finds that they need it.
class Binner {
 public:
  Binner(const Task& task, BinWhen when, const Queue& queue);

  [[nodiscard]] Gate if_in_order() const { return {sort_.binned, 0}; }
  [[nodiscard]] Gate if_sorted() const { return {sort_.binned, 1}; }

 protected:
  const Queue& queue_;
  Sort sort_;

 private:
  Buffer keys_;
};

/// A sorted copy of the points, with room for their values. Launch the sampler behind both gates:
/// with the task as given, and aimed at the copy.
class BinnedBatch : public Binner {
 public:
  BinnedBatch(const Task& task, BinWhen when, const Queue& queue);

  void aim_at_sorted(Task& task) const;
  void put_back() const;

 private:
  Array given_;
  Buffer points_;
  Buffer values_;
};

/// The numbers of the points in sorted order, for a sampler that has several outputs to write.
class BinnedOrder : public Binner {
 public:
  BinnedOrder(const Task& task, BinWhen when, const Queue& queue);

  [[nodiscard]] Order order() const { return {numbers_.get<unsigned>(), if_sorted()}; }

 private:
  Buffer numbers_;
};

}  // namespace texwarp::detail::cuda
