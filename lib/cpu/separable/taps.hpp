// The table of one pass of a separable job, cut into pieces whose inputs stay in cache.
#pragma once

#include <span>
#include <vector>

#include "core/separable.hpp"

namespace texwarp::detail::cpu {

/// Consecutive stored entries of an axis.
struct Stretch {
  Index first;
  Index count;
};

/// Consecutive outputs. The entries that they read are numbered from 0, and called slots.
struct Piece {
  Index begin;
  Index end;
  Index slots;
  std::span<const Stretch> inputs;
};

template <class T>
class Taps {
 public:
  /// The slot that an output's unused taps read. It holds 0, since a weight of 0 times NaN is NaN.
  static constexpr int no_slot = -1;

  Taps(const Spec& spec, const Pass& pass, const Interval& inside, int axis);

  /// The most outputs whose taps span no more than `slots` entries, but at least 1.
  [[nodiscard]] Index outputs_within(Index slots) const;
  /// Cuts the outputs into pieces, and renumbers the table's entries as slots of their piece. A
  /// stretch of inputs may include up to `gap` consecutive entries that no tap reads.
  void cut(Index outputs_a_piece, Index gap);

  [[nodiscard]] bool holds(Index o) const { return o >= begin && o < end; }

  /// The range of outputs whose positions are inside.
  Index begin = 0;
  Index end = 0;
  /// Taps per output. Tap k of output o is at [o * count + k], and taps of weight 0 come last.
  int count = 1;
  std::vector<int> slot;
  std::vector<T> weight;
  std::vector<Piece> pieces;
  Index most_slots = 0;
  Index most_outputs = 0;

 private:
  template <int Width>
  bool place_within(const AxisKernel<T>& kernel, Index o);
  int place(const AxisKernel<T>& kernel, int width, Index o);
  Index list_inputs(std::span<int> entries, Index most_dense, Index gap);

  Pass pass_;
  std::vector<Stretch> stretches_;
};

}  // namespace texwarp::detail::cpu
