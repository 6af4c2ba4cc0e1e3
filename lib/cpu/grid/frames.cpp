// The path `in place`: warps an interleaved 2-D image without copying it, one run at a time.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "cpu/blocks.hpp"
#include "cpu/paths.hpp"
#include "plan/frames.hpp"

#define HWY_TARGET_INCLUDE "cpu/grid/frames.cpp"
#include "cpu/each_target.hpp"
#include "cpu/grid/frame_copier-inl.hpp"
#include "cpu/grid/linear_frames-inl.hpp"
#include "cpu/grid/run_weights-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace texwarp::detail::cpu::HWY_NAMESPACE {

template <class E>
HWY_NOINLINE void store_values(const float* values, Index count, E* out) {
  cover_with_vectors<float>(
      count, [&](auto d, Index i) { store_lanes(hn::LoadU(d, values + i), d, out + i); });
}

/// A scalar multiply-add that rounds exactly as `hn::MulAdd` does.
HWY_INLINE float mul_add(float a, float b, float c) {
  return HWY_NATIVE_FMA != 0 ? std::fma(a, b, c) : a * b + c;
}

template <class E, int Width>
class BlendedRun {
 public:
  using RowTag = hn::CappedTag<float, (Width > 2 ? 16 : 8)>;

  /// Whether each lane holds a pixel instead of a tap. With one channel and few taps, a row of taps
  /// would leave most of a vector empty.
  static constexpr bool has_pixel_a_lane(int channels) { return Width <= 4 && channels == 1; }

  static void warp(const FrameTask& task, const FramePair& frame, const Threads& threads) {
    const auto channels = static_cast<int>(frame.image.channels);
    const auto in_vectors = static_cast<int>(round_up(Width * channels, hn::Lanes(RowTag())));
    const Warp<E> warp(task, frame, Width, has_pixel_a_lane(channels) ? Width : in_vectors);
    if constexpr (Width == 2 && is_same<E, std::uint8_t>) {
      constexpr std::array by_channels{&warp_linearly<1>, &warp_linearly<2>, &warp_linearly<3>,
                                       &warp_linearly<4>};
      if (FramePlacer::suits(task, frame)) {
        by_channels[channels - 1](warp, threads);
        return;
      }
    } else if constexpr (Width == 2 && is_same<E, float>) {
      if (channels == 1 && FramePlacer::suits(task, frame)) {
        warp_linearly<1>(warp, threads);
        return;
      }
    }
    warp.cover(threads, run_any);
  }

 private:
  HWY_NOINLINE static void run_any(const Warp<E>& warp, const Triple<Index>& at, int count) {
    BlendedRun(warp).run(at, count);
  }

  template <int Channels>
  static void warp_linearly(const Warp<E>& warp, const Threads& threads) {
    const FramePlacer placer(warp.task, warp.frame);
    for_each_run<linear_run_length>(
        warp.frame.output.size, threads, [&](const Triple<Index>& at, int count) {
          for_each_stretch(
              LinearWarp<E, Channels>::run(placer, at, count), [&](int first, int groups) {
                const int end = std::min(count, 16 * (first + groups));
                for (int i = 16 * first; i < end; i += run_length) {
                  run_any(warp, {{at[0] + i, at[1], 0}}, std::min(end - i, run_length));
                }
              });
        });
  }

  explicit BlendedRun(const Warp<E>& warp) : warp_(warp), channels_(warp.channels) {}

  void run(const Triple<Index>& at, int count) {
    E* out = warp_.place(at, count, run_);
    for (int a = 0; a < 2 && (run_.within | run_.at_edge()) != 0; ++a) {
      weigh_run(warp_.task.kernel[a], run_.fraction[a], run_.padded(), weight_[a]);
    }
    if (run_.within != 0) {
      blend();
    }
    for_each_in(run_.at_edge(), [&](int i) {
      if (!warp_.locator.is_near(run_, i) || !blend_at_edge(i)) {
        settle(i);
      }
    });
    for_each_in(run_.filled, [&](int i) { set_value(i, warp_.fill); });
    for_each_stretch(run_.all() & ~run_.kept, [&](int begin, int length) {
      store_values(values_ + begin * channels_, length * channels_, out + begin * channels_);
    });
  }

