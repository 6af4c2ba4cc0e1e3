// Finds the taps of a linear warp, two per axis, in an image with no halo. At an edge the taps are
// moved inward and their weights adjusted to match, so that every output is loaded the same way.
// Highway's include guard, which lets the header be included once for each instruction set.
#if defined(TEXWARP_CPU_LINEAR_TAPS) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXWARP_CPU_LINEAR_TAPS
#undef TEXWARP_CPU_LINEAR_TAPS
#else
#define TEXWARP_CPU_LINEAR_TAPS
#endif

#include <algorithm>
#include <bit>
#include <cmath>

#include "cpu/positions/linear_cells-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace texwarp::detail::cpu::HWY_NAMESPACE {

template <int Rank>
struct LinearTaps {
  /// The offset of each output's first tap, in elements.
  HWY_ALIGN_MAX std::int32_t offset[linear_run_length];
  /// The weights of each axis's second tap.
  HWY_ALIGN_MAX float second[Rank][linear_run_length];
  /// Whether a vector has an output at an edge. It is indexed by the vector's first output. The
  /// members below are valid only for such vectors.
  bool at_edge[linear_run_length];
  HWY_ALIGN_MAX float first[Rank][linear_run_length];
  HWY_ALIGN_MAX float of_fill[linear_run_length];
  /// Non-zero for an output that is left to a general sampler: it is far away, too near the limit
  /// of the outside rule for a float to decide, or past an edge in a way that is not handled here.
  HWY_ALIGN_MAX std::int32_t doubtful[linear_run_length];
  /// The number of bytes by which an output's 8-byte load would pass the end of its row.
  HWY_ALIGN_MAX std::int32_t overrun[linear_run_length];

  template <bool AtEdge>
  [[nodiscard]] HWY_INLINE hn::Vec<Floats> weight(int a, int tap, Index i) const {
    const Floats d;
    if (tap == 1) {
      return hn::Load(d, second[a] + i);
    }
    return AtEdge ? hn::Load(d, first[a] + i) : hn::Sub(hn::Set(d, 1), hn::Load(d, second[a] + i));
  }

  /// These two may be called only for a vector at an edge.
  [[nodiscard]] HWY_INLINE bool has_doubts(Index i) const {
    return !hn::AllTrue(Ints(), hn::Eq(hn::Load(Ints(), doubtful + i), hn::Zero(Ints())));
  }
  [[nodiscard]] HWY_INLINE bool reads_image(Index i) const {
    const Floats d;
    auto product = hn::Set(d, 1);
    for (int a = 0; a < Rank; ++a) {
      product = hn::Mul(product, hn::Add(weight<true>(a, 0, i), weight<true>(a, 1, i)));
    }
    return !hn::AllTrue(d, hn::Eq(product, hn::Zero(d)));
  }
};

template <int Rank>
class LinearPlacer {
 public:
  /// Only the boundaries and the outside rule of `domain` are used. `image` must pass `fits_words`.
  HWY_NOINLINE LinearPlacer(const Array& image, const Domain& domain)
      : image_(image),
        domain_(domain),
        pixel_bytes_(image.stride[0] * static_cast<Index>(size_of(image.type))) {
    for (int a = 0; a < Rank; ++a) {
      const Index loaded = a == 0 ? divide_up(word_bytes, pixel_bytes_) : 2;
      const auto last = static_cast<double>(image.size[a] - loaded);
      const auto [low, high] = domain.inside[a];
      first_deep_[a] = static_cast<int>(std::clamp(std::ceil(low + margin), 0.0, far_cell));
      last_deep_[a] = static_cast<int>(std::clamp(std::floor(high - margin) - 1, -1.0, last));
    }
  }

