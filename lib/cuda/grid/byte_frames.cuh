// Warps frames of interleaved bytes. A block first computes the pixels that are well inside or far
// outside the image, in float and 32-bit integers. It then lists the remaining pixels and divides
// them among its threads. A `Reader` sums the taps of a pixel that is well inside.
#pragma once

#include "cuda/grid/frames.cuh"
#include "cuda/positions/frame_columns.cuh"

namespace texwarp::detail::cuda::bytes {

/// Cells [first, first + count) of one axis.
struct Cells {
  int first;
  unsigned count;

  static Cells between(double low, double high) {
    return {static_cast<int>(low), static_cast<unsigned>(std::max(high - low + 1, 0.0))};
  }
  [[nodiscard]] __device__ bool holds(int cell) const {
    return static_cast<unsigned>(cell) - first < count;
  }
  [[nodiscard]] __device__ bool holds_around(int cell) const {
    return holds(cell) & (cell != first) & (static_cast<unsigned>(cell) - first != count - 1);
  }
};

struct ByteFrame {
  FramePair pair;
  /// The cells at which all taps can be loaded as whole words without leaving the image.
  Cells within[2];
  /// The part of `within` that is also well clear of the outside rule.
  Cells quick[2];
  /// If `fills_far`, a pixel beyond these cells is the fill value.
  Cells near[2];
  bool fills_far;
  unsigned char fill[most_frame_channels];
  /// For the hardware filter.
  cudaTextureObject_t texture;
  int layer;

