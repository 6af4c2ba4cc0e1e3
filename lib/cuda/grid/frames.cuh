// What the kernels that warp frames in place share.
#pragma once

#include <texwarp/device/stencils.hpp>

#include "cuda/paths.hpp"
#include "cuda/positions/placed.hpp"
#include "cuda/runtime/launch.cuh"
#include "cuda/runtime/transfers.hpp"
#include "plan/frames.hpp"

namespace texwarp::detail::cuda {

/// Copies the block's frame to shared memory: `listed[number]`, or `only` if `listed` is null. All
/// threads must call it.
template <class Frame>
__device__ __forceinline__ void share_frame(Frame& shared, const Frame& only, const Frame* listed,
                                            Index number, unsigned thread) {
  const auto* given = reinterpret_cast<const Index*>(listed != nullptr ? listed + number : &only);
  if (thread < sizeof shared / sizeof(Index)) {
    reinterpret_cast<Index*>(&shared)[thread] = given[thread];
  }
  __syncthreads();
}

/// The cell of a position within `farthest_quick`, without applying the outside rule or the
/// boundary.
template <int Width>
__device__ __forceinline__ FrameCell plain_cell(const FrameTask& task, const Position& p) {
  const Cell<float> across = quick_cell<float>(p.x, {{}, task.shift[0], -lead_of(Width)});
  const Cell<float> down = quick_cell<float>(p.y, {{}, task.shift[1], -lead_of(Width)});
  return {Verdict::sample, static_cast<int>(across.first), static_cast<int>(down.first),
          across.fraction, down.fraction};
}

template <class E, int Width>
__device__ __forceinline__ void warp_tap_by_tap(const FrameTask& task, const FramePair& frame,
                                                const FrameCell& cell, Index pixel) {
  float weight[2][Width];
  weigh(task.kernel, {cell.fraction_x, cell.fraction_y}, weight);
  float sum[most_frame_channels] = {};
  sum_frame_taps<E>(task, frame, cell, weight, sum);
#pragma unroll
  for (int c = 0; c < most_frame_channels; ++c) {
    if (c < frame.output.channels) {
      static_cast<E*>(frame.output.data)[pixel + c * frame.output.channel_stride] =
          Finish<float>{}.to<E>(sum[c]);
    }
  }
}

/// The largest width and height of the outputs, and their number.
inline Triple<Index> size_of_all(const Request& request) {
  Triple<Index> size{{request.output.size[0], request.output.size[1], request.size()}};
  for (const Item& item : request.items) {
    size[0] = std::max(size[0], item.output.size[0]);
    size[1] = std::max(size[1], item.output.size[1]);
  }
  return size;
}

inline bool can_warp_in_place(const Request& request) {
  // These kernels compute `nearest` as a sum in float, which preserves the exact bits only of small
  // integers.
  const ElementType type = request.spec.image_type;
  const bool is_real = type == ElementType::float32 || type == ElementType::float16;
  return can_read_in_place(request) && !request.must_be_separable() &&
         !(request.spec.method == Method::nearest && is_real);
}

inline FrameTask place_frame_task(const Request& request, const Queue& queue) {
  FrameTask task = make_frame_task(request);
  task.steps = task.step_count > 0 ? place_steps(request, queue) : nullptr;
  return task;
}

/// Uploads `make(i)` for each item. Returns null for a single frame, which is passed as a kernel
/// parameter.
template <class Make>
auto list_frames(const Request& request, const Queue& queue, const Make& make) {
  return request.items.empty() ? nullptr : upload_list(request.size(), queue, make);
}

}  // namespace texwarp::detail::cuda
