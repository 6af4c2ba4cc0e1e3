// The chains that PyTorch's operators make: at most a field on the output's grid, a deformation
// that is aligned with it, and a matrix in device memory. Kernels find their positions in line.
#pragma once

#include "cuda/runtime/gpu.hpp"

namespace texwarp::detail::cuda {

/// A thread takes up to so many outputs, along the image's last axis.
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
  /// Otherwise the chain is of another kind, and positions are the task's.
  bool is_direct;
  WalkMap only;
  /// Null if the items share `only`.
  const WalkMap* each;
  /// The layouts of the maps' arrays.
  Array field;
  Array control;
  Array matrix;
  int length;
};

/// Its length is `longest_walk`.
Walk plan_walk(const Request& request, const Queue& queue);

/// Whether the kernels with unrolled taps take the request's kernel, types and sizes.
bool can_walk(const Request& request);

/// The threads of a block, and its outputs.
struct WalkBlock {
  Triple<int> threads;
  Triple<int> outputs;
};
/// `threads` are for a grid that is long enough on each axis.
WalkBlock walk_block(const Request& request, Triple<int> threads, int length);

}  // namespace texwarp::detail::cuda
