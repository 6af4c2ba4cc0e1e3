// Warps an interleaved 2-D frame where it lies. Each pixel first blends its rows of taps, all
// channels and columns at once, and then blends the columns.
#include <algorithm>
#include <bit>

#include "cpu/blocks.hpp"
#include "cpu/rows.hpp"
#include "cpu/samplers.hpp"

#define HWY_TARGET_INCLUDE "cpu/frames.cpp"
#include "cpu/each_target.hpp"
#include "cpu/run_weights-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace texwarp::detail::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Doubles = hn::CappedTag<double, 8>;
using Floats = hn::CappedTag<float, 16>;

/// The pixels of one run along x.
struct Pixels {
  int x;
  int y;
  int count;
  /// A bit a pixel: the outside rule has settled it; it must be summed tap by tap.
  std::uint64_t settled = 0;
  std::uint64_t at_edge = 0;
  HWY_ALIGN_MAX double position[2][run_length];
  HWY_ALIGN_MAX std::int32_t first[2][run_length];
  HWY_ALIGN_MAX float fraction[2][run_length];

  [[nodiscard]] int padded() const { return static_cast<int>(round_up(count, 16)); }
  void set(int i, const FrameCell& cell) {
    first[0][i] = cell.x;
    first[1][i] = cell.y;
    fraction[0][i] = cell.fraction_x;
    fraction[1][i] = cell.fraction_y;
  }
};

void find_positions(const FrameTask& task, const FramePair& frame, Pixels& run) {
  if (task.map[0].data != nullptr || task.step_count > 0) {
    for (int i = 0; i < run.padded(); ++i) {
      const Position p = task.position(frame, run.x + std::min(i, run.count - 1), run.y);
      run.position[0][i] = p.x;
      run.position[1][i] = p.y;
    }
    return;
  }
  const Doubles d;
  const auto& m = frame.matrix;
  const double starts[] = {m[0][1] * run.y + m[0][2], m[1][1] * run.y + m[1][2],
                           m[2][1] * run.y + m[2][2]};
  for (int i = 0; i < run.padded(); i += hn::Lanes(d)) {
    const auto x = hn::Iota(d, run.x + i);
    auto scale = hn::Set(d, 1);
    if (frame.projective) {
      scale = hn::Div(scale, hn::MulAdd(hn::Set(d, m[2][0]), x, hn::Set(d, starts[2])));
    }
    for (int a = 0; a < 2; ++a) {
      const auto row = hn::MulAdd(hn::Set(d, m[a][0]), x, hn::Set(d, starts[a]));
      hn::Store(hn::Mul(row, scale), d, run.position[a] + i);
    }
  }
}

/// `last` is the last tap to start from on each axis.
void locate(const FrameTask& task, const FramePair& frame, const int (&last)[2], Pixels& run) {
  const Doubles d;
  const hn::Rebind<float, Doubles> df;
  const hn::Rebind<std::int32_t, Doubles> di;
  std::uint64_t outliers = 0;
  for (int a = 0; a < 2; ++a) {
    for (int i = 0; i < run.padded(); i += hn::Lanes(d)) {
      const auto x = hn::Load(d, run.position[a] + i);
      const auto shifted = hn::Add(x, hn::Set(d, task.shift[a]));
      const auto cell = hn::Floor(shifted);
      const auto first = hn::Sub(cell, hn::Set(d, lead_of(task.width)));
      const auto within =
          hn::And(hn::And(hn::Ge(x, hn::Set(d, frame.quick[a].low)),
                          hn::Lt(x, hn::Set(d, frame.quick[a].high))),
                  hn::And(hn::Ge(first, hn::Zero(d)), hn::Le(first, hn::Set(d, last[a]))));
      hn::Store(hn::DemoteTo(di, hn::IfThenElseZero(within, first)), di, run.first[a] + i);
      hn::Store(hn::DemoteTo(df, hn::Sub(shifted, cell)), df, run.fraction[a] + i);
      std::uint8_t bits[8] = {};
      hn::StoreMaskBits(d, hn::Not(within), bits);
      outliers |= std::uint64_t{bits[0]} << i;
    }
  }
  for (; outliers != 0 && std::countr_zero(outliers) < run.count; outliers &= outliers - 1) {
    const int i = std::countr_zero(outliers);
    const FrameCell cell = place_in_frame(task, frame, run.position[0][i], run.position[1][i]);
    run.set(i, cell);
    if (cell.verdict == Verdict::fill) {
      fill_pixel(task, frame, frame.output.offset({{run.x + i, run.y, 0}}));
    }
    if (cell.verdict == Verdict::fill || cell.verdict == Verdict::keep) {
      run.settled |= std::uint64_t{1} << i;
    } else if (cell.x < 0 || cell.y < 0 || cell.x > last[0] || cell.y > last[1]) {
      run.at_edge |= std::uint64_t{1} << i;
    }
  }
}

