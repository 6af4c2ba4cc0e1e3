// A walk is the few consecutive outputs that one thread computes. Their positions are computed
// inline for the transforms that PyTorch's operators make: at most a field on the output's grid, a
// B-spline deformation aligned with that grid, and a matrix in device memory.
#pragma once

#include "cuda/runtime/gpu.hpp"

namespace texwarp::detail::cuda {

/// The most outputs per thread. They lie along the image's last axis.
constexpr int longest_walk = 4;

/// An output lies at `matrix(position(index) + turn * (field + deformation))`. Any array may be
/// null.
struct WalkMap {
  AffineMap position;
  AffineMap turn;
  /// On each axis, the index among the control points is `knots[a][0] * index + knots[a][1]`.
  double knots[max_rank][2];
  const float* field;
  const float* control;
  const void* matrix;
};

struct Walk {
  /// Whether the maps describe the transform, and it has no deformation. If they do not describe
  /// it, all arrays are null, and positions come from `Task::position`.
  bool is_inline;
  WalkMap only;
  /// Null if the items share `only`.
  const WalkMap* each;
  /// The layouts of the maps' arrays.
  Array field;
  Array control;
  Array matrix;
  /// Added to a position in fixed point, this gives the index of its first tap and its fraction.
  Triple<double> to_first_tap;
  int length;
};

/// The result has a `length` of `longest_walk`.
Walk plan_walk(const Request& request, const SplineTask<float>& task, const Queue& queue);

/// Whether the walk kernels, whose tap loops are unrolled, support the request's kernel, types and
/// sizes.
bool can_walk(const Request& request);

/// The threads of a block, and its outputs.
struct WalkBlock {
  Triple<int> threads;
  Triple<int> outputs;
};
/// `threads` is the preferred block shape. It is adjusted if the output is short on some axis.
WalkBlock walk_block(const Request& request, Triple<int> threads, int length);

}  // namespace texwarp::detail::cuda
