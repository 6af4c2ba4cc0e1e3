// The nearest kernel on an affine 2-D grid. In each output row, the pixels that fall in the image
// are consecutive, so they are copied without a bounds check for each.
#pragma once

#include "core/math/frame.hpp"
#include "platform/function_ref.hpp"

namespace texwarp::detail::cpu {

class AffineCopier {
 public:
  static constexpr int longest = 512;

  /// Whether the grid's positions fit in the fixed-point format that this class uses.
  static bool suits(const FramePair& frame);

  /// `fill` is a pixel of the frame's type.
  AffineCopier(const FrameTask& task, const FramePair& frame, const void* fill);

  /// Writes a run of outputs. Calls `others(begin, end)` for each part that it leaves unwritten.
  void run(const Triple<Index>& at, int count, FunctionRef<void(int, int)> others) const;

 private:
  template <int Bytes>
  void run_as(const Triple<Index>& at, int count, FunctionRef<void(int, int)> others) const;

  const FramePair& frame_;
  const void* fill_;
  /// Whether every output that falls off the image takes the fill value.
  bool fills_rest_ = true;
  /// In fixed point, for each axis: the range of (coordinate + 0.5) that selects a sample, and the
  /// coordinate's step along an output row.
  Index low_[2];
  Index high_[2];
  Index step_[2];
};

}  // namespace texwarp::detail::cpu
