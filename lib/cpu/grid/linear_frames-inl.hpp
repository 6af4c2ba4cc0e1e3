// The commonest 2-D warp: the linear kernel, on bytes or on one channel of floats. Each SIMD lane
// computes one pixel, and each row of a pixel's taps is read with one load.
// Highway's include guard, which lets the header be included once for each instruction set.
#if defined(TEXWARP_CPU_LINEAR_FRAMES) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXWARP_CPU_LINEAR_FRAMES
#undef TEXWARP_CPU_LINEAR_FRAMES
#else
#define TEXWARP_CPU_LINEAR_FRAMES
#endif

#include <hwy/cache_control.h>

#include <cstring>
#include <optional>

#include "cpu/grid/frame_runs-inl.hpp"
#include "cpu/positions/linear_taps-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace texwarp::detail::cpu::HWY_NAMESPACE {

/// Finds the taps of a frame's runs.
class FramePlacer {
 public:
  static bool suits(const FrameTask& task, const FramePair& frame) {
    const auto is_linear = [&](int a) {
      return task.kernel[a].degree == 1 && !task.kernel[a].is_nearest();
    };
    bool fills_alike = true;
    for (int c = 0; c < frame.image.channels; ++c) {
      fills_alike = fills_alike && (frame.image.type == ElementType::float32 ||
                                    task.fill[c] == task.exact_fill[c]);
    }
    return is_linear(0) && is_linear(1) && fills_alike && fits_words(frame.image, 2);
  }

  HWY_NOINLINE FramePlacer(const FrameTask& given, const FramePair& pair)
      : task(given), frame(pair), placer_(pair.image, given.domain(pair)) {
    if (const std::optional<AffineMap> map = affine_of(task, frame);
        map && AffineCells<2>::suits(*map, frame.output.size)) {
      affine_.emplace(*map, frame.output.size[0]);
    }
    // Prefetches from the image row that a typical warp will first need a few output rows later.
    const double down = frame.matrix[1][1] / frame.matrix[2][2];
    ahead = abs_of(down) < 8 ? (std::llround(3 * down) + 1) * frame.image.stride[1] : 0;
  }

  HWY_NOINLINE void place(const Triple<Index>& at, int count, LinearTaps<2>& taps) const {
    if (affine_) {
      placer_.place(count, AffineCells<2>::Run(*affine_, at), taps);
      return;
    }
    LinearCells<2> cells;
    for (int first = 0; first < count; first += run_length) {
      Pixels run;
      run.x = static_cast<int>(at[0]) + first;
      run.y = static_cast<int>(at[1]);
      run.count = std::min(count - first, run_length);
      find_positions(task, frame, run);
      for (int a = 0; a < 2; ++a) {
        double* along = run.position[a];
        std::fill(along + run.count, along + run.padded(), along[run.count - 1]);
        cells.split(a, along, first, run.padded());
      }
    }
    placer_.place(count, cells, taps);
  }

  const FrameTask& task;
  const FramePair& frame;
  /// The prefetch distance from a pixel's first tap, in elements.
  Index ahead;

 private:
  LinearPlacer<2> placer_;
  std::optional<AffineCells<2>> affine_;
};

template <class E, int Channels>
class LinearWarp {
 public:
  /// Warps one run. Returns a mask with one bit per group of 16 pixels, set if the general warp
  /// must compute that group.
  static HWY_NOINLINE RunMask run(const FramePlacer& placer, const Triple<Index>& at, int count) {
    Taps taps;
    placer.place(at, count, taps);
    const Floats d;
    const FramePair& frame = placer.frame;
    const E* upper = static_cast<const E*>(frame.image.data);
    const E* lower = upper + frame.image.stride[1];
    const E* ahead = upper + placer.ahead;
    auto* out =
        reinterpret_cast<std::byte*>(static_cast<E*>(frame.output.data) + frame.output.offset(at));
    RunMask left = 0;
    auto probe = hn::Zero(d);
    for (int i = 0; i < count; i += float_lanes) {
      hwy::Prefetch(ahead + taps.offset[i]);
      hwy::Prefetch(ahead + taps.offset[i + float_lanes / 2]);
      hn::Vec<Words> bits;
      if (HWY_LIKELY(!taps.at_edge[i])) {
        bits = blend<false>(placer.task, load_words(upper, taps.offset + i),
                            load_words(lower, taps.offset + i), taps, i);
      } else if (taps.has_doubts(i)) {
        left |= RunMask{1} << i / 16;
        continue;
      } else {
        bits = blend_at_edge(placer.task, upper, lower, taps, i);
      }
      if constexpr (is_same<E, float>) {
        probe = hn::MulAdd(hn::BitCast(d, bits), hn::Zero(d), probe);
      }
      // A store of 3-byte pixels spills into the next pixels, which may have to keep their values.
      if (HWY_LIKELY(pixel_bytes != 3
                         ? i + float_lanes <= count
                         : i + 2 * float_lanes <= count && !taps.at_edge[i + float_lanes])) {
        store(bits, out + i * pixel_bytes);
      } else {
        HWY_ALIGN_MAX std::byte last[float_lanes * 4];
        store(bits, last);
        i + float_lanes <= count
            ? std::memcpy(out + i * pixel_bytes, last, float_lanes * pixel_bytes)
            : std::memcpy(out + i * pixel_bytes, last, (count - i) * pixel_bytes);
      }
    }
    return hn::AllTrue(d, hn::Eq(probe, hn::Zero(d))) ? left
                                                      : (RunMask{1} << divide_up(count, 16)) - 1;
  }