template <class E>
hn::Vec<Floats> load_floats(const E* from) {
  if constexpr (is_same<E, float>) {
    return hn::LoadU(Floats(), from);
  } else {
    const auto narrow = hn::LoadU(hn::Rebind<E, Floats>(), from);
    return hn::ConvertTo(Floats(), hn::PromoteTo(hn::RebindToSigned<Floats>(), narrow));
  }
}

template <class E, int Width>
class RunWarp {
 public:
  RunWarp(const FrameTask& task, const FramePair& frame)
      : task_(task),
        frame_(frame),
        channels_(static_cast<int>(frame.image.channels)),
        loaded_(static_cast<int>(round_up(Width * channels_, hn::Lanes(Floats())))) {}

  void operator()(const Triple<Index>& at, int count) {
    run_.x = static_cast<int>(at[0]);
    run_.y = static_cast<int>(at[1]);
    run_.count = count;
    find_positions(task_, frame_, run_);
    const Array& image = frame_.image;
    locate(task_, frame_,
           {static_cast<int>(image.size[0]) - Width, static_cast<int>(image.size[1]) - Width},
           run_);
    if (std::popcount(run_.settled) == count) {
      return;
    }
    for (int a = 0; a < 2; ++a) {
      weigh_run(task_.kernel[a], run_.fraction[a], run_.padded(), weight_[a]);
    }
    blend_rows();
    blend_columns();
    for (std::uint64_t rest = run_.at_edge; rest != 0; rest &= rest - 1) {
      sum_tap_by_tap(std::countr_zero(rest));
    }
    for (int begin = 0, end = 0; begin < count; begin = std::max(end, begin + 1)) {
      end = begin + std::min(std::countr_zero(run_.settled >> begin), count - begin);
      if (end > begin) {
        write_run(
            values_ + begin * channels_, Finish<float>{}, frame_.output,
            {frame_.output.offset({{run_.x + begin, run_.y, 0}}), 1, (end - begin) * channels_});
      }
    }
  }

 private:
  static constexpr int most_loaded = round_up(Width * most_frame_channels, 16);

  void blend_rows() {
    const Floats d;
    const Array& image = frame_.image;
    const Index pitch = image.stride[1];
    // A load may run past its taps, but not past the image.
    const Index last = (image.size[1] - Width) * pitch + image.size[0] * channels_ - loaded_;
    const std::uint64_t skipped = run_.settled | run_.at_edge;
    for (int i = 0; i < run_.count; ++i) {
      const Index offset = run_.first[1][i] * pitch + run_.first[0][i] * channels_;
      if ((skipped >> i & 1U) != 0 || offset > last) {
        run_.at_edge |= (std::uint64_t{1} << i) & ~run_.settled;
        continue;
      }
      for (int lane = 0; lane < loaded_; lane += hn::Lanes(d)) {
        const E* tap = static_cast<const E*>(image.data) + offset + lane;
        auto sum = hn::Mul(load_floats(tap), hn::Set(d, weight_[1][0][i]));
        for (int j = 1; j < Width; ++j) {
          sum = hn::MulAdd(load_floats(tap + j * pitch), hn::Set(d, weight_[1][j][i]), sum);
        }
        hn::Store(sum, d, rows_[i] + lane);
      }
      // With fewer than 4 channels, the last column's vector reaches past what was loaded.
      std::fill_n(rows_[i] + loaded_, most_frame_channels, 0.0F);
    }
  }