  /// `on_axis(a, i)` gives the `Split` of the vector of outputs from `i` on.
  template <class OnAxis>
  HWY_INLINE void place(int count, const OnAxis& on_axis, LinearTaps<Rank>& taps) const {
    const Floats d;
    const Ints di;
    hn::Vec<Ints> low[Rank];
    hn::Vec<Ints> high[Rank];
    hn::Vec<Ints> stride[Rank];
    for (int a = 0; a < Rank; ++a) {
      low[a] = whole(first_deep_[a]);
      high[a] = whole(last_deep_[a]);
      stride[a] = whole(image_.stride[a]);
    }
    for (int i = 0; i < count; i += hn::Lanes(d)) {
      Split on[Rank];
      auto room = hn::Zero(di);
      for (int a = 0; a < Rank; ++a) {
        on[a] = on_axis(a, i);
        room = hn::Or(room, hn::Or(hn::Sub(on[a].cell, low[a]), hn::Sub(high[a], on[a].cell)));
      }
      taps.at_edge[i] = !hn::AllFalse(di, hn::Lt(room, hn::Zero(di)));
      if (HWY_UNLIKELY(taps.at_edge[i])) {
        place_at_edge(on, i, taps);
      }
      auto offset = hn::Zero(di);
      for (int a = 0; a < Rank; ++a) {
        offset = hn::Add(offset, hn::Mul(on[a].cell, stride[a]));
        hn::Store(on[a].fraction, d, taps.second[a] + i);
      }
      hn::Store(offset, di, taps.offset + i);
    }
  }

 private:
  /// A safety margin in samples, far larger than the rounding error of a fraction.
  static constexpr double margin = 1e-4;

  static HWY_INLINE hn::Vec<Ints> whole(Index number) {
    return hn::Set(Ints(), static_cast<std::int32_t>(number));
  }

  HWY_INLINE void place_at_edge(Split (&on)[Rank], int i, LinearTaps<Rank>& taps) const {
    const Floats d;
    const Ints di;
    const auto one = hn::Set(d, 1);
    auto on_image = one;
    auto doubtful = hn::FirstN(d, 0);
    for (int a = 0; a < Rank; ++a) {
      doubtful = hn::Or(doubtful, hn::RebindMask(d, hn::Eq(on[a].cell, whole(lost_cell))));
      auto share = share_inside(a, on[a], doubtful);
      if (is_periodic(domain_.axis[a].boundary)) {
        doubtful = hn::Or(doubtful, hn::And(fold(a, on[a]), hn::Eq(share, one)));
      }
      const auto cell = hn::Min(hn::Max(on[a].cell, hn::Zero(di)), whole(image_.size[a] - 2));
      const auto x = hn::Add(hn::ConvertTo(d, hn::Sub(on[a].cell, cell)), on[a].fraction);
      const auto near = hn::Min(hn::Max(x, hn::Zero(d)), one);
      if (domain_.axis[a].boundary == Boundary::constant) {
        share = hn::Mul(share, hn::Max(hn::Sub(one, hn::Abs(hn::Sub(x, near))), hn::Zero(d)));
      }
      on[a] = {cell, hn::Mul(near, share)};
      hn::Store(hn::Mul(hn::Sub(one, near), share), d, taps.first[a] + i);
      on_image = hn::Mul(on_image, share);
    }
    hn::Store(hn::Sub(one, on_image), d, taps.of_fill + i);
    hn::Store(hn::VecFromMask(di, hn::RebindMask(di, doubtful)), di, taps.doubtful + i);
    const auto past = hn::Sub(hn::Mul(on[0].cell, whole(pixel_bytes_)),
                              whole(image_.size[0] * pixel_bytes_ - word_bytes));
    hn::Store(hn::Max(past, hn::Zero(di)), di, taps.overrun + i);
  }

  /// Returns 1 for outputs that are inside on axis `a`, and 0 for the others. Adds to `doubtful`
  /// those that a general sampler must decide.
  HWY_INLINE hn::Vec<Floats> share_inside(int a, const Split& on,
                                          hn::Mask<Floats>& doubtful) const {
    const Floats d;
    const auto [low, high] = domain_.inside[a];
    if (low <= -2 * far_cell && high >= 2 * far_cell) {
      return hn::Set(d, 1);
    }
    const auto past = [&](double place) HWY_ATTR {
      const double cell = std::floor(std::clamp(place, -3 * far_cell, 3 * far_cell));
      const auto rest = static_cast<float>(std::clamp(place - cell, 0.0, 1.0));
      return hn::Add(hn::ConvertTo(d, hn::Sub(on.cell, whole(static_cast<Index>(cell)))),
                     hn::Sub(on.fraction, hn::Set(d, rest)));
    };
    const auto depth = hn::Min(past(low), hn::Neg(past(high)));
    doubtful =
        hn::Or(doubtful, hn::Le(domain_.fills() ? hn::Abs(depth) : depth, hn::Set(d, margin)));
    return hn::IfThenElseZero(hn::Gt(depth, hn::Zero(d)), hn::Set(d, 1));
  }

