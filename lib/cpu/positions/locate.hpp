// Where in memory a run of outputs reads. The outputs that the outside rule fills are written here.
#pragma once

#include <bit>

#include "cpu/paths.hpp"
#include "cpu/positions/positions.hpp"

namespace texwarp::detail::cpu {

struct Offsets {
  /// The outputs that are filled or kept. Unless that is all, theirs and the padding's offsets are
  /// safe to read too.
  RunMask settled;
  /// In elements, of the first tap.
  alignas(64) std::int64_t offset[run_length];
};

template <class T>
struct Cells : Offsets {
  alignas(64) T fraction[max_rank][run_length];
  /// If the sampling differentiates: on each axis, the outputs that lie in a mirror image.
  RunMask mirrored[max_rank];
};

/// It changes `positions`.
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

/// Applies the outside rule, and folds the other positions toward the image, where a symmetric
/// kernel gives the same. Returns the outputs that are filled or kept.
RunMask fold_in(const Task& task, const OutputRun& run, Positions& positions);

/// In the task's image. An output whose sample is a constant boundary's is filled too.
void locate_nearest(const DiscreteTask& task, const OutputRun& run, Offsets& samples);

/// Calls `body(first, count)` for the stretches of `chosen` that are evenly spaced in the output.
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
