// Software prefetches for the accesses that the hardware cannot predict: the short runs in which a
// block of a volume is processed, and the order of binned points.
#pragma once

#include <cmath>
#include <texwarp/math/task.hpp>

#include "core/arrays.hpp"
#include "cpu/positions/positions.hpp"

namespace texwarp::detail::cpu {

/// The prefetch distance, in elements: from an output's first tap to a tap that the next plane of
/// outputs will be the first to read. It is estimated at the middle of the grid.
inline Index offset_ahead(const Task& task, int width, const Triple<Index>& strides) {
  const Triple<Index>& size = task.writer.array.size;
  if (size[2] == 1) {
    return 0;
  }
  const Triple<double> from = task.mapping({{size[0] / 2, size[1] / 2, size[2] / 2 - 1}});
  const Triple<double> to = task.mapping({{size[0] / 2, size[1] / 2, size[2] / 2}});
  const double step = std::hypot(to[0] - from[0], to[1] - from[1], to[2] - from[2]);
  Index offset = 0;
  for (int a = 0; a < task.domain.rank && step > 1e-3 && step < 1e3; ++a) {
    const double along = (to[a] - from[a]) * (1 + width / (2 * step));
    offset += std::llround(along + (width - 1) / 2.0) * strides[a];
  }
  return offset;
}

/// Prefetches the outputs one plane after `run`. It must be inlined, or g++ decides that it has no
/// effect and drops the call.
[[gnu::always_inline]] inline void prefetch_output(const Array& output, const OutputRun& run) {
  constexpr Index line = 64;
  const auto element = static_cast<Index>(size_of(output.type));
  const Index pixel = output.stride[0] * element;
  if (run.first[2] + 1 >= output.size[2] || pixel > line) {
    return;
  }
  const Index planes = output.is_interleaved() ? 1 : output.channels;
  for (Index channel = 0; channel < planes; ++channel) {
    const Index first =
        output.offset(run.first) + output.stride[2] + channel * output.channel_stride;
    for (Index byte = 0; byte < run.count * pixel; byte += line) {
      __builtin_prefetch(static_cast<std::byte*>(output.data) + first * element + byte, 1, 2);
    }
  }
}

/// For binned points, prefetches the coordinates and the outputs of the run after `run`.
[[gnu::always_inline]] inline void prefetch_listed(const Task& task, const OutputRun& run) {
  const Index begin = run.first[0] + run.count;
  const Index end = std::min(begin + run_length, task.writer.array.size[0]);
  for (int a = 0; a <= task.mapping.point_rank; ++a) {
    const Array& array = a < task.mapping.point_rank ? task.mapping.points[a] : task.writer.array;
    const Index step = array.stride[0] * static_cast<Index>(size_of(array.type));
    for (Index i = begin; i < end; ++i) {
      __builtin_prefetch(static_cast<const std::byte*>(array.data) + run.order[i] * step, 0, 2);
    }
  }
}

}  // namespace texwarp::detail::cpu
