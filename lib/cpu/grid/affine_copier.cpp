#include "cpu/grid/affine_copier.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <texwarp/element_type.hpp>

namespace texwarp::detail::cpu {
namespace {

/// With this many bits, positions drift by 2e-11 over a run, well within the tolerance for ties.
constexpr int fraction_bits = 44;
constexpr double unit = Index{1} << fraction_bits;
constexpr double farthest = 0x1p17;

Index fixed(double x) {
  return static_cast<Index>(std::clamp(x, -farthest, farthest) * unit + std::copysign(0.5, x));
}

/// The first `i` below `count` with `start + i * step >= bound`, or else `count`. `step` is >= 0.
int first_reaching(Index start, Index step, Index bound, int count) {
  if (start >= bound || start + (count - 1) * step < bound) {
    return start >= bound ? 0 : count;
  }
  return static_cast<int>(divide_up(bound - start, step));
}

}  // namespace

bool AffineCopier::suits(const FramePair& frame) {
  return std::ranges::all_of(std::array{0, 1}, [&](int a) {
    const double* m = frame.matrix[a];
    const Triple<double> size = to_double(frame.output.size);
    return std::abs(m[0]) * size[0] + std::abs(m[1]) * size[1] + std::abs(m[2]) + 1 < farthest;
  });
}

AffineCopier::AffineCopier(const FrameTask& task, const FramePair& frame, const void* fill)
    : frame_(frame), fill_(fill) {
  for (int a = 0; a < 2; ++a) {
    const auto size = static_cast<double>(frame.image.size[a]);
    const double low = frame.inside[a].low + (0.5 + tie_tolerance);
    const double high = frame.inside[a].high + (0.5 + tie_tolerance);
    low_[a] = fixed(std::max(low, 0.0));
    high_[a] = fixed(std::min(high, size));
    step_[a] = fixed(frame.matrix[a][0]);
    const bool ends_with_image = low > -tie_tolerance && high < size + tie_tolerance;
    fills_rest_ = fills_rest_ && task.domain(frame).fills() &&
                  (ends_with_image || task.boundary[a] == Boundary::constant);
  }
}

template <int Bytes>
void AffineCopier::run_as(const Triple<Index>& at, int count,
                          FunctionRef<void(int, int)> others) const {
  Index start[2];
  int begin = 0;
  int end = count;
  for (int a = 0; a < 2; ++a) {
    const double* m = frame_.matrix[a];
    const double x = m[0] * static_cast<double>(at[0]) + (m[1] * static_cast<double>(at[1]) + m[2]);
    start[a] = fixed(x + (0.5 + tie_tolerance));
    // A decreasing coordinate is negated, so that the search sees an increasing one.
    const Index sign = step_[a] < 0 ? -1 : 1;
    const auto reaching = [&](Index bound) {
      return first_reaching(sign * start[a], sign * step_[a], bound, count);
    };
    begin = std::max(begin, reaching(sign > 0 ? low_[a] : 1 - high_[a]));
    end = std::min(end, reaching(sign > 0 ? high_[a] : 1 - low_[a]));
  }
  end = std::max(begin, end);
  const auto element = static_cast<Index>(size_of(frame_.image.type));
  const auto* image = static_cast<const std::byte*>(frame_.image.data);
  const Index pitch = frame_.image.stride[1] * element;
  auto* out = static_cast<std::byte*>(frame_.output.data) + frame_.output.offset(at) * element;
  const Index across = step_[0];
  const Index down = step_[1];
  Index x = start[0] + begin * across;
  Index y = start[1] + begin * down;
#pragma GCC unroll 4
  for (Index i = begin; i < end; ++i, x += across, y += down) {
    std::memcpy(out + i * Bytes,
                image + (y >> fraction_bits) * pitch + (x >> fraction_bits) * Bytes, Bytes);
  }
  std::byte fill[Bytes];
  std::memcpy(fill, fill_, Bytes);
  for (const auto& [first, last] : {std::pair(0, begin), std::pair(end, count)}) {
    for (Index i = first; fills_rest_ && i < last; ++i) {
      std::memcpy(out + i * Bytes, fill, Bytes);
    }
    if (!fills_rest_ && first < last) {
      others(first, last);
    }
  }
}

void AffineCopier::run(const Triple<Index>& at, int count,
                       FunctionRef<void(int, int)> others) const {
  switch (frame_.image.channels * static_cast<Index>(size_of(frame_.image.type))) {
    case 1:
      return run_as<1>(at, count, others);
    case 2:
      return run_as<2>(at, count, others);
    case 3:
      return run_as<3>(at, count, others);
    case 4:
      return run_as<4>(at, count, others);
    case 6:
      return run_as<6>(at, count, others);
    case 8:
      return run_as<8>(at, count, others);
    case 12:
      return run_as<12>(at, count, others);
    default:
      return run_as<16>(at, count, others);
  }
}

}  // namespace texwarp::detail::cpu
