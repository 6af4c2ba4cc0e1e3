// Finds where in memory a run of outputs reads. These functions also write the outputs that the
// outside rule fills.
#pragma once

#include <bit>

#include "cpu/paths.hpp"
#include "cpu/positions/positions.hpp"

namespace texwarp::detail::cpu {

struct Offsets {
  /// The outputs that need no sampling, because they are filled or kept. Unless all are, every
  /// offset is safe to read from, including those of these outputs and of the padding.
  RunMask settled;
  /// The offset of each output's first tap, in elements.
  alignas(64) std::int64_t offset[run_length];
};

template <class T>
struct Cells : Offsets {
  alignas(64) T fraction[max_rank][run_length];
  /// If the sampling differentiates: on each axis, the outputs that lie in a mirror image.
  RunMask mirrored[max_rank];
};

/// Finds the cell of each of `positions`, which it modifies.
void locate(const Sampling<float>& sampling, const OutputRun& run, Positions& positions,
            Cells<float>& cells);
void locate(const Sampling<double>& sampling, const OutputRun& run, Positions& positions,
            Cells<double>& cells);

template <class T>
void locate(const Sampling<T>& sampling, const OutputRun& run, Cells<T>& cells) {
  Positions positions;
  find_positions(sampling.task.mapping, run, positions);
  locate(sampling, run, positions, cells);
}

/// Applies the outside rule, and folds the other positions toward the image, to where a symmetric
/// kernel gives the same value. Returns the outputs that are filled or kept.
RunMask fold_in(const Task& task, const OutputRun& run, Positions& positions);

/// Finds each output's nearest sample in the task's image. It also fills the outputs whose nearest
/// sample lies past a `constant` boundary.
void locate_nearest(const DiscreteTask& task, const OutputRun& run, Offsets& samples);

/// Calls `body(first, count)` for each stretch of consecutive outputs in `chosen`. Binned points
/// are not consecutive in the output, so each is a stretch of its own.
template <class Body>
void for_each_stretch(const OutputRun& run, RunMask chosen, const Body& body) {
  while (chosen != 0) {
    const int first = std::countr_zero(chosen);
    const int count = run.order != nullptr ? 1 : std::countr_one(chosen >> first);
    body(first, count);
    chosen &= ~RunMask{1} << (first + count - 1);
  }
}

}  // namespace texwarp::detail::cpu
