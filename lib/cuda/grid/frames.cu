// Warps 2-D frames of any type and strides, reading them in place. One launch can do many frames.
#include "cuda/grid/frames.cuh"

namespace texwarp::detail::cuda {
namespace {

constexpr int block_width = 32;
constexpr int block_rows = threads_a_block / block_width;
constexpr int pixels_a_thread = 4;

/// The general case: any verdict of the outside rule, and taps that may cross the image's edge.
template <int Width>
__device__ __noinline__ void warp_any(const FrameTask& task, const FramePair& frame, FrameCell cell,
                                      Index pixel) {
  if (cell.verdict == Verdict::fill) {
    fill_pixel(task, frame, pixel);
  } else if (cell.verdict != Verdict::keep) {
    with_element(frame.image.type, [&](auto element) {
      using E = typename decltype(element)::Type;
      if constexpr (fits_a_float<E>) {
        warp_tap_by_tap<E, Width>(task, frame, cell, pixel);
      }
    });
  }
}

/// Computes a pixel whose taps all lie within the image. Returns false if a result is not finite.
template <int Width>
__device__ __forceinline__ bool warp_within(const FrameTask& task, const FramePair& frame,
                                            const FrameCell& cell, Index pixel) {
  float weight[2][Width];
  weigh(task.kernel, {cell.fraction_x, cell.fraction_y}, weight);
  return with_element(frame.image.type, [&](auto element) {
    using E = typename decltype(element)::Type;
    bool finite = true;
    if constexpr (fits_a_float<E>) {
      const Array& image = frame.image;
      const E* first = static_cast<const E*>(image.data) + image.offset({{cell.x, cell.y, 0}});
#pragma unroll 1
      for (Index c = 0; c < image.channels; ++c, first += image.channel_stride) {
        const float value = sum_planes(weight[1], [&](int j) {
          float row = 0;
#pragma unroll
          for (int i = 0; i < Width; ++i) {
            row += weight[0][i] * convert<float>(first[j * image.stride[1] + i * image.stride[0]]);
          }
          return row;
        });
        finite = finite && is_finite(value);
        static_cast<E*>(frame.output.data)[pixel + c * frame.output.channel_stride] =
            Finish<float>{}.to<E>(value);
      }
    }
    return finite;
  });
}

template <int Width>
__global__ void __launch_bounds__(threads_a_block, Width > 4 ? 3 : 4)
    warp(const __grid_constant__ FrameTask task, const __grid_constant__ FramePair only,
         const FramePair* frames, Origin origin) {
  __shared__ FramePair frame;
  share_frame(frame, only, frames, origin[2] + blockIdx.z, threadIdx.y * block_width + threadIdx.x);
  const auto x = static_cast<int>(origin[0] + blockIdx.x * block_width + threadIdx.x);
  auto y = static_cast<int>(origin[1] + blockIdx.y * block_rows * pixels_a_thread + threadIdx.y);
  const int end = min(y + block_rows * pixels_a_thread, static_cast<int>(frame.output.size[1]));
  if (x >= frame.output.size[0]) {
    return;
  }
  const int last_x = static_cast<int>(frame.image.size[0]) - Width;
  const int last_y = static_cast<int>(frame.image.size[1]) - Width;
  const auto is_within = [&](const FrameCell& cell) {
    return (cell.x >= 0) & (cell.x <= last_x) & (cell.y >= 0) & (cell.y <= last_y);
  };
#pragma unroll 1
  for (; y < end; y += block_rows) {
    const Position p = task.position(frame, x, y);
    const Index pixel = x * frame.output.stride[0] + y * frame.output.stride[1];
    FrameCell cell = plain_cell<Width>(task, p);
    if (!(frame.quick[0].holds(p.x) & frame.quick[1].holds(p.y) & is_within(cell))) {
      cell = place_in_frame(task, frame, p.x, p.y);
      if (cell.verdict == Verdict::fill || cell.verdict == Verdict::keep || !is_within(cell)) {
        warp_any<Width>(task, frame, cell, pixel);
        continue;
      }
    }
    if (!warp_within<Width>(task, frame, cell, pixel)) {
      warp_any<Width>(task, frame, place_in_frame(task, frame, p.x, p.y), pixel);
    }
  }
}

Fit fit(const Request& request, const Backend& /*backend*/) {
  return fit_if(request.spec.precision != Precision::hardware && can_warp_in_place(request),
                !request.has_field());
}

std::string_view run(const Request& request, const Queue& queue) {
  const FrameTask task = place_frame_task(request, queue);
  const auto frame = [&](Index i) { return frame_of(request, request.item(i)); };
  const FramePair* listed = list_frames(request, queue, frame);
  with_constant<2, 4, 6, 8>(task.width, [&](auto width) {
    cover(warp<decltype(width)::value>, size_of_all(request), 1,
          {{{block_width, block_rows * pixels_a_thread, 1}}, dim3(block_width, block_rows)}, queue,
          task, frame(0), listed);
  });
  return {};
}

}  // namespace

const Path frames_in_place{"in place", fit, run, Likeness::plain};

}  // namespace texwarp::detail::cuda
