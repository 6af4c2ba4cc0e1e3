// The commonest warp: linear, through an affine, of bytes or of one channel of floats. It takes the
// pixels that lie well inside, a pixel to a lane, and each row of their taps as one load.
// Highway's guard, which lets a header in again for each instruction set.
#if defined(TEXWARP_CPU_LINEAR_FRAMES) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXWARP_CPU_LINEAR_FRAMES
#undef TEXWARP_CPU_LINEAR_FRAMES
#else
#define TEXWARP_CPU_LINEAR_FRAMES
#endif

#include <bit>
#include <cstdlib>
#include <cstring>

#include "cpu/grid/frame_runs-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace texwarp::detail::cpu::HWY_NAMESPACE {

/// The pixels that share one position in double. With slopes of 2 at most, a float holds the others
/// to 2e-6.
constexpr int stretch_pixels = 16;

inline bool is_plain_linear_warp(const FrameTask& task, const FramePair& frame) {
  const auto suits = [&](int a) {
    return task.kernel[a].degree == 1 && !task.kernel[a].is_nearest() &&
           abs_of(frame.matrix[a][0]) <= 2;
  };
  return std::endian::native == std::endian::little && task.step_count == 0 &&
         task.map[0].data == nullptr && !frame.projective && suits(0) && suits(1) &&
         std::abs(frame.image.stride[1]) < 1 << 24;
}

template <class E, int Channels>
class LinearWarp {
 public:
  explicit LinearWarp(const FramePair& frame) : frame_(frame) {
    constexpr double margin = 1e-3;
    const Index loaded[] = {divide_up(row_bytes, Channels * sizeof(E)), 2};
    for (int a = 0; a < 2; ++a) {
      const auto end = static_cast<double>(frame.image.size[a] - loaded[a] + 1);
      deep_[a] = {std::max(frame.inside[a].low, 0.0) + margin,
                  std::min(frame.inside[a].high, end) - margin};
    }
  }

  /// Calls `others(first output, count)` for the parts of the run that it leaves.
  template <class Others>
  HWY_INLINE void run(const Triple<Index>& at, int count, const Others& others) const {
    const auto is_deep = [&](int first) {
      const Position from = position(at, first);
      const Position to = position(at, first + stretch_pixels - 1);
      return deep_[0].holds(from.x) && deep_[0].holds(to.x) && deep_[1].holds(from.y) &&
             deep_[1].holds(to.y);
    };
    int begin = 0;
    int end = count / stretch_pixels * stretch_pixels;
    while (begin < end && !is_deep(begin)) {
      begin += stretch_pixels;
    }
    while (begin < end && !is_deep(end - stretch_pixels)) {
      end -= stretch_pixels;
    }
    if (begin == end || !blend({{at[0] + begin, at[1], 0}}, end - begin)) {
      others(at, count);
      return;
    }
    if (begin > 0) {
      others(at, begin);
    }
    if (end < count) {
      others({{at[0] + end, at[1], 0}}, count - end);
    }
  }

 private:
  static constexpr Index row_bytes = 8;
  using Floats = hn::CappedTag<float, stretch_pixels>;
  using Ints = hn::RebindToSigned<Floats>;
  using Words = hn::RebindToUnsigned<Floats>;

  struct Taps {
    /// The pixel at the cell of each stretch's middle, and the elements from there to each first
    /// tap.
    const E* middle[run_length / stretch_pixels];
    HWY_ALIGN_MAX std::int32_t offset[run_length];
    HWY_ALIGN_MAX float fraction[2][run_length];
    /// Two words for each pixel, from its upper and from its lower row.
    HWY_ALIGN_MAX std::uint32_t rows[2][2 * run_length];
  };

  [[nodiscard]] HWY_INLINE Position position(const Triple<Index>& at, int i) const {
    const auto row = [&](const double* m) {
      return m[0] * static_cast<double>(at[0] + i) + (m[1] * static_cast<double>(at[1]) + m[2]);
    };
    return {row(frame_.matrix[0]), row(frame_.matrix[1]), 0};
  }