 private:
  static constexpr Index pixel_bytes = Channels * sizeof(E);
  using Taps = LinearTaps<2>;
  using Row = WordPair;

  template <int Number>
  static HWY_INLINE hn::Vec<Floats> element(const Row& row) {
    if constexpr (is_same<E, float>) {
      return hn::BitCast(Floats(), Number == 0 ? row.low : row.high);
    } else {
      const auto byte = hn::And(hn::ShiftRight<Number % 4 * 8>(Number < 4 ? row.low : row.high),
                                hn::Set(Words(), 0xff));
      return hn::ConvertTo(Floats(), hn::BitCast(Ints(), byte));
    }
  }

  /// Computes channels `Channel` and up for a vector of pixels, packed into one 32-bit word per
  /// pixel. The bytes past the last channel are meaningless.
  template <bool AtEdge, int Channel = 0>
  static HWY_INLINE hn::Vec<Words> blend(const FrameTask& task, const Row& upper, const Row& lower,
                                         const Taps& taps, Index i) {
    const Floats d;
    const auto weight = [&](int k) HWY_ATTR {
      return hn::Mul(taps.weight<AtEdge>(0, k % 2, i), taps.weight<AtEdge>(1, k / 2, i));
    };
    auto value = hn::Mul(element<Channel>(upper), weight(0));
    value = hn::MulAdd(element<Channel + Channels>(upper), weight(1), value);
    value = hn::MulAdd(element<Channel>(lower), weight(2), value);
    value = hn::MulAdd(element<Channel + Channels>(lower), weight(3), value);
    if constexpr (AtEdge) {
      const auto share = hn::Load(d, taps.of_fill + i);
      value = hn::Add(value, hn::IfThenElseZero(hn::Gt(share, hn::Zero(d)),
                                                hn::Mul(share, hn::Set(d, task.fill[Channel]))));
    }
    if constexpr (is_same<E, float>) {
      return hn::BitCast(Words(), value);
    } else {
      value = AtEdge ? hn::Min(hn::Max(value, hn::Zero(d)), hn::Set(d, 255)) : value;
      // Adding 2^23 rounds to a whole number, and leaves it in the low bits of the float.
      const auto bits = hn::BitCast(Words(), hn::Add(value, hn::Set(d, 0x1p23F)));
      if constexpr (Channel + 1 == Channels) {
        return bits;
      } else {
        const auto later = blend<AtEdge, Channel + 1>(task, upper, lower, taps, i);
        return hn::Or(hn::And(bits, hn::Set(Words(), 0xff)), hn::ShiftLeft<8>(later));
      }
    }
  }

  static HWY_INLINE hn::Vec<Words> blend_at_edge(const FrameTask& task, const E* upper,
                                                 const E* lower, const Taps& taps, Index i) {
    Row rows[2] = {{hn::Zero(Words()), hn::Zero(Words())}, {hn::Zero(Words()), hn::Zero(Words())}};
    if (taps.reads_image(i)) {
      const std::int32_t* overrun = pixel_bytes < 4 ? taps.overrun + i : nullptr;
      rows[0] = load_words(upper, taps.offset + i, overrun);
      rows[1] = load_words(lower, taps.offset + i, overrun);
    }
    return blend<true>(task, rows[0], rows[1], taps, i);
  }

  /// Stores a vector of pixels. For 3-byte pixels it writes a whole vector, past their end.
  static HWY_INLINE void store(hn::Vec<Words> bits, std::byte* to) {
    const Words d;
    if constexpr (HWY_TARGET == HWY_SCALAR) {
      const std::uint32_t word = hn::GetLane(bits);
      std::memcpy(to, &word, pixel_bytes);
    } else if constexpr (pixel_bytes == 4) {
      hn::StoreU(bits, d, reinterpret_cast<std::uint32_t*>(to));
    } else if constexpr (pixel_bytes == 3) {
      alignas(16) static constexpr std::uint32_t bytes[] = {0x04020100, 0x09080605, 0x0E0D0C0A, 0};
      static constexpr std::int32_t words[16] = {0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14};
      auto packed = hn::TableLookupBytes(bits, hn::LoadDup128(d, bytes));
      if constexpr (hn::MaxLanes(Words()) > 4) {
        packed = hn::TableLookupLanes(packed, hn::SetTableIndices(d, words));
      }
      hn::StoreU(packed, d, reinterpret_cast<std::uint32_t*>(to));
    } else {
      using Pixel = hwy::UnsignedFromSize<pixel_bytes>;
      const hn::Rebind<Pixel, Words> narrow;
      hn::StoreU(hn::TruncateTo(narrow, bits), narrow, reinterpret_cast<Pixel*>(to));
    }
  }
};

}  // namespace texwarp::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
