// The x pass of a separable job, with one row per SIMD lane. The rows are transposed, so that a tap
// is one vector load at any scale, and the sums are transposed back.
// Highway's include guard, which lets the header be included once for each instruction set.
#if defined(TEXWARP_CPU_ACROSS) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXWARP_CPU_ACROSS
#undef TEXWARP_CPU_ACROSS
#else
#define TEXWARP_CPU_ACROSS
#endif

#include <algorithm>
#include <array>

#include "cpu/lanes-inl.hpp"
#include "cpu/separable/taps.hpp"

HWY_BEFORE_NAMESPACE();
namespace texwarp::detail::cpu::HWY_NAMESPACE {

template <class T>
class Across {
  using Tag = hn::ScalableTag<T>;
  using Vector = hn::Vec<Tag>;

 public:
  static constexpr Index lanes = hn::MaxLanes(Tag());
  /// With fewer rows than lanes, the last is repeated.
  template <class Pointer>
  using Rows = std::array<Pointer, lanes>;

  /// The scratch size in elements. Each pixel has `channels` elements, up to 4.
  static Index scratch_for(const Taps<T>& taps, Index channels) {
    return (1 + taps.most_slots + taps.most_outputs) * channels * lanes;
  }

  Across(const Taps<T>& taps, Index channels, T* scratch)
      : taps_(taps),
        channels_(channels),
        inputs_(scratch + channels * lanes),
        sums_(inputs_ + taps.most_slots * channels * lanes) {
    std::fill(scratch, inputs_, 0);
  }

  /// Takes `count` pixels, from pixel `first` of each row, into the slots from `slot` on.
  HWY_NOINLINE void load(const Rows<const T*>& rows, Index first, Index count, Index slot) const {
    const Index length = count * channels_;
    const Index start = first * channels_;
    T* const to = inputs_ + slot * channels_ * lanes;
    for (Index i = 0; length < lanes && i < length * lanes; ++i) {
      to[i] = rows[i % lanes][start + i / lanes];
    }
    for (Index next = 0; length >= lanes && next < length; next += lanes) {
      const Index i = std::min(next, length - lanes);
      transpose([&](int r) HWY_ATTR { return hn::LoadU(Tag(), rows[r] + start + i); },
                [&](int e, Vector v) HWY_ATTR { hn::Store(v, Tag(), to + (i + e) * lanes); });
    }
  }

  /// Writes the outputs of the piece whose slots have been loaded.
  HWY_NOINLINE void resample(const Piece& piece, const Rows<T*>& rows) const {
    if constexpr (is_same<T, float>) {
      constexpr std::array by_channels{&Across::sum<1>, &Across::sum<2>, &Across::sum<3>,
                                       &Across::sum<4>};
      (this->*by_channels[channels_ - 1])(piece);
    } else {
      sum<1>(piece);
    }
    const Index length = (piece.end - piece.begin) * channels_;
    const T* const from = sums_;
    for (Index i = 0; length < lanes && i < length * lanes; ++i) {
      rows[i % lanes][i / lanes] = from[i];
    }
    for (Index next = 0; length >= lanes && next < length; next += lanes) {
      const Index i = std::min(next, length - lanes);
      transpose([&](int e) HWY_ATTR { return hn::Load(Tag(), from + (i + e) * lanes); },
                [&](int r, Vector v) HWY_ATTR { hn::StoreU(v, Tag(), rows[r] + i); });
    }
  }

 private:
  /// Transposes a square of vectors: reads row i with `get(i)`, and writes column i with `put`.
  template <class Get, class Put>
  static HWY_INLINE void transpose(const Get& get, const Put& put) {
    Vector v[lanes];
#pragma GCC unroll 16
    for (int i = 0; i < lanes; ++i) {
      v[i] = get(i);
    }
#pragma GCC unroll 4
    for (int apart = 1; apart < lanes; apart *= 2) {
      exchange(v, apart);
    }
#pragma GCC unroll 16
    for (int i = 0; i < lanes; ++i) {
      put(i, v[i]);
    }
  }

  /// One of the log2(lanes) rounds of `transpose`.
  static HWY_INLINE void exchange([[maybe_unused]] Vector (&v)[lanes], [[maybe_unused]] int apart) {
#if HWY_TARGET != HWY_SCALAR
    const Tag d;
    Vector was[lanes];
    std::copy_n(v, lanes, was);
#pragma GCC unroll 8
    for (int i = 0; i < lanes / 2; ++i) {
      // AVX2 has no single instruction for ConcatEven, so 32-byte vectors use other shuffles.
      if (sizeof(T) * lanes != 32) {
        v[i] = hn::ConcatEven(d, was[2 * i + 1], was[2 * i]);
        v[i + lanes / 2] = hn::ConcatOdd(d, was[2 * i + 1], was[2 * i]);
      } else if (apart == lanes / 2) {
        v[i] = hn::ConcatLowerLower(d, was[i + lanes / 2], was[i]);
        v[i + lanes / 2] = hn::ConcatUpperUpper(d, was[i + lanes / 2], was[i]);
      } else {
        const int first = i + i / (lanes / 4) * (lanes / 4);
        v[2 * i] = hn::InterleaveLower(d, was[first], was[first + lanes / 4]);
        v[2 * i + 1] = hn::InterleaveUpper(d, was[first], was[first + lanes / 4]);
      }
    }
#endif
  }

  template <int Channels>
  void sum(const Piece& piece) const {
    (taps_.count == 2   ? sum_taps<Channels, 2>(piece)
     : taps_.count == 4 ? sum_taps<Channels, 4>(piece)
                        : sum_taps<Channels, 0>(piece));
  }

  /// `Count` is the number of taps, or 0 if that is not known at compile time.
  template <int Channels, int Count>
  HWY_INLINE void sum_taps(const Piece& piece) const {
    const Tag d;
    const Index count = Count > 0 ? Count : taps_.count;
    const int* slot = taps_.slot.data() + piece.begin * count;
    const T* weight = taps_.weight.data() + piece.begin * count;
    const T* const inputs = inputs_;
    T* to = sums_;
    for (Index left = piece.end - piece.begin; left > 0; --left, slot += count, weight += count) {
      Vector sums[Channels];
      for (Vector& each : sums) {
        each = hn::Zero(d);
      }
      for (Index k = 0; k < count; ++k) {
        const T* pixel = inputs + slot[k] * (Channels * lanes);
        for (int c = 0; c < Channels; ++c) {
          sums[c] = hn::MulAdd(hn::Load(d, pixel + c * lanes), hn::Set(d, weight[k]), sums[c]);
        }
      }
      for (int c = 0; c < Channels; ++c, to += lanes) {
        hn::Store(sums[c], d, to);
      }
    }
  }

  const Taps<T>& taps_;
  Index channels_;
  /// The transposed input, one vector per element. A pixel of zeros precedes it, for `no_slot`.
  T* inputs_;
  T* sums_;
};

}  // namespace texwarp::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
