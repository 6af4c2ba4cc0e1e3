// The positions in the input of a run of outputs.
#pragma once

#include <cstdint>
#include <texwarp/math/mapping.hpp>

#include "cpu/blocks.hpp"

namespace texwarp::detail::cpu {

struct OutputRun {
  Triple<Index> first;
  int count;
  /// For binned points, the indices of the points in the order to process them. Otherwise null.
  const std::uint32_t* order = nullptr;

  [[nodiscard]] Triple<Index> at(int i) const {
    return {{order != nullptr ? order[first[0] + i] : first[0] + i, first[1], first[2]}};
  }
  [[nodiscard]] RunMask all() const { return ~RunMask{0} >> (run_length - count); }
  /// The count rounded up to whole vectors. The arrays of a run are filled this far.
  [[nodiscard]] int padded() const { return (count + 15) / 16 * 16; }
};

struct Positions {
  alignas(64) double axis[max_rank][run_length];
  /// Each coordinate only rises or only falls along the run, so its ends bound it.
  bool monotonic = false;

  [[nodiscard]] Triple<double> get(int i) const { return {{axis[0][i], axis[1][i], axis[2][i]}}; }
  void set(int i, const Triple<double>& p) {
    for (int a = 0; a < max_rank; ++a) {
      axis[a][i] = p[a];
    }
  }
};

/// Applies `mapping` to each output. The padding repeats the last position.
void find_positions(const Mapping& mapping, const OutputRun& run, Positions& positions);

/// `apply_step` on one position, for the steps and the cases that have no vector form.
void apply_step_to(const MapStep& step, Positions& positions, int i);

}  // namespace texwarp::detail::cpu