  /// Reflects positions in the adjacent mirror images into the image. Returns those still off it.
  HWY_INLINE hn::Mask<Floats> fold(int a, Split& on) const {
    const Floats d;
    const Boundary boundary = domain_.axis[a].boundary;
    // Under `reflect`, the cell just past each edge behaves as under `clamp`, so it is not folded.
    const Index rim = boundary == Boundary::reflect ? 1 : 0;
    const Index last = image_.size[a] - 2;
    const auto is_off = [&]() HWY_ATTR {
      return hn::Or(hn::Lt(on.cell, whole(-rim)), hn::Gt(on.cell, whole(last + rim)));
    };
    if (const auto turned = is_off(); boundary != Boundary::wrap) {
      const auto sum =
          hn::IfThenElse(hn::Lt(on.cell, whole(0)), whole(-1 - rim), whole(2 * last + 1 + rim));
      on = {hn::IfThenElse(turned, hn::Sub(sum, on.cell), on.cell),
            hn::IfThenElse(hn::RebindMask(d, turned), hn::Sub(hn::Set(d, 1), on.fraction),
                           on.fraction)};
    }
    return hn::RebindMask(d, is_off());
  }

  Array image_;
  Domain domain_;
  Index pixel_bytes_;
  /// The range of cells that need no edge handling: they are inside, and their words can be loaded.
  int first_deep_[Rank];
  int last_deep_[Rank];
};

/// The two halves of each output's word, which holds a row of its taps.
struct WordPair {
  hn::Vec<Words> low;
  hn::Vec<Words> high;
};

/// Loads output `i`'s word. If `overrun` is given, a word that would pass the end of its row is
/// loaded from an earlier address and shifted.
template <class E>
HWY_INLINE std::uint64_t load_word(const E* row, const std::int32_t* offset,
                                   const std::int32_t* overrun, int i) {
  const int back = overrun != nullptr ? overrun[i] : 0;
  std::uint64_t bits = 0;
  std::memcpy(&bits, row + offset[i] - back, word_bytes);
  return bits >> 8 * back;
}

#if HWY_TARGET == HWY_SCALAR
template <class E>
HWY_INLINE WordPair load_words(const E* row, const std::int32_t* offset,
                               const std::int32_t* overrun = nullptr) {
  const std::uint64_t bits = load_word(row, offset, overrun, 0);
  return {hn::Set(Words(), static_cast<std::uint32_t>(bits)), hn::Set(Words(), bits >> 32U)};
}
#else
/// Builds a vector from scalar loads, which on most processors beats a gather instruction.
template <class D, class E>
HWY_INLINE hn::Vec<D> join_words(D d, const E* row, const std::int32_t* offset,
                                 const std::int32_t* overrun, int i) {
  constexpr int count = hn::MaxLanes(D()) / 2;
  if constexpr (count == 2) {
    // Highway 1.0 has no load into one half of a vector.
    using Pair = std::uint64_t __attribute__((vector_size(16)));
    return std::bit_cast<hn::Vec<D> >(
        Pair{load_word(row, offset, overrun, i), load_word(row, offset, overrun, i + 1)});
  } else {
    const hn::Half<D> half;
    return hn::Combine(d, join_words(half, row, offset, overrun, i + count / 2),
                       join_words(half, row, offset, overrun, i));
  }
}

template <class E>
HWY_INLINE WordPair load_words(const E* row, const std::int32_t* offset,
                               const std::int32_t* overrun = nullptr) {
  const Words d;
  const auto first = join_words(d, row, offset, overrun, 0);
  const auto second = join_words(d, row, offset, overrun, float_lanes / 2);
  return {hn::ConcatEven(d, second, first), hn::ConcatOdd(d, second, first)};
}
#endif

}  // namespace texwarp::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
