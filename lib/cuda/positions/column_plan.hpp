// A thread can walk a column of outputs without double, in small steps from its first position.
// Columns run along the image's last axis. This plans that, for chains with at most one field.
#pragma once

#include "cuda/runtime/gpu.hpp"

namespace texwarp::detail::cuda {

/// Positions are counted in 24.40 fixed point.
constexpr int fraction_bits = 40;
constexpr double fixed_one = 1LL << fraction_bits;

/// The chain of one item. An output lies at `position(index) + turn * entry(index)`.
struct ColumnMap {
  /// Each row of the turn, and then the step of `position` along a column.
  alignas(16) float rounded[max_rank][4];
  /// These are in units of the fixed point.
  AffineMap position;
  double turn[max_rank][max_rank];
  long long step[max_rank];
  const void* field;
};

/// The columns of one launch. Each thread has one.
struct Columns {
  Triple<int> threads;
  int length;
  /// The outputs to do. Along the columns they start at `first`, and on the other axes at 0.
  int first;
  Triple<int> end;
  /// The layout of the maps' fields. It has no channels if the chain is affine.
  Array field;
  ColumnMap only;
  /// Null if the items share `only`.
  const ColumnMap* each;
};

struct ColumnPlan {
  /// The field has an entry for each output, from `first` on.
  Columns columns;
  /// 0 if all turns are the identity, and else 1.
  int turns;
  /// In samples: a position is right to `least_margin`, and `margin_a_shift` more for each unit by
  /// which its entry differs from the column's first. Past `most_margin` it is left to double.
  float least_margin;
  float margin_a_shift;
  float most_margin;
  /// A larger first entry would overflow the fixed point.
  float most_reference;
  /// The channels are shared out among 2^group_bits blocks.
  int group_bits;
  int group_channels;
};

/// Whether offsets within the array fit an int.
bool is_modest(const Array& array);

bool can_walk_columns(const Request& request);

/// Calls `run` for each slab of the output. A field that is not on the output's grid has then been
/// interpolated onto that slab. `shift` is added to all positions, and `width` is a block's in x.
void for_each_slab(const Request& request, const Triple<double>& shift, int width,
                   const Queue& queue, FunctionRef<void(const ColumnPlan&)> run);

/// The interpolation of a displacement field or a deformation, by `shifts.cu`.
struct ShiftTask {
  /// Their positions are indices of the field.
  Columns columns;
  int taps;
  /// Only the field's last index changes along a column.
  bool aligned;
  /// An output near a larger entry is left to double.
  float most_shift;
  /// Where the field acts, in units of the fixed point.
  Triple<Interval> reach;
  /// It takes the turned shifts, with a channel for each axis of each item.
  Array shifts;
};
void interpolate_shifts(const ShiftTask& task, Index items, const Queue& queue);

/// The offset of the first output's entry in a field, if each output has its own.
std::optional<Index> own_entries(AffineMap entry, const Array& field, const Triple<Index>& size);

}  // namespace texwarp::detail::cuda