  [[nodiscard]] __device__ bool reads_words(const FrameCell& cell) const {
    return within[0].holds(cell.x) & within[1].holds(cell.y);
  }
};

/// All that differs between frames that have the same layout.
struct FrameItem {
  void* image;
  void* output;
  double matrix[3][3];
};

/// For a batch, exactly one list is set. For a single frame, both are null.
struct FrameLists {
  const ByteFrame* frames;
  const FrameItem* items;
};

bool can_warp(const Request& request);
ByteFrame byte_frame(const FrameTask& task, const FramePair& pair);

/// Computes one pixel through any transform, with its position in double.
template <class Reader>
__device__ __forceinline__ void warp_any_pixel(const FrameTask& task, const ByteFrame& frame, int x,
                                               int y) {
  constexpr int Width = Reader::width;
  const FramePair& pair = frame.pair;
  const Position p = task.position(pair, x, y);
  FrameCell cell = plain_cell<Width>(task, p);
  const auto is_near = [&](int a, double at) {
    return pair.inside[a].holds(at) && at > -Width &&
           at < static_cast<double>(pair.image.size[a] + Width);
  };
  if (!is_near(0, p.x) || !is_near(1, p.y)) {
    cell = place_in_frame(task, pair, p.x, p.y);
  }
  const Index offset = pair.output.offset({{x, y, 0}});
  unsigned char* pixel = static_cast<unsigned char*>(pair.output.data) + offset;
  if (cell.verdict == Verdict::fill) {
    __builtin_memcpy(pixel, frame.fill, Reader::channels);
  } else if (cell.verdict == Verdict::keep) {
    return;
  } else if (frame.reads_words(cell)) {
    Reader(frame).warp(task, cell, pixel);
  } else {
    warp_tap_by_tap<unsigned char, Width>(task, pair, cell, offset);
  }
}

/// Computes the easy pixels among `count` in a column that starts at (x, first). Returns a bit for
/// each pixel that is left to do.
template <class Reader, class Column>
__device__ __forceinline__ unsigned warp_column(const FrameTask& task, const ByteFrame& frame,
                                                Column column, int x, int first, int count) {
  const Array& output = frame.pair.output;
  const Reader reader(frame);
  const Cells quick_x = frame.quick[0];
  const Cells quick_y = frame.quick[1];
  const Index pixel_step = row_step * output.stride[1];
  auto* pixel = static_cast<unsigned char*>(output.data) + output.offset({{x, first, 0}});
  if constexpr (Column::is_straight && Reader::width <= 4) {
    // If both ends of the column are inside, no pixel needs a branch, so the loads of several are
    // in flight at once. The one-cell margin allows for rounding in the positions between the ends.
    const auto is_deep = [&](const FrameCell& cell) {
      return quick_x.holds_around(cell.x) & quick_y.holds_around(cell.y);
    };
    if (__all_sync(__activemask(), (count == pixels_a_thread) & is_deep(column.ahead(0)) &
                                       is_deep(column.ahead(pixels_a_thread - 1)))) {
      constexpr int together = 8 / Reader::width;
#pragma unroll together
      for (int i = 0; i < pixels_a_thread; ++i, pixel += pixel_step) {
        reader.warp(task, column.next(), pixel);
      }
      return 0;
    }
  }
  unsigned left = 0;
#pragma unroll 1
  for (int i = 0; i < count; ++i, pixel += pixel_step) {
    const FrameCell cell = column.next();
    if (quick_x.holds(cell.x) & quick_y.holds(cell.y)) {
      reader.warp(task, cell, pixel);
    } else if (frame.fills_far && !(frame.near[0].holds(cell.x) && frame.near[1].holds(cell.y))) {
      __builtin_memcpy(pixel, frame.fill, Reader::channels);
    } else {
      left |= 1U << i;
    }
  }
  return left;
}

template <class Reader>
__global__ void __launch_bounds__(block_threads, Reader::width > 4 ? 5 : 8)
    warp_pixels(const __grid_constant__ FrameTask task, const __grid_constant__ ByteFrame only,
                FrameLists lists, Origin origin) {
  __shared__ ByteFrame frame;
  __shared__ unsigned short hard[side * side];
  __shared__ int hard_count;
  __shared__ BlockSlopes slopes[2];
  const Index number = origin[2] + blockIdx.z;
  const auto left = static_cast<int>(origin[0] + blockIdx.x * side);
  const auto top = static_cast<int>(origin[1] + blockIdx.y * side);
  const auto thread = static_cast<int>(threadIdx.x);
  if (thread == 0) {
    hard_count = 0;
  }
  if (const int a = block_threads - 1 - thread; a < 2) {
    const FramePair& pair = (lists.frames != nullptr ? lists.frames[number] : only).pair;
    slopes[a].set(lists.items != nullptr ? lists.items[number].matrix : pair.matrix,
                  pair.projective, a, left + side / 2, top + side / 2);
  }
  const bool patches = lists.items != nullptr && thread < 9;
  const FrameItem* item = lists.items + (patches ? number : 0);
  const double entry = patches ? item->matrix[thread / 3][thread % 3] : 0;
  void* const data = patches ? (thread == 0 ? item->image : item->output) : nullptr;
  share_frame(frame, only, lists.frames, number, threadIdx.x);
  if (lists.items != nullptr) {
    if (patches) {
      frame.pair.matrix[thread / 3][thread % 3] = entry;
    }
    if (thread < 2) {
      (thread == 0 ? frame.pair.image : frame.pair.output).data = data;
    }
    __syncthreads();
  }
  constexpr int Width = Reader::width;
  const FramePair& pair = frame.pair;
  const int x = left + thread % 16 + thread / 32 % 2 * 16;
  const int first = top + thread / 16 % 2 + thread / 64 * 16;
  const int rows = x < pair.output.size[0] ? static_cast<int>(pair.output.size[1]) - first : 0;
  const int count = clamp_to((rows + row_step - 1) / row_step, 0, pixels_a_thread);

  unsigned to_do = (1U << count) - 1;
  // Kernels with a shift skip this fast path, because `nearest` needs its ties decided in double.
  if (task.step_count == 0 && task.shift[0] == 0 && task.shift[1] == 0) {
    const auto warp = [&](const auto& column) {
      return warp_column<Reader>(task, frame, column, x, first, count);
    };
    const int across = x - left - side / 2;
    const int down = first - top - side / 2;
    if (task.map[0].data != nullptr) {
      to_do = warp(MappedColumn<Width>(task, x, first, count));
    } else if (slopes[0].modest && slopes[1].modest) {
      to_do = pair.projective ? warp(SlopedColumn<Width>(slopes, across, down))
                              : warp(AffineColumn<Width>(slopes, across, down));
    }
  }
  // A warp appends its remaining pixels a row at a time, which keeps neighbours together in the
  // list.
  const unsigned lanes_before = (1U << thread % 32) - 1;
  for (int y = first - top; __any_sync(~0U, to_do != 0); y += row_step, to_do /= 2) {
    const unsigned lanes = __ballot_sync(~0U, to_do % 2 != 0);
    const int start =
        __shfl_sync(~0U, thread % 32 == 0 ? atomicAdd(&hard_count, __popc(lanes)) : 0, 0);
    if (to_do % 2 != 0) {
      hard[start + __popc(lanes & lanes_before)] = static_cast<unsigned short>(y * side + x - left);
    }
  }
  __syncthreads();
  for (int i = thread; i < hard_count; i += block_threads) {
    warp_any_pixel<Reader>(task, frame, left + hard[i] % side, top + hard[i] / side);
  }
}

/// `texture` has a layer for each image, if the reader needs one.
template <class Reader>
void launch(const Request& request, cudaTextureObject_t texture, const Queue& queue) {
  const FrameTask task = place_frame_task(request, queue);
  const auto frame = [&](Index i) {
    ByteFrame own = byte_frame(task, frame_of(request, request.item(i)));
    own.texture = texture;
    own.layer = request.one_image ? 0 : static_cast<int>(i);
    return own;
  };
  FrameLists lists{};
  if (request.likeness == Likeness::alike && request.steps.empty() && texture == 0) {
    lists.items = upload_list(request.size(), queue, [&](Index i) {
      const Item& item = request.items[i];
      const auto& m = item.affine.m;
      return FrameItem{item.image.data,
                       item.output.data,
                       {{m[0][0], m[0][1], m[0][3]}, {m[1][0], m[1][1], m[1][3]}, {0, 0, 1}}};
    });
  } else {
    lists.frames = list_frames(request, queue, frame);
  }
  cover(warp_pixels<Reader>, size_of_all(request), 1, {{{side, side, 1}}, block_threads}, queue,
        task, frame(0), lists);
}

}  // namespace texwarp::detail::cuda::bytes