  HWY_INLINE void place_stretch(const Triple<Index>& at, int first, Taps& taps) const {
    constexpr int middle = stretch_pixels / 2;
    static constexpr std::array<float, stretch_pixels> steps{-8, -7, -6, -5, -4, -3, -2, -1,
                                                             0,  1,  2,  3,  4,  5,  6,  7};
    const Floats d;
    const Ints di;
    const Index pitch = frame_.image.stride[1];
    const Position p = position(at, first + middle);
    const Index cell[] = {static_cast<Index>(p.x), static_cast<Index>(p.y)};
    const float start[] = {static_cast<float>(p.x - static_cast<double>(cell[0])),
                           static_cast<float>(p.y - static_cast<double>(cell[1]))};
    for (int i = 0; i < stretch_pixels; i += hn::Lanes(d)) {
      const auto along = [&](int a, Index stride) {
        const auto x =
            hn::MulAdd(hn::LoadU(d, steps.data() + i),
                       hn::Set(d, static_cast<float>(frame_.matrix[a][0])), hn::Set(d, start[a]));
        const auto whole = hn::Floor(x);
        hn::Store(hn::Sub(x, whole), d, taps.fraction[a] + first + i);
        return hn::Mul(hn::NearestInt(whole), hn::Set(di, static_cast<std::int32_t>(stride)));
      };
      hn::Store(hn::Add(along(0, Channels), along(1, pitch)), di, taps.offset + first + i);
    }
    taps.middle[first / stretch_pixels] =
        static_cast<const E*>(frame_.image.data) + cell[0] * Channels + cell[1] * pitch;
  }

  HWY_INLINE void load_stretch(Index first, Taps& taps) const {
    const E* upper = taps.middle[first / stretch_pixels];
    const E* lower = upper + frame_.image.stride[1];
#pragma GCC unroll 4
    for (Index i = first; i < first + stretch_pixels; i += 4) {
      std::uint64_t words[2][4];
      for (int k = 0; k < 4; ++k) {
        std::memcpy(&words[0][k], upper + taps.offset[i + k], row_bytes);
        std::memcpy(&words[1][k], lower + taps.offset[i + k], row_bytes);
      }
      std::memcpy(taps.rows[0] + 2 * i, words[0], sizeof words[0]);
      std::memcpy(taps.rows[1] + 2 * i, words[1], sizeof words[1]);
    }
  }

  template <int Number>
  static HWY_INLINE hn::Vec<Floats> element(hn::Vec<Words> low, hn::Vec<Words> high) {
    if constexpr (is_same<E, float>) {
      return hn::BitCast(Floats(), Number == 0 ? low : high);
    } else {
      const auto byte =
          hn::And(hn::ShiftRight<Number % 4 * 8>(Number < 4 ? low : high), hn::Set(Words(), 0xff));
      return hn::ConvertTo(Floats(), hn::BitCast(Ints(), byte));
    }
  }

  /// Channel `Channel` and the later ones of a vector of pixels, as the bits of their elements.
  template <int Channel = 0>
  static HWY_INLINE hn::Vec<Words> blend_pixels(const Taps& taps, Index i) {
    const Floats d;
    const auto mix = [&](auto from, auto to, int a) {
      const auto t = hn::Load(d, taps.fraction[a] + i);
      return hn::MulAdd(t, to, hn::NegMulAdd(t, from, from));
    };
    const auto row = [&](int j) {
      hn::Vec<Words> low;
      hn::Vec<Words> high;
      hn::LoadInterleaved2(Words(), taps.rows[j] + 2 * i, low, high);
      return mix(element<Channel>(low, high), element<Channel + Channels>(low, high), 0);
    };
    const auto value = mix(row(0), row(1), 1);
    if constexpr (is_same<E, float>) {
      return hn::BitCast(Words(), value);
    } else if constexpr (Channel + 1 == Channels) {
      return hn::BitCast(Words(), hn::NearestInt(value));
    } else {
      return hn::Or(hn::BitCast(Words(), hn::NearestInt(value)),
                    hn::ShiftLeft<8>(blend_pixels<Channel + 1>(taps, i)));
    }
  }

  /// False, with nothing written, if a result is not finite.
  HWY_NOINLINE bool blend(const Triple<Index>& at, int count) const {
    const Words d;
    Taps taps;
    for (int first = 0; first < count; first += stretch_pixels) {
      place_stretch(at, first, taps);
    }
    for (int first = 0; first < count; first += stretch_pixels) {
      load_stretch(first, taps);
    }
    HWY_ALIGN_MAX std::uint32_t pixels[run_length];
    bool finite = true;
    for (int i = 0; i < count; i += hn::Lanes(d)) {
      const auto bits = blend_pixels(taps, i);
      finite = finite && (!is_same<E, float> ||
                          hn::AllTrue(Floats(), hn::IsFinite(hn::BitCast(Floats(), bits))));
      hn::Store(bits, d, pixels + i);
    }
    constexpr std::size_t pixel_bytes = Channels * sizeof(E);
    E* out = static_cast<E*>(frame_.output.data) + frame_.output.offset(at);
    for (Index i = 0; finite && i < count - 1; ++i) {
      // The next pixel overwrites a fourth byte.
      std::memcpy(out + i * Channels, pixels + i, std::bit_ceil(pixel_bytes));
    }
    if (finite) {
      std::memcpy(out + (count - Index{1}) * Channels, pixels + count - 1, pixel_bytes);
    }
    return finite;
  }

  const FramePair& frame_;
  /// The positions whose taps can be loaded, with room for a float's error.
  Interval deep_[2];
};

}  // namespace texwarp::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
