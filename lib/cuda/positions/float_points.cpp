#include "cuda/positions/float_points.hpp"

#include <algorithm>
#include <bit>

namespace texwarp::detail::cuda {

FloatPoints::FloatPoints(const Task& task, const Triple<QuickAxis>& quick) {
  // With this bound, three products plus the offset stay below 2^22, as `rounder` requires.
  constexpr double largest = 0x1p20;
  const Mapping& mapping = task.mapping;
  const int rank = task.domain.rank;
  serves_ = mapping.point_rank == rank && mapping.points[0].type == ElementType::float32 &&
            mapping.step_count == 0;
  double slope = 0;
  for (int a = 0; serves_ && a < rank; ++a) {
    const double* row = mapping.affine.m[a];
    for (int c = 0; c < rank; ++c) {
      high_[a][c] = static_cast<float>(row[c]);
      low_[a][c] = static_cast<float>(row[c] - high_[a][c]);
      diagonal_ = diagonal_ && (c == a || row[c] == 0);
      slope = std::max(slope, std::abs(row[c]));
    }
    const double shift = quick[a].shift;
    const double offset = row[max_rank] + shift;
    const auto size = static_cast<double>(task.domain.axis[a].size);
    // A `nearest` axis has a shift other than 0 or 0.5, and needs double to decide its ties.
    serves_ = std::abs(offset) + size < largest / 2 && (shift == 0 || shift == 0.5);
    rough_[a] = static_cast<float>(offset);
    whole_[a] = static_cast<float>(std::round(offset));
    part_[a] = static_cast<float>(offset - std::round(offset));
    const double margin = 2 * accuracy + size * 0x1p-22;
    const auto bound = [&](double x, double side) {
      return static_cast<float>(std::clamp(x + shift + side * margin, -1e30, 1e30));
    };
    quick_[a][0] = bound(quick[a].range.low, 1);
    quick_[a][1] = bound(quick[a].range.high, -1);
    inside_[a][0] = bound(task.domain.inside[a].low, -1);
    inside_[a][1] = bound(task.domain.inside[a].high, 1);
    to_first_[a] = static_cast<unsigned>(quick[a].to_first) - std::bit_cast<unsigned>(rounder);
  }
  // Outside this range, the low float of a matrix entry would be lost.
  serves_ = serves_ && slope > 1e-20 && slope < 1e20;
  farthest_ = serves_ ? static_cast<float>(largest / slope) : 0;
}

}  // namespace texwarp::detail::cuda
