// Plans the column kernels, for transforms with at most one field. A thread computes a column of
// outputs along the image's last axis. It finds the first position in double, and the others by
// small steps in fixed point or float. "Turn" is the matrix that takes a field's vectors to the
// image's axes, and a "shift" is such a vector.
#pragma once

#include "cuda/runtime/gpu.hpp"

namespace texwarp::detail::cuda {

/// Positions are counted in 24.40 fixed point.
constexpr int fraction_bits = 40;
constexpr double fixed_one = 1LL << fraction_bits;

/// The chain of one item. An output lies at `position(index) + turn * entry(index)`.
struct ColumnMap {
  /// In float, for each axis: the row of `turn`, and then the step of `position` along a column.
  alignas(16) float rounded[max_rank][4];
  /// `position`, `turn` and `step` are scaled by `fixed_one`.
  AffineMap position;
  double turn[max_rank][max_rank];
  long long step[max_rank];
  const void* field;
};

/// The columns of one launch. Each thread has one.
struct Columns {
  Triple<int> threads;
  int length;
  /// The range of outputs. It starts at `first` along the columns and at 0 on the other axes, and
  /// stops before `end`.
  int first;
  Triple<int> end;
  /// The layout of the maps' fields. It has no channels if the chain is affine.
  Array field;
  ColumnMap only;
  /// Null if the items share `only`.
  const ColumnMap* each;
};

struct ColumnPlan {
  /// Here `columns.field` has one entry per output, starting at `columns.first`.
  Columns columns;
  /// 0 if every item's `turn` is the identity, and otherwise 1.
  int turns;
  /// Error bounds, in samples. A position is accurate to `least_margin`, plus `margin_a_shift`
  /// times the difference between its field entry and the column's first. If that exceeds
  /// `most_margin`, the output is computed in double instead.
  float least_margin;
  float margin_a_shift;
  float most_margin;
  /// The limit on a column's first field entry. A larger one would overflow the fixed point.
  float most_reference;
  /// The channels are shared out among 2^group_bits blocks.
  int group_bits;
  int group_channels;
};

/// Whether offsets within the array fit an int.
bool is_modest(const Array& array);

bool can_walk_columns(const Request& request);

/// Calls `run` for each slab of the output. A field that is not on the output's grid is first
/// interpolated onto that slab. `shift` is added to all positions, and `width` is a block's width
/// in x.
void for_each_slab(const Request& request, const Triple<double>& shift, int width,
                   const Queue& queue, FunctionRef<void(const ColumnPlan&)> run);

/// The interpolation of a displacement field or a deformation, by `shifts.cu`.
struct ShiftTask {
  /// The positions of these columns are indices into the field.
  Columns columns;
  int taps;
  /// Only the field's last index changes along a column.
  bool aligned;
  /// An output that depends on a larger field entry than this gets a NaN shift, so that it is
  /// computed in double.
  float most_shift;
  /// The range of field indices in which the field applies, scaled by `fixed_one`.
  Triple<Interval> reach;
  /// Receives the interpolated vectors, multiplied by `turn`, with one channel for each axis of
  /// each item.
  Array shifts;
};
void interpolate_shifts(const ShiftTask& task, Index items, const Queue& queue);

/// If `entry` maps the outputs one to one onto the field's entries, so that no interpolation is
/// needed, returns the offset of the first output's entry.
std::optional<Index> own_entries(AffineMap entry, const Array& field, const Triple<Index>& size);

}  // namespace texwarp::detail::cuda