  /// Computes the pixels that are `within`. The others get meaningless values.
  void blend() {
    if (!has_pixel_a_lane(channels_)) {
      blend_rows();
      blend_columns();
    } else if constexpr (has_pixel_a_lane(1)) {
      blend_lanes();
    }
    if constexpr (is_same<E, float>) {
      bool finite = true;
      cover_with_vectors<float>(run_.count * channels_, [&](auto d, Index i) {
        finite = hn::AllTrue(d, hn::IsFinite(hn::LoadU(d, values_ + i))) && finite;
      });
      for_each_in(finite ? 0 : run_.within, [&](int i) {
        if (!std::all_of(values_ + i * channels_, values_ + (i + 1) * channels_,
                         [](float value) { return is_finite(value); })) {
          settle(i);
        }
      });
    }
  }

  void blend_lanes() {
    const int count = run_.padded();
    std::fill_n(values_, run_length, 0.0F);
    HWY_ALIGN_MAX E taps[run_length][Width] = {};
    TEXWARP_NO_UNROLL
    for (int j = 0; j < Width; ++j) {
      const E* row = warp_.image() + j * warp_.frame.image.stride[1];
      for (int i = 0; i < count; ++i) {
        std::memcpy(taps[i], row + run_.offset[i], sizeof taps[i]);
      }
      for (int i = 0; i < count; ++i) {
        float sum = 0;
        for (int k = 0; k < Width; ++k) {
          sum += weight_[0][k][i] * static_cast<float>(taps[i][k]);
        }
        values_[i] += weight_[1][j][i] * sum;
      }
    }
  }

  /// The y sums: each pixel blends its rows of taps, for all channels and columns at once.
  void blend_rows() {
    const RowTag d;
    const Index pitch = warp_.frame.image.stride[1];
    const int loaded = warp_.loaded;
    const int count = run_.count;
    for (int lane = 0; lane < loaded; lane += hn::Lanes(d)) {
      const E* image = warp_.image() + lane;
      for (int i = 0; i < count; ++i) {
        const E* tap = image + run_.offset[i];
        auto sum = hn::Mul(load_lanes(d, tap), hn::Set(d, weight_[1][0][i]));
        for (int j = 1; j < Width; ++j) {
          sum = hn::MulAdd(load_lanes(d, tap + j * pitch), hn::Set(d, weight_[1][j][i]), sum);
        }
        hn::Store(sum, d, rows_[i] + lane);
      }
    }
    // With fewer than 4 channels, the last column's vector may reach past what was loaded.
    for (int i = 0; (Width - 1) * channels_ + most_frame_channels > loaded && i < count; ++i) {
      std::fill_n(rows_[i] + loaded, most_frame_channels, 0.0F);
    }
  }

  /// The x sums. Each pixel stores a whole vector, whose spare lanes the next pixel overwrites.
  void blend_columns() {
    const hn::CappedTag<float, most_frame_channels> d;
    const Index channels = channels_;
    const int count = run_.count;
    for (int c = 0; c < channels; c += hn::Lanes(d)) {
      for (int i = 0; i < count; ++i) {
        const float* column = rows_[i] + c;
        auto sum = hn::Mul(hn::LoadU(d, column), hn::Set(d, weight_[0][0][i]));
        for (int k = 1; k < Width; ++k) {
          sum = hn::MulAdd(hn::LoadU(d, column + k * channels), hn::Set(d, weight_[0][k][i]), sum);
        }
        hn::StoreU(sum, d, values_ + i * channels + c);
      }
    }
  }

