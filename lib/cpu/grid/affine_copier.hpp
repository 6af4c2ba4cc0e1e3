// The nearest kernel on an affine grid. Along a row the pixels that lie in the image are
// consecutive, so they are copied with no test of their own.
#pragma once

#include "core/math/frame.hpp"
#include "platform/function_ref.hpp"

namespace texwarp::detail::cpu {

class AffineCopier {
 public:
  static constexpr int longest = 512;

  /// Whether the grid's positions fit the fixed point that it counts in.
  static bool suits(const FramePair& frame);

  /// `fill` is a pixel of the frame's type.
  AffineCopier(const FrameTask& task, const FramePair& frame, const void* fill);

  /// Calls `others(begin, end)` for the parts of the run that it leaves.
  void run(const Triple<Index>& at, int count, FunctionRef<void(int, int)> others) const;

 private:
  template <int Bytes>
  void run_as(const Triple<Index>& at, int count, FunctionRef<void(int, int)> others) const;

  const FramePair& frame_;
  const void* fill_;
  /// All the pixels that are not in the image take the fill value.
  bool fills_rest_ = true;
  /// In fixed point, the coordinates plus a half that give a sample; and their steps along a row.
  Index low_[2];
  Index high_[2];
  Index step_[2];
};

}  // namespace texwarp::detail::cpu
