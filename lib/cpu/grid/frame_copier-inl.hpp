// Warps a frame with the nearest kernel, which copies whole pixels bit for bit.
// Highway's include guard, which lets the header be included once for each instruction set.
#if defined(TEXWARP_CPU_FRAME_COPIER) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXWARP_CPU_FRAME_COPIER
#undef TEXWARP_CPU_FRAME_COPIER
#else
#define TEXWARP_CPU_FRAME_COPIER
#endif

#include <cstring>
#include <vector>

#include "cpu/grid/affine_copier.hpp"
#include "cpu/positions/frame_locator-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace texwarp::detail::cpu::HWY_NAMESPACE {

using Offsets = std::vector<std::int64_t>;

/// The offset of the nearest sample for each output along axis `a`. Returns an empty list if the
/// offset also depends on the other axis, or if any output does not read a sample.
inline Offsets aligned_offsets(const FrameTask& task, const FramePair& frame, int a) {
  if (!affine_of(task, frame) || frame.matrix[a][1 - a] != 0) {
    return {};
  }
  const Axis axis = task.axis(frame, a);
  Offsets offsets(frame.output.size[a]);
  for (Index i = 0; i < std::ssize(offsets); ++i) {
    const double x = frame.matrix[a][a] * static_cast<double>(i) + frame.matrix[a][2];
    const Index sample =
        frame.inside[a].holds(x) ? axis.sample_at(axis.index_of(nearest_sample(x))) : -1;
    if (sample < 0) {
      return {};
    }
    offsets[i] = sample * frame.image.stride[a];
  }
  return offsets;
}

template <class E, int Channels>
void gather_pixels(const E* image, const std::int64_t* offsets, Index count, E* out) {
#pragma GCC unroll 4
  for (Index i = 0; i < count; ++i) {
    std::memcpy(out + i * Channels, image + offsets[i], Channels * sizeof(E));
  }
}

template <class E>
class Copier {
 public:
  static void warp(const FrameTask& task, const FramePair& frame, const Threads& threads) {
    const Warp<E> warp(task, frame, 1, static_cast<int>(frame.image.channels));
    const Offsets columns = aligned_offsets(task, frame, 0);
    const Offsets rows = aligned_offsets(task, frame, 1);
    if (!columns.empty() && !rows.empty()) {
      copy_rows(warp, columns, rows, threads);
    } else if (affine_of(task, frame) && AffineCopier::suits(frame)) {
      const AffineCopier copier(task, frame, warp.fill);
      for_each_run<AffineCopier::longest>(
          frame.output.size, threads, [&](Triple<Index> at, int count) {
            copier.run(at, count, [&](int first, int end) {
              for (int i = first; i < end; i += run_length) {
                copy_run(warp, {{at[0] + i, at[1], 0}}, std::min(end - i, run_length));
              }
            });
          });
    } else {
      warp.cover(threads, copy_run);
    }
  }

 private:
  static constexpr std::array gather{&gather_pixels<E, 1>, &gather_pixels<E, 2>,
                                     &gather_pixels<E, 3>, &gather_pixels<E, 4>};

  static void copy_rows(const Warp<E>& warp, const Offsets& columns, const Offsets& rows,
                        const Threads& threads) {
    constexpr Index pixels_a_band = 1 << 16;
    const Array& output = warp.frame.output;
    const Index band = divide_up(pixels_a_band, output.size[0]);
    const std::size_t row_bytes = columns.size() * warp.channels * sizeof(E);
    const bool consecutive = std::ranges::adjacent_find(columns, [&](Index a, Index b) {
                               return b - a != warp.channels;
                             }) == columns.end();
    parallel_for(divide_up(output.size[1], band), threads, [&](Index item, int /*worker*/) {
      for (Index y = item * band; y < std::min((item + 1) * band, output.size[1]); ++y) {
        E* out = static_cast<E*>(output.data) + y * output.stride[1];
        if (consecutive) {
          std::memcpy(out, warp.image() + rows[y] + columns[0], row_bytes);
        } else if (y > item * band && rows[y] == rows[y - 1]) {
          std::memcpy(out, out - output.stride[1], row_bytes);
        } else {
          gather[warp.channels - 1](warp.image() + rows[y], columns.data(), output.size[0], out);
        }
      }
    });
  }

  static void copy_run(const Warp<E>& warp, const Triple<Index>& at, int count) {
    static constexpr std::int64_t zeros[run_length] = {};
    Pixels run;
    E* out = warp.place(at, count, run);
    RunMask filled = run.filled;
    for_each_in(run.at_edge(), [&](int i) {
      const FrameCell cell =
          warp.locator.is_near(run, i)
              ? FrameCell{Verdict::sample, warp.locator.first_tap(run, 0, i),
                          warp.locator.first_tap(run, 1, i)}
              : place_in_frame(warp.task, warp.frame, run.position[0][i], run.position[1][i]);
      const Index x = warp.task.axis(warp.frame, 0).sample_at(cell.x);
      const Index y = warp.task.axis(warp.frame, 1).sample_at(cell.y);
      filled |= RunMask{cell.verdict == Verdict::fill || x < 0 || y < 0} << i;
      run.offset[i] = warp.frame.image.offset({{x, y, 0}});
    });
    const auto copy = gather[warp.channels - 1];
    for_each_stretch(run.all() & ~(filled | run.kept), [&](int begin, int length) {
      copy(warp.image(), run.offset + begin, length, out + begin * warp.channels);
    });
    for_each_stretch(filled, [&](int begin, int length) {
      copy(warp.fill, zeros, length, out + begin * warp.channels);
    });
  }
};

}  // namespace texwarp::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