  /// Computes pixel `i`, applying the boundary to each tap. Returns whether its values are finite.
  bool blend_at_edge(int i) {
    const Array& image = warp_.frame.image;
    Index offset[2][Width];
    float weight[2][Width];
    // Per axis, the total weight of the taps that read a sample, and of those that read the fill.
    float on_samples[2] = {};
    float on_fill[2] = {};
    for (int a = 0; a < 2; ++a) {
      const Axis axis = warp_.task.axis(warp_.frame, a);
      const Index first = warp_.locator.first_tap(run_, a, i);
      TEXWARP_NO_UNROLL
      for (int k = 0; k < Width; ++k) {
        const Index sample = axis.sample_at(first + k);
        offset[a][k] = max_of<Index>(sample, 0) * image.stride[a];
        weight[a][k] = sample < 0 ? 0 : weight_[a][k][i];
        on_samples[a] += weight[a][k];
        on_fill[a] += weight_[a][k][i] - weight[a][k];
      }
    }
    const float filled = on_fill[0] * (on_samples[1] + on_fill[1]) + on_samples[0] * on_fill[1];
    bool finite = true;
    for (int c = 0; c < channels_; ++c) {
      float sum = filled != 0 ? filled * warp_.task.fill[c] : 0;
      // Sums in the same order as `blend_rows` and `blend_columns`. Gaps between rows send more
      // pixels here, and must not change any bit of the result.
      TEXWARP_NO_UNROLL
      for (int k = 0; k < Width; ++k) {
        const E* column = warp_.image() + offset[0][k] + c;
        float down = 0;
        for (int j = 0; j < Width; ++j) {
          down = mul_add(weight[1][j], static_cast<float>(column[offset[1][j]]), down);
        }
        sum = mul_add(weight[0][k], down, sum);
      }
      values_[i * channels_ + c] = sum;
      finite = finite && is_finite(sum) && is_finite(warp_.task.fill[c]);
    }
    return finite;
  }

  /// The fallback for any position. It skips taps of weight 0, which may be on non-finite samples.
  HWY_NOINLINE void settle(int i) {
    const FrameCell cell =
        place_in_frame(warp_.task, warp_.frame, run_.position[0][i], run_.position[1][i]);
    if (cell.verdict == Verdict::fill) {
      set_value(i, warp_.fill);
      return;
    }
    float weight[2][Width];
    weigh(warp_.task.kernel, {cell.fraction_x, cell.fraction_y}, weight);
    float sum[most_frame_channels] = {};
    sum_frame_taps<E>(warp_.task, warp_.frame, cell, weight, sum);
    for (float& value : sum) {
      value = Element<E>::is_integer && is_nan(value) ? 0 : value;
    }
    set_value(i, sum);
  }

  template <class T>
  void set_value(int i, const T (&pixel)[most_frame_channels]) {
    for (int c = 0; c < most_frame_channels && c < channels_; ++c) {
      values_[i * channels_ + c] = pixel[c];
    }
  }

  const Warp<E>& warp_;
  const int channels_;
  Pixels run_;
  HWY_ALIGN_MAX float weight_[2][Width][run_length];
  HWY_ALIGN_MAX float rows_[run_length][round_up(Width * most_frame_channels + 4, 16)];
  HWY_ALIGN_MAX float values_[(run_length + 1) * most_frame_channels];
};

void warp_any_frame(const FrameTask& task, const FramePair& frame, const Threads& threads) {
  with_lane_element(frame.image.type, [&](auto element) {
    using E = typename decltype(element)::Type;
    constexpr std::array by_width{&BlendedRun<E, 2>::warp, &BlendedRun<E, 4>::warp,
                                  &BlendedRun<E, 6>::warp, &BlendedRun<E, 8>::warp};
    return task.kernel[0].is_nearest() && task.kernel[1].is_nearest()
               ? &Copier<E>::warp
               : by_width[task.width / 2 - 1];
  })(task, frame, threads);
}

}  // namespace texwarp::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace texwarp::detail::cpu {

HWY_EXPORT(warp_any_frame);

namespace {

Fit fit(const Request& request, const Backend& /*backend*/) {
  const Array& image = request.image();
  return fit_if(can_read_in_place(request) && !request.must_be_separable() &&
                image.is_interleaved() && request.output.is_interleaved() && image.stride[1] >= 0 &&
                has_lanes(image.type));
}

std::string_view run(const Request& request, const Queue& queue) {
  if (!queue.is_rehearsal()) {
    HWY_DYNAMIC_DISPATCH(warp_any_frame)
    (make_frame_task(request), frame_of(request, request.item(0)), queue.threads);
  }
  return target_name();
}

}  // namespace

const Path frame_in_place{"in place", fit, run};

}  // namespace texwarp::detail::cpu
#endif