  /// Each pixel stores a whole vector, whose spare lanes the next pixel overwrites.
  void blend_columns() {
    const hn::CappedTag<float, most_frame_channels> d;
    const std::uint64_t skipped = run_.settled | run_.at_edge;
    for (int i = 0; i < run_.count; ++i) {
      for (int c = 0; (skipped >> i & 1U) == 0 && c < channels_; c += hn::Lanes(d)) {
        auto sum = hn::Mul(hn::LoadU(d, rows_[i] + c), hn::Set(d, weight_[0][0][i]));
        for (int k = 1; k < Width; ++k) {
          sum = hn::MulAdd(hn::LoadU(d, rows_[i] + k * channels_ + c), hn::Set(d, weight_[0][k][i]),
                           sum);
        }
        hn::StoreU(sum, d, values_ + i * channels_ + c);
        if constexpr (is_same<E, float>) {
          if (!hn::AllFalse(d, hn::And(hn::Not(hn::IsFinite(sum)), hn::FirstN(d, channels_ - c)))) {
            run_.set(i, place_in_frame(task_, frame_, run_.position[0][i], run_.position[1][i]));
            run_.at_edge |= std::uint64_t{1} << i;
          }
        }
      }
    }
  }

  void sum_tap_by_tap(int i) {
    const FrameCell cell{Verdict::sample, run_.first[0][i], run_.first[1][i], run_.fraction[0][i],
                         run_.fraction[1][i]};
    float weight[2][Width];
    weigh(task_.kernel, {cell.fraction_x, cell.fraction_y}, weight);
    float sum[most_frame_channels] = {};
    sum_frame_taps<E>(task_, frame_, cell, weight, sum);
    std::copy_n(sum, channels_, values_ + i * channels_);
  }

  const FrameTask& task_;
  const FramePair& frame_;
  const int channels_;
  const int loaded_;
  Pixels run_;
  HWY_ALIGN_MAX float weight_[2][Width][run_length];
  HWY_ALIGN_MAX float rows_[run_length][most_loaded + 16];
  HWY_ALIGN_MAX float values_[(run_length + 1) * most_frame_channels];
};

template <class E, int Width>
void warp_run(const FrameTask& task, const FramePair& frame, const Triple<Index>& at, int count) {
  RunWarp<E, Width>(task, frame)(at, count);
}

template <class E>
void warp_as(const FrameTask& task, const FramePair& frame, int threads) {
  constexpr decltype(&warp_run<E, 2>) by_width[] = {&warp_run<E, 2>, &warp_run<E, 4>,
                                                    &warp_run<E, 6>, &warp_run<E, 8>};
  const auto warp = by_width[task.width / 2 - 1];
  for_each_run(frame.output.size, threads,
               [&](const Triple<Index>& at, int count) { warp(task, frame, at, count); });
}

void warp_any_frame(const FrameTask& task, const FramePair& frame, int threads) {
  switch (frame.image.type) {
    case ElementType::uint8:
      return warp_as<std::uint8_t>(task, frame, threads);
    case ElementType::uint16:
      return warp_as<std::uint16_t>(task, frame, threads);
    case ElementType::int16:
      return warp_as<std::int16_t>(task, frame, threads);
    default:
      return warp_as<float>(task, frame, threads);
  }
}

}  // namespace texwarp::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace texwarp::detail::cpu {

HWY_EXPORT(warp_any_frame);

bool can_warp_frame(const Array& image, const Array& output) {
  return image.is_interleaved() && output.is_interleaved() && image.stride[1] >= 0 &&
         image.type != ElementType::int8 && image.type != ElementType::float16;
}

void warp_frame(const FrameTask& task, const FramePair& frame, int threads) {
  HWY_DYNAMIC_DISPATCH(warp_any_frame)(task, frame, threads);
}

}  // namespace texwarp::detail::cpu
#endif
